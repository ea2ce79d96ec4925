#include "sim/regress/lane_output.h"

#include <errno.h>

#include "sim/base/template.h"
#include "sim/engine/batch.h"

typedef struct {
  char *text; /* an stb_ds array: what has not yet been written */
  bool is_begun;
} lane_log;

typedef struct {
  lane_sink sink;
  lane_output *output;
  lane_log *logs; /* for each place of the batch, in an stb_ds array that grows as they are used */
} output_sink;

void lane_output_declare(const lane_output *output) {
  array_each (span, output->log_path ? output->of->results->spans : NULL)
    for (uint64_t index = span->first; index < span->first + span->count; index++) {
      arena scratch = {0};
      guard_declare(
          output->of->guard, GUARD_OUTPUT, "the log",
          template_fill(&scratch, output->log_path, span_seed(span, index), span->test->name));
      arena_free(&scratch);
    }
}

static const char *lane_path(arena *a, const lane_order *order, const char *pattern) {
  return pattern ? template_fill(a, pattern, order->seed, order->test->name) : NULL;
}

/* Only the first lane's files are remembered, so that memory does not grow with the lanes. */
static bool flush_files(const output_sink *s, frame *f, uint32_t lane) {
  static const char role[] = "the design's output";
  lane_files *files = &f->batch->transcripts[lane].files;
  const lane_order *order = &f->batch->orders[lane];
  guard *g = s->output->of->guard;
  arena scratch = {0};
  const char *folder = lane_path(&scratch, order, s->output->of->folder);
  bool ok = true;
  for (size_t i = 0; ok && lane_files_name(files, i); i++) {
    const char *path = lane_files_path(&scratch, folder, lane_files_name(files, i));
    if (order->index == 0)
      guard_declare(g, GUARD_DESIGN_OUTPUT, role, path);
    ok = order->index == 0 ? guard_check(g, &f->error)
                           : guard_try(g, GUARD_DESIGN_OUTPUT, role, path, &f->error);
  }
  ok = ok && lane_files_flush(files, folder, &f->error);
  arena_free(&scratch);
  return ok;
}

static lane_log *log_of(output_sink *s, uint32_t lane) {
  while (array_count(s->logs) <= lane)
    arrput(s->logs, (lane_log){0});
  return &s->logs[lane];
}

/* It is not inlined, since it reads errno in a coroutine. */
__attribute__((noinline)) static bool flush_log(output_sink *s, frame *f, uint32_t lane,
                                                bool is_last) {
  lane_log *log = log_of(s, lane);
  arena scratch = {0};
  const char *path = lane_path(&scratch, &f->batch->orders[lane], s->output->log_path);
  FILE *file = fopen(path, log->is_begun ? "ae" : "we");
  bool ok =
      file && (!log->text || fwrite(log->text, 1, arrlenu(log->text), file) == arrlenu(log->text));
  ok = (file && fclose(file) == 0 && ok) || error_from_errno(&f->error, errno, "write", path);
  log->is_begun = !is_last;
  arrfree(log->text);
  arena_free(&scratch);
  return ok;
}

/* A lane that runs again prints the same text again, which is shown only once. */
static void show(lane_output *output, const char *text, size_t size) {
  output->printed += size;
  if (output->printed <= output->shown)
    return;
  size_t fresh = output->printed - output->shown;
  output->of->run->print(output->of->run->context, text + size - fresh, fresh);
  output->shown = output->printed;
}

static bool take_text(lane_sink *sink, frame *f, uint32_t lane, const char *text, size_t size) {
  output_sink *s = (output_sink *)sink;
  if (s->output->of->run->print && f->batch->orders[lane].index == 0)
    show(s->output, text, size);
  if (f->batch->transcripts[lane].files.pending >= TRANSCRIPT_FLUSH_BYTES &&
      !flush_files(s, f, lane))
    return false;
  if (!s->output->log_path || !size)
    return true;
  lane_log *log = log_of(s, lane);
  array_append(&log->text, text, size);
  return arrlenu(log->text) < TRANSCRIPT_FLUSH_BYTES || flush_log(s, f, lane, false);
}

static bool take_lane(lane_sink *sink, frame *f, const ended_lane *end) {
  output_sink *s = (output_sink *)sink;
  return (!end->transcript->files.files || flush_files(s, f, end->lane)) &&
         (!s->output->log_path || flush_log(s, f, end->lane, true));
}

/* The lane may run again, and must not then repeat what it has appended to files. */
static bool abandon(lane_sink *sink, frame *f, uint32_t lane, const page_shortage *shortage) {
  (void)shortage;
  output_sink *s = (output_sink *)sink;
  if (f->batch->orders[lane].index == 0)
    s->output->printed = 0;
  return (!s->output->log_path || flush_log(s, f, lane, true)) &&
         lane_files_take_back(&f->batch->transcripts[lane].files, &f->error);
}

static void close_sink(lane_sink *sink) {
  output_sink *s = (output_sink *)sink;
  array_each (log, s->logs)
    arrfree(log->text);
  arrfree(s->logs);
}

void lane_output_attach(lane_output *output, lane_run *run) {
  bool writes = output->log_path || bound_has_effect(output->of->bound, EFFECT_OPEN);
  output_sink s = {{sizeof s, .take_text = take_text, .take_lane = writes ? take_lane : NULL,
                    .abandon = abandon, .close = close_sink},
                   .output = output};
  lane_run_add_sink(run, &s.sink);
}
