#include "sim/regress/lane_output.h"

#include <errno.h>
#include <sys/stat.h>

#include "sim/base/file.h"
#include "sim/base/template.h"
#include "sim/engine/batch.h"
#include "sim/engine/lane_disk.h"

/* Making a folder and a few files takes some 50 microseconds. */
enum { LANES_IN_A_SHARE = 8 };

typedef struct {
  char *text; /* an stb_ds array: what has not yet been written */
  bool is_begun;
} lane_log;

/* What a lane has left to write as it ends. */
typedef struct {
  lane_order order;
  lane_files files;
  lane_log log;
} leftover;

typedef struct {
  lane_sink sink;
  lane_output *output;
  lane_log *logs; /* for each place of the batch, if there are logs */
  uint32_t places;
  leftover *leftovers; /* an stb_ds array, which the crew writes at the next flush */
  uint32_t closed;     /* lanes since then */
  crew_job job;
} output_sink;

static const char *lane_path(arena *a, const lane_order *order, const char *pattern) {
  return pattern ? template_fill(a, pattern, order->seed, order->test->name) : NULL;
}

void lane_output_plan(lane_output *output, arena *a) {
  regression *of = output->of;
  const run_settings *s = of->settings;
  const char *folder = s->out ?: DEFAULT_OUT;
  if (!s->out && of->results->summary.lanes <= 1 && !s->is_sharded)
    return;
  of->folder = arena_printf(a, "%s/%%t-%%s", template_quote(a, folder));
  output->resolved = arena_printf(a, "%s/%%t-%%s", template_quote(a, file_resolve(a, folder)));
  output->log_path = s->out ? arena_printf(a, "%s.log", of->folder) : NULL;
}

static void declare_log(const lane_output *output, const lane_order *order, bool has_folder) {
  arena scratch = {0};
  guarded_file log = {GUARD_OUTPUT, "the log",
                      .path = lane_path(&scratch, order, output->log_path)};
  struct stat status;
  if (!has_folder || (lstat(log.path, &status) != 0 && errno == ENOENT))
    log.absent_at = arena_printf(&scratch, "%s.log", lane_path(&scratch, order, output->resolved));
  guard_declare_file(output->of->guard, &log);
  arena_free(&scratch);
}

void lane_output_declare(const lane_output *output) {
  if (!output->log_path)
    return;
  arena scratch = {0};
  struct stat status;
  bool has_folder = stat(file_resolve(&scratch, output->of->settings->out), &status) == 0;
  arena_free(&scratch);
  array_each (span, output->of->results->spans)
    for (uint64_t index = span->first; index < span->first + span->count; index++)
      declare_log(output, &(lane_order){index, span->test, .seed = span_seed(span, index)},
                  has_folder);
}

static bool flush_files(frame *f, leftover *left) {
  lane_context lane = batch_order_context(f->batch, &left->order);
  file_place to = lane_disk_place(f->batch->run->prepared->bound, &lane);
  return lane_files_flush(&left->files, &to, &f->error);
}

static bool flush_log(const lane_output *output, const lane_order *order, lane_log *log,
                      taro_error *error) {
  if (log->is_begun && !arrlenu(log->text))
    return true;
  arena scratch = {0};
  bool ok = file_add(lane_path(&scratch, order, output->log_path), !log->is_begun, log->text,
                     arrlenu(log->text), error);
  log->is_begun = true;
  array_clear(log->text);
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
  const output_sink *s = (output_sink *)sink;
  const batch *b = f->batch;
  const lane_order *order = &b->orders[lane];
  if (s->output->of->run->print && order->index == 0 && !b->run->is_repeat)
    show(s->output, text, size);
  if (!s->logs)
    return true;
  lane_log *log = &s->logs[lane];
  array_append(&log->text, text, size);
  return arrlenu(log->text) < b->file_room || flush_log(s->output, order, log, &f->error);
}

static void free_leftover(leftover *left) {
  lane_files_free(&left->files);
  arrfree(left->log.text);
}

static bool write_share(frame *f, uint32_t share, void *context) {
  const output_sink *s = context;
  size_t first = (size_t)share * LANES_IN_A_SHARE;
  for (size_t i = first; i < first + LANES_IN_A_SHARE && i < arrlenu(s->leftovers); i++) {
    leftover *left = &s->leftovers[i];
    if ((left->files.files && !flush_files(f, left)) ||
        (s->logs && !flush_log(s->output, &left->order, &left->log, &f->error)))
      return false;
    free_leftover(left);
  }
  return true;
}

