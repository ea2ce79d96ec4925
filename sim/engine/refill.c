/* A batch as one task: after each window, new lanes take the places of those that have ended. */
#include <math.h>

#include "sim/base/clock.h"
#include "sim/engine/lanes.h"

/* Rough costs of a window, in seconds, whatever its cycles: to launch it, and for each word of its
 * report. */
#define DEVICE_WINDOW_COST 1.5e-4
#define CPU_WINDOW_COST 2e-6
#define REPORT_WORD_COST 2e-10

typedef struct {
  batch *batch;
  taro_task *task;
  uint32_t running;
  uint64_t halts;       /* how often a lane has ended or paused */
  double cycle_seconds; /* in its latest window */
  bool any_paused;
} refiller;

/* A place stands idle for half a window after its lane ends or pauses, and each window has a cost
 * of its own. Their sum is least at this length. */
static uint32_t next_window(const refiller *r) {
  const job *j = r->batch->job;
  uint32_t pace = atomic_load_explicit(&r->batch->pace, memory_order_relaxed);
  bool any_waits = atomic_load_explicit(&j->next_lane, memory_order_relaxed) < job_lanes(j);
  if (j->shape.window_seconds == 0 || (!any_waits && !r->any_paused) || r->cycle_seconds == 0)
    return pace;
  double words = (double)j->shape.lanes * window_report_rows(j->sim->netlist, &j->target->binding);
  double cost =
      (j->target->on_device ? DEVICE_WINDOW_COST : CPU_WINDOW_COST) + REPORT_WORD_COST * words;
  double mean_length = (double)r->batch->cycles_run / (double)(r->halts + 1);
  return (uint32_t)fmin(pace, 1 + sqrt(2 * mean_length * cost / r->cycle_seconds));
}

static bool start_lanes(refiller *r) {
  batch *b = r->batch;
  taro_error error;
  double start = clock_seconds();
  if (!lanes_take(b))
    return true;
  r->running += b->start_count;
  bool ok = lanes_load(b, NULL, r->task, &error);
  batch_charge(b, r->task, TARO_PHASE_SETUP, start);
  return ok || batch_fail(r->task, &error);
}

static bool run_window(refiller *r) {
  batch *b = r->batch;
  frame *f = b->frames;
  double before = b->tally.phase_seconds[TARO_PHASE_KERNEL];
  f->window.cycles = next_window(r);
  if (!batch_evaluate_frame(b, f, r->task) || !batch_check_frame(b, f, r->task))
    return false;
  const uint32_t *done = batch_row(b, b->report, REPORT_DONE);
  const uint32_t *ended = batch_row(b, b->report, REPORT_ENDED);
  uint32_t paused = 0;
  for (uint32_t lane = 0; lane < b->count; lane++)
    paused += !ended[lane] && done[lane] < f->window.cycles;
  r->halts += paused;
  r->any_paused = paused > 0;
  uint32_t most = batch_most_in_row(b, &f->window, REPORT_DONE) + 1;
  r->cycle_seconds = (b->tally.phase_seconds[TARO_PHASE_KERNEL] - before) / most;
  return true;
}

static bool finish_lanes(refiller *r) {
  batch *b = r->batch;
  taro_error error;
  double start = clock_seconds();
  bool ok = lanes_finish(b, r->task, &error);
  b->finished = batch_charge(b, r->task, TARO_PHASE_CHECKING, start);
  r->running -= b->vacant_count;
  r->halts += b->vacant_count;
  return ok || batch_fail(r->task, &error);
}

void batch_refill(taro_task *task, void *argument) {
  refiller r = {.batch = argument, .task = task};
  lanes_vacate(r.batch);
  while (!taro_task_cancelled(task) && !ledger_is_cut(r.batch->job->ledger) && start_lanes(&r) &&
         r.running && run_window(&r))
    if (!finish_lanes(&r))
      return;
}
