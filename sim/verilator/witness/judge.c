#include "sim/verilator/witness/judge.h"

#include <inttypes.h>
#include <sys/param.h>

#include "sim/base/text.h"
#include "sim/verilator/excerpt.h"

/* ---- Ports ---- */

bool judge_marks(const taro_witness *ours, const taro_witness *theirs, uint64_t *first,
                 uint64_t *end) {
  *first = 0;
  for (uint64_t i = 0; i < MIN(ours->mark_count, theirs->mark_count); i++) {
    *end = taro_witness_next_mark(*first);
    if (ours->marks[i] != theirs->marks[i])
      return false;
    *first = *end;
  }
  *end = MIN(ours->evals, theirs->evals);
  return ours->evals == theirs->evals ? ours->hash == theirs->hash : *first >= *end;
}

static size_t element_bytes(const harness_member *m) {
  return m->width <= 16 ? (m->width + 7) / 8 : sizeof(uint32_t) * limb_count(m->width);
}

size_t judge_eval_bytes(const design *d) {
  size_t bytes = sizeof(uint64_t);
  array_each (m, d->members)
    bytes += member_is_port(m) ? member_elements(m) * element_bytes(m) : 0;
  return bytes;
}

/* An input that the harness has given too many bits is shown with them. */
static void show_elements(const harness_member *m, const char *ours, const char *theirs,
                          taro_difference *out) {
  size_t size = element_bytes(m), rows = size / sizeof(uint32_t) + 1;
  uint32_t *own = memory_checked(calloc(2 * rows, sizeof *own)), *other = own + rows;
  memcpy(own, ours, size);
  memcpy(other, theirs, size);
  bool is_dirty = (own[m->width / 32] | other[m->width / 32]) >> m->width % 32;
  excerpt_values(out, own, other, is_dirty ? 8 * (uint32_t)size : m->width);
  free(own);
}

static bool judge_port(const harness_member *m, const char *ours, const char *theirs, size_t at,
                       taro_difference *out) {
  for (uint64_t i = 0; i < member_elements(m); i++, at += element_bytes(m)) {
    if (memcmp(ours + at, theirs + at, element_bytes(m)) == 0)
      continue;
    snprintf(out->signal, sizeof out->signal, m->sizes ? "%s, element %" PRIu64 : "%s", m->path, i);
    show_elements(m, ours + at, theirs + at, out);
    return false;
  }
  return true;
}

/* An input that differs is the cause of any output that does. */
static void explain_eval(const design *d, const char *ours, const char *theirs,
                         taro_difference *out) {
  uint64_t times[2];
  memcpy(&times[0], ours, sizeof *times);
  memcpy(&times[1], theirs, sizeof *times);
  snprintf(out->time, sizeof out->time, "%" PRIu64, times[0]);
  snprintf(out->signal, sizeof out->signal, "the context's time");
  snprintf(out->ours, sizeof out->ours, "%" PRIu64, times[0]);
  snprintf(out->verilator, sizeof out->verilator, "%" PRIu64, times[1]);
  for (member_kind kind = MEMBER_INPUT; times[0] == times[1] && kind <= MEMBER_OUTPUT; kind++) {
    size_t at = sizeof *times;
    array_each (m, d->members) {
      if (m->kind == kind && !judge_port(m, ours, theirs, at, out))
        return;
      at += member_is_port(m) ? member_elements(m) * element_bytes(m) : 0;
    }
  }
}

bool judge_shown_evals(const design *d, const taro_witness *ours, const taro_witness *theirs,
                       taro_difference *out) {
  size_t bytes = judge_eval_bytes(d);
  const char *own = (const char *)(ours + 1), *other = (const char *)(theirs + 1);
  for (uint64_t i = 0; i < MIN(ours->shown_bytes, theirs->shown_bytes) / bytes; i++) {
    if (memcmp(own + i * bytes, other + i * bytes, bytes) == 0)
      continue;
    out->eval = ours->first_shown + i + 1;
    explain_eval(d, own + i * bytes, other + i * bytes, out);
    return false;
  }
  return true;
}

/* ---- The ending and the text ---- */

enum { STILL_RUNNING = -1, FAILED = -2, BY_RULE = -3 };

/* Its exit status, or one of those. A condition or a $stop that passes has no like in Verilator. */
static int our_ending(const judged_lane *l) {
  const char *status = text_after(strstr(l->lane.message ?: "", ": exit("), ": exit(");
  if (status && l->lane.verdict == TARO_FAIL)
    return (int)strtol(status, NULL, 10);
  if (l->lane.hung || l->lane.verdict == TARO_LIMIT)
    return STILL_RUNNING;
  return l->test->conditions || l->test->rules.stop_passes ? BY_RULE
         : l->lane.verdict == TARO_PASS                    ? 0
                                                           : FAILED;
}

static void show_ending(char *out, size_t size, const taro_witness *w, int ending,
                        const char *message) {
  int used = ending >= 0 ? snprintf(out, size, "exit status %d", ending)
                         : snprintf(out, size, "%s",
                                    ending == STILL_RUNNING ? "still running"
                                    : message               ? "fail"
                                                            : "pass");
  snprintf(out + used, size - (size_t)used, " after %" PRIu64 " evals%s%s", w->evals,
           ending < 0 && message ? ": " : "", ending < 0 && message ? message : "");
}

static bool judge_ending(const judged_lane *l, taro_difference *out) {
  int ours = our_ending(l), theirs = l->theirs.witness->was_stopped ? STILL_RUNNING : l->status;
  bool is_timed_out = ours == FAILED && strstr(l->lane.message ?: "", "--time-limit");
  if ((is_timed_out || l->ours.witness->evals == l->theirs.witness->evals) &&
      (ours == theirs || ours == BY_RULE || (ours == FAILED && (theirs > 0 || is_timed_out))))
    return true;
  snprintf(out->signal, sizeof out->signal, "verdict");
  show_ending(out->ours, sizeof out->ours, l->ours.witness, ours, l->lane.message);
  show_ending(out->verilator, sizeof out->verilator, l->theirs.witness, theirs, NULL);
  return false;
}

/* After a failure, Verilator's text goes on with the message. */
bool judge_text_and_ending(const judged_lane *l, taro_difference *out) {
  const judged_side *ours = &l->ours, *theirs = &l->theirs;
  size_t same = 0, common = MIN(ours->text_size, theirs->text_size);
  while (same < common && ours->text[same] == theirs->text[same])
    same++;
  if (same == common && !judge_ending(l, out))
    return false;
  if (same == ours->text_size && (same == theirs->text_size || our_ending(l) < STILL_RUNNING))
    return true;
  snprintf(out->signal, sizeof out->signal, "printed text");
  excerpt_line(out->ours, ours->text, ours->text_size, same);
  excerpt_line(out->verilator, theirs->text, theirs->text_size, same);
  return false;
}
