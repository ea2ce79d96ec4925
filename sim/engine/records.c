#include "sim/engine/records.h"

#include <errno.h>

#include "sim/base/template.h"
#include "sim/engine/lanes.h"
#include "sim/replay/waves.h"
#include "sim/stimulus/recording.h"

/* A lane's file is opened only to take this much, since there may be more lanes than open files. */
enum { LOG_BYTES = 4096 };

static bool is_shown(const batch *b, uint32_t lane) {
  return b->job->run->print && b->indexes[lane] == 0;
}

bool records_want_text(const batch *b, uint32_t lane) {
  return b->job->run->keep_text || b->job->log_path || is_shown(b, lane);
}

static const char *lane_path(arena *a, const batch *b, uint32_t lane, const char *pattern) {
  const char *name = results_span(b->job->results, b->indexes[lane])->test->name;
  return pattern ? template_fill(a, pattern, b->seeds[lane], name) : NULL;
}

/* Only the first lane's files are remembered, so that memory does not grow with the lanes. */
static bool check_files(const batch *b, uint32_t lane, const char *folder, taro_error *error) {
  static const char role[] = "the design's output";
  const lane_files *files = &b->transcripts[lane].files;
  guard *g = &b->job->sim->guard;
  arena scratch = {0};
  bool ok = true;
  for (size_t i = 0; ok && lane_files_name(files, i); i++) {
    const char *path = lane_files_path(&scratch, folder, lane_files_name(files, i));
    if (b->indexes[lane] == 0)
      guard_declare(g, GUARD_DESIGN_OUTPUT, role, path);
    ok = b->indexes[lane] == 0 ? guard_check(g, error)
                               : guard_try(g, GUARD_DESIGN_OUTPUT, role, path, error);
  }
  arena_free(&scratch);
  return ok;
}

static bool flush_files(batch *b, uint32_t lane, taro_error *error) {
  lane_files *files = &b->transcripts[lane].files;
  if (b->job->replay) {
    lane_files_free(files);
    return true;
  }
  arena scratch = {0};
  const char *folder = lane_path(&scratch, b, lane, b->job->folder);
  bool ok = check_files(b, lane, folder, error) && lane_files_flush(files, folder, error);
  arena_free(&scratch);
  return ok;
}

/* It is not inlined, since it reads errno in a coroutine. */
__attribute__((noinline)) bool records_flush_log(batch *b, uint32_t lane, taro_error *error) {
  const char *text = b->transcripts[lane].text;
  arena scratch = {0};
  const char *path = lane_path(&scratch, b, lane, b->job->log_path);
  FILE *log = fopen(path, b->marks[lane] & LANE_LOGGED ? "ae" : "we");
  bool ok = log && (!text || fwrite(text, 1, arrlenu(text), log) == arrlenu(text));
  ok = (log && fclose(log) == 0 && ok) || error_from_errno(error, errno, "write", path);
  b->marks[lane] |= LANE_LOGGED;
  arena_free(&scratch);
  return ok;
}

/* A lane that runs again prints the same text again, which is shown only once. */
static void show(job *j, const char *text, size_t size) {
  j->first_lane_printed += size;
  if (j->first_lane_printed <= j->first_lane_shown)
    return;
  size_t fresh = j->first_lane_printed - j->first_lane_shown;
  j->run->print(j->run->context, text + size - fresh, fresh);
  j->first_lane_shown = j->first_lane_printed;
}

bool records_pass_text(batch *b, uint32_t lane, size_t before, bool is_last, taro_error *error) {
  const job *j = b->job;
  transcript *t = &b->transcripts[lane];
  size_t size = arrlenu(t->text);
  if (t->dumps && !j->waves) {
    waves_heed(j->beside, b->indexes[lane], t->dumps);
    arrfree(t->dumps);
  }
  if (size > before && is_shown(b, lane))
    show(b->job, t->text + before, size - before);
  if (t->files.files && (is_last || t->files.pending >= LOG_BYTES) && !flush_files(b, lane, error))
    return false;
  if (j->log_path && !is_last && (size < LOG_BYTES || j->run->keep_text))
    return true;
  if (j->log_path && !records_flush_log(b, lane, error))
    return false;
  if (!j->run->keep_text)
    array_clear(t->text);
  return true;
}

static uint64_t tick_at(const uint32_t *rows) {
  return (uint64_t)rows[1] << 32 | rows[0];
}

static void take_effect(batch *b, uint32_t lane, char **text, const uint32_t *record) {
  const taro_sim *sim = b->job->sim;
  const netlist *source = sim->design->netlist; /* whose effects have no stamps */
  if (record[0] < array_count(source->effects))
    transcript_take(&b->transcripts[lane], text, source, &source->effects[record[0]], record + 1);
}

/* Without a stamp, a record is from the lane's end, or from a window of one cycle. */
static bool is_late(const batch *b, const uint32_t *record, uint32_t size, uint64_t last_tick) {
  if (record[0] == RECORD_PROBES)
    return tick_at(record + 1) > last_tick;
  if (record[0] > RECORD_PROBES)
    return last_tick != UINT64_MAX;
  return b->job->sim->adapted.stamped && tick_at(record + size - 2) > last_tick;
}

static bool close_at_mark(batch *b, uint32_t lane, const uint32_t *mark, taro_error *error) {
  const uint32_t *report = mark + 3;
  lane_end end = {
      tick_at(report), {report[2], report[3]}, report + REPORT_OUTPUTS - REPORT_CYCLES, 1};
  return lanes_close(b, lane, &end, error);
}

bool records_take(batch *b, uint32_t lane, const uint32_t *rows, uint32_t count, uint64_t last_tick,
                  taro_error *error) {
  const job *j = b->job;
  transcript *t = &b->transcripts[lane];
  bool wanted = records_want_text(b, lane);
  char **text = wanted ? &t->text : &b->scratch_text;
  size_t before = arrlenu(*text);
  uint32_t size = 0;
  const uint32_t *mark = NULL; /* at which a condition on the text ends the lane */
  for (const uint32_t *record = rows; record < rows + count && !mark; record += size) {
    size = record[0] == RECORD_PROBES
               ? waves_record_rows(j->waves)
               : window_record_rows(j->sim->netlist, &j->target->binding, record[0]);
    if (is_late(b, record, size, last_tick))
      break;
    if (record[0] == RECORD_MARK)
      mark = t->has_passed || t->verdict == TARO_FAIL ? record : NULL;
    else if (record[0] == RECORD_UNSETTLED)
      transcript_fail_unsettled(t, j->sim->netlist, record + 1);
    else if (record[0] == RECORD_MISMATCH)
      recording_fail(t, j->sim->netlist, record + 1);
    else if (record[0] != RECORD_PROBES)
      take_effect(b, lane, text, record);
    else if (!waves_take(j->waves, b->indexes[lane], tick_at(record + 1),
                         record + RECORD_PROBES_HEAD, &t->dumps, b->checker, error))
      return false;
  }
  array_clear(b->scratch_text);
  return records_pass_text(b, lane, wanted ? before : 0, false, error) &&
         (!mark || close_at_mark(b, lane, mark, error));
}
