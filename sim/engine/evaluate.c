/* A batch's second task: it has the back end run each frame, and sets the pace of later ones. */
#include <math.h>

#include "sim/base/clock.h"
#include "sim/engine/lane_run.h"

enum { GROWTH = 16 };

/* What a window took, over all its pauses. */
typedef struct {
  double seconds;
  uint64_t record_rows; /* of the busiest lanes */
} window_cost;

static void charge_device(batch *b, const taro_task *task, const window_times *times,
                          double start) {
  const job *j = b->job;
  double end = clock_seconds();
  b->device_seconds += end - start;
  b->tally.phase_seconds[TARO_PHASE_KERNEL] += times->kernel;
  b->tally.phase_seconds[TARO_PHASE_TRANSFER] += times->upload + times->download;
  timeline_add_device(
      j->timeline,
      (timeline_event){
          .start = start, .end = end, .batch = b->index, .worker = taro_task_worker(task)},
      times);
}

static bool evaluate_once(batch *b, const frame *f, taro_task *task, window_cost *cost) {
  const job *j = b->job;
  taro_error error;
  window_times times = {0};
  double start = clock_seconds();
  if (!j->target->backend->ops->evaluate(b->engine, &f->window, &times, task, &error))
    return batch_fail(task, &error);
  if (j->target->on_device) {
    charge_device(b, task, &times, start);
    cost->seconds += times.kernel;
  } else {
    cost->seconds += batch_charge(b, task, TARO_PHASE_KERNEL, start) - start;
  }
  return true;
}

uint32_t batch_most_in_row(const batch *b, const window *w, uint32_t row) {
  const uint32_t *values = batch_row(b, w->report, row);
  uint32_t most = 0;
  for (size_t lane = 0; lane < b->count; lane++)
    most = values[lane] > most ? values[lane] : most;
  return most;
}

static bool any_paused(const batch *b, const window *w) {
  const uint32_t *ended = batch_row(b, w->report, REPORT_ENDED);
  const uint32_t *done = batch_row(b, w->report, REPORT_DONE);
  for (uint32_t lane = 0; lane < b->count; lane++)
    if (!ended[lane] && done[lane] < w->cycles)
      return true;
  return false;
}

static bool all_ended(const batch *b, const window *w) {
  const uint32_t *ended = batch_row(b, w->report, REPORT_ENDED);
  for (uint32_t lane = 0; lane < b->count; lane++)
    if (!ended[lane])
      return false;
  return true;
}

/* Moving a large design's state into a sliced kernel and out again costs several cycles. But a run
 * can stop only between windows. */
#define WORTHWHILE_CYCLES 256
#define LONGEST_SECONDS 0.5

/* A window should take its time, and its records should fit if a pause would hold up all lanes. */
static void set_pace(batch *b, uint32_t cycles, const window_cost *cost) {
  const job_shape *shape = &b->job->shape;
  if (shape->window_seconds == 0)
    return;
  double room = shape->record_rows - b->job->target->backend->record_rows;
  double worthwhile = fmin(WORTHWHILE_CYCLES * cost->seconds / cycles, LONGEST_SECONDS);
  double factor = fmax(shape->window_seconds, worthwhile) / (cost->seconds + 1e-9);
  if (!shape->refills)
    factor = fmin(factor, 0.9 * (room + 1) / ((double)cost->record_rows + 1e-9));
  double most = GROWTH * (double)atomic_load_explicit(&b->pace, memory_order_relaxed);
  double pace = fmax(1, fmin(fmin(cycles * factor, most), shape->window));
  atomic_store_explicit(&b->pace, (uint32_t)pace, memory_order_relaxed);
}

static bool drain(batch *b, const frame *f, taro_task *task) {
  if (b->job->shape.steered)
    return batch_check_frame(b, f, task);
  taro_semaphore_release(b->evaluated);
  return taro_semaphore_acquire(b->drained, task);
}

bool batch_evaluate_frame(batch *b, frame *f, taro_task *task) {
  window_cost cost = {0};
  for (f->window.resume = false;; f->window.resume = true) {
    if (!evaluate_once(b, f, task, &cost))
      return false;
    uint32_t records = f->window.records ? batch_most_in_row(b, &f->window, REPORT_RECORDS) : 0;
    cost.record_rows += records;
    /* Where lanes need not keep abreast, one that has paused just goes on in the next window. */
    f->paused = !b->job->shape.refills && records > 0 && any_paused(b, &f->window);
    if (!f->paused)
      break;
    if (!drain(b, f, task))
      return false;
  }
  if (!b->job->shape.refills && all_ended(b, &f->window))
    atomic_store_explicit(&b->over, true, memory_order_relaxed);
  else
    set_pace(
        b, b->job->shape.refills ? batch_most_in_row(b, &f->window, REPORT_DONE) : f->window.cycles,
        &cost);
  b->tally.window = f->window.cycles > b->tally.window ? f->window.cycles : b->tally.window;
  return true;
}

void batch_evaluate(taro_task *task, void *argument) {
  batch *b = argument;
  for (uint32_t place = 0; taro_semaphore_acquire(b->filled, task);
       place = (place + 1) % b->job->shape.ring) {
    frame *f = &b->frames[place];
    bool is_last = f->window.cycles == 0;
    f->skipped = is_last || atomic_load_explicit(&b->over, memory_order_relaxed);
    if (!f->skipped && !batch_evaluate_frame(b, f, task))
      return;
    taro_semaphore_release(b->evaluated);
    if (is_last)
      return;
  }
}