static bool write_leftovers(lane_sink *sink, frame *f, uint64_t cycles) {
  (void)cycles;
  output_sink *s = (output_sink *)sink;
  s->closed = 0;
  if (!arrlenu(s->leftovers))
    return true;
  s->job.work = write_share;
  s->job.context = s;
  s->job.shares = (array_count(s->leftovers) - 1) / LANES_IN_A_SHARE + 1;
  crew_post(f, &s->job);
  if (!crew_finish(f, &s->job))
    return false;
  array_clear(s->leftovers);
  return true;
}

static lane_log take_log(const output_sink *s, uint32_t lane) {
  lane_log log = s->logs ? s->logs[lane] : (lane_log){0};
  if (s->logs)
    s->logs[lane] = (lane_log){0};
  return log;
}

static bool take_lane(lane_sink *sink, frame *f, const ended_lane *end) {
  output_sink *s = (output_sink *)sink;
  lane_files *files = &f->batch->transcripts[end->lane].files;
  if (files->files || s->logs) {
    arrput(s->leftovers, ((leftover){*end->order, *files, take_log(s, end->lane)}));
    *files = (lane_files){0};
  }
  return ++s->closed < MOST_GATHERED_LANES || write_leftovers(sink, f, 0);
}

/* The lane may run again, and must not then repeat what it has appended to files. */
static bool abandon(lane_sink *sink, frame *f, uint32_t lane, const page_shortage *shortage) {
  (void)shortage;
  output_sink *s = (output_sink *)sink;
  const lane_order *order = &f->batch->orders[lane];
  if (order->index == 0)
    s->output->printed = 0;
  lane_log log = take_log(s, lane);
  bool ok = !s->logs || flush_log(s->output, order, &log, &f->error);
  arrfree(log.text);
  return ok && lane_files_take_back(&f->batch->transcripts[lane].files, &f->error);
}

static void open_logs(lane_sink *sink, uint32_t places) {
  output_sink *s = (output_sink *)sink;
  s->logs = memory_checked(calloc(places, sizeof *s->logs));
  s->places = places;
}

static void close_sink(lane_sink *sink) {
  output_sink *s = (output_sink *)sink;
  for (uint32_t lane = 0; lane < s->places; lane++)
    arrfree(s->logs[lane].text);
  array_each (left, s->leftovers)
    free_leftover(left);
  free(s->logs);
  arrfree(s->leftovers);
  crew_free_job(&s->job);
}

void lane_output_attach(lane_output *output, bool keeps, lane_run *run) {
  run->home = (file_home){keeps && lane_output_has_files(output), output->of->folder,
                          output->resolved, output->of->guard, .takes_traces = false};
  output_sink s = {{sizeof s, .open = keeps && output->log_path ? open_logs : NULL,
                    .take_text = take_text, .take_lane = run->home.keeps ? take_lane : NULL,
                    .abandon = abandon, .flush = write_leftovers, .close = close_sink},
                   .output = output};
  lane_run_add_sink(run, &s.sink);
}

/* A record costs about as much as so many bytes of text, and so does making a file. */
enum { RECORD_COST = 16, LIMB_COST = 8, FILE_COST = 1 << 15 };

static double cost_of(const printer *p, const uint64_t *record_counts, size_t index, double lanes) {
  const effect *e = &p->effect;
  if (e->region == REGION_PROCEDURE)
    return e->kind == EFFECT_OPEN ? FILE_COST * lanes : 0;
  double cost = RECORD_COST + (double)strlen(e->format);
  for (uint32_t i = 0; i < e->argument_count; i++)
    cost += LIMB_COST * limb_count(netlist_width(p->netlist, e->arguments[i].value));
  return cost * (double)record_counts[index];
}

const char *lane_output_advise(arena *a, const lane_output *output, const lane_run *run) {
  const regression *of = output->of;
  const taro_summary *summary = &of->results->summary;
  double share =
      summary->phase_seconds[TARO_PHASE_OUTPUT] / summary->batches / summary->simulate_seconds;
  const effect *dearest = NULL;
  double most = 0;
  const printer *printers = run->prepared->bound->printers;
  array_each (p, printers) {
    double cost = cost_of(p, run->record_counts, (size_t)(p - printers),
                          run->home.keeps ? (double)(summary->lanes - summary->resumed) : 0);
    dearest = cost > most ? &p->effect : dearest;
    most = cost > most ? cost : most;
  }
  if (!dearest || share <= 0.5)
    return NULL;
  const char *remedy = dearest->kind != EFFECT_PRINT && run->home.keeps
                           ? "--keep failed writes files only for the lanes that fail"
                           : "print less, or write it to a file and add --keep failed";
  return arena_printf(a, "%s:%u: text took %.0f%% of the run, and this statement the most; %s",
                      dearest->at.file ?: "design", dearest->at.line, share < 1 ? 100 * share : 100,
                      remedy);
}
