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
    char element[32] = "";
    if (m->sizes)
      snprintf(element, sizeof element, ", element %" PRIu64, i);
    snprintf(out->signal, sizeof out->signal, "%s%s%s", m->path, element,
             m->kind == MEMBER_INPUT ? " (an input: the harness itself has done otherwise)" : "");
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
  for (member_kind kind = MEMBER_INPUT; times[0] == times[1] && kind <= MEMBER_SIGNAL; kind++) {
    size_t at = sizeof *times;
    array_each (m, d->members) {
      if (m->kind == kind && member_is_port(m) && !judge_port(m, ours, theirs, at, out))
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

/* An exit status, or one of these. A condition or a $stop that passes has no like in Verilator. */
enum { STILL_RUNNING = -1, FAILED = -2, TIMED_OUT = -3, BY_RULE = -4 };

/* The message of --fail-text is the line itself, which may be cut. */
static bool has_met_condition(const judged_lane *l) {
  enum { UNCUT_BYTES = 40 };
  const char *message = l->lane.message;
  return message && (starts_with(message, CONDITION_MESSAGE) ||
                     (l->test->rules.fails && memmem(l->ours.text, l->ours.text_size, message,
                                                     strnlen(message, UNCUT_BYTES))));
}

static int our_ending(const judged_lane *l) {
  const taro_witness *w = l->ours.witness;
  if (w->ending != TARO_WITNESS_UNSAID)
    return w->ending == TARO_WITNESS_EXITED ? (int)(w->status & 255) : TIMED_OUT;
  if (l->lane.hung || l->lane.verdict == TARO_LIMIT)
    return STILL_RUNNING;
  return l->lane.verdict == TARO_PASS || has_met_condition(l) ? BY_RULE : FAILED;
}

/* A status above 128 may also be that of a signal. */
static int their_ending(const judged_lane *l, int ours) {
  uint64_t said = l->theirs.witness->ending;
  return said == TARO_WITNESS_STOPPED                                         ? STILL_RUNNING
         : said == TARO_WITNESS_TIMED_OUT                                     ? TIMED_OUT
         : said == TARO_WITNESS_FAILED || (l->status > 128 && ours == FAILED) ? FAILED
                                                                              : l->status;
}

static void show_ending(char *out, size_t size, const taro_witness *w, int ending,
                        const char *message) {
  int used = ending >= 0 ? snprintf(out, size, "exit status %d", ending)
                         : snprintf(out, size, "%s",
                                    ending == STILL_RUNNING ? "still running"
                                    : ending == TIMED_OUT   ? "out of time"
                                                            : "fail");
  snprintf(out + used, size - (size_t)used, " after %" PRIu64 " evals%s%s", w->evals,
           ending == FAILED && message ? ": " : "", ending == FAILED && message ? message : "");
}

static bool judge_ending(const judged_lane *l, taro_difference *out) {
  int ours = our_ending(l), theirs = their_ending(l, ours);
  if (l->ours.witness->evals == l->theirs.witness->evals && (ours == theirs || ours == BY_RULE))
    return true;
  snprintf(out->signal, sizeof out->signal, "verdict");
  show_ending(out->ours, sizeof out->ours, l->ours.witness, ours == BY_RULE ? STILL_RUNNING : ours,
              l->lane.message);
  show_ending(out->verilator, sizeof out->verilator, l->theirs.witness, theirs, NULL);
  return false;
}

/* After a failure, Verilator's text goes on with the message. Ours may end where a line has met a
 * condition. */
static bool may_end_early(const judged_lane *l) {
  return our_ending(l) < STILL_RUNNING || (l->test->rules.passes && l->lane.verdict == TARO_PASS) ||
         has_met_condition(l);
}

bool judge_text_and_ending(const judged_lane *l, taro_difference *out) {
  const judged_side *ours = &l->ours, *theirs = &l->theirs;
  size_t same = 0, common = MIN(ours->text_size, theirs->text_size);
  while (same < common && ours->text[same] == theirs->text[same])
    same++;
  if (same == common && !judge_ending(l, out))
    return false;
  if (same == ours->text_size && (same == theirs->text_size || may_end_early(l)))
    return true;
  snprintf(out->signal, sizeof out->signal, "printed text");
  excerpt_line(out->ours, ours->text, ours->text_size, same);
  excerpt_line(out->verilator, theirs->text, theirs->text_size, same);
  return false;
}
