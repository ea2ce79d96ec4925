/* A batch's first task: it starts and finishes lanes, and fills each frame with its stimulus. */
#include "sim/base/clock.h"
#include "sim/engine/lanes.h"
#include "sim/stimulus/recording.h"
#include "sim/stimulus/testbench_calls.h"

typedef struct {
  batch *batch;
  taro_task *task;
  uint32_t place; /* of the next frame in the ring */
  uint32_t held;  /* frames that it has taken and not yet filled */
} feeder;

static bool hold_frames(feeder *f, uint32_t count) {
  for (; f->held < count; f->held++)
    if (!taro_semaphore_acquire(f->batch->empty, f->task))
      return false;
  return !taro_task_cancelled(f->task);
}

static void pass_frame(feeder *f) {
  f->place = (f->place + 1) % f->batch->job->shape.ring;
  f->held--;
  taro_semaphore_release(f->batch->filled);
}

static bool load(const feeder *f, const frame *first) {
  taro_error error;
  double start = clock_seconds();
  bool ok = lanes_load(f->batch, first->window.stimulus, f->task, &error);
  batch_charge(f->batch, f->task, TARO_PHASE_SETUP, start);
  return ok || batch_fail(f->task, &error);
}

static bool feed_windows(feeder *f) {
  batch *b = f->batch;
  uint64_t limit = b->job->target->binding.recorded ? UINT64_MAX : b->limit;
  for (uint64_t cycle = 0; cycle < limit;) {
    if (!hold_frames(f, 1))
      return false;
    if (atomic_load_explicit(&b->over, memory_order_relaxed) ||
        (cycle > 0 && ledger_is_cut(b->job->ledger)))
      break;
    frame *next = &b->frames[f->place];
    uint32_t pace = atomic_load_explicit(&b->pace, memory_order_relaxed);
    next->first_cycle = cycle;
    next->window.cycles = limit - cycle < pace ? (uint32_t)(limit - cycle) : pace;
    if (!recording_feed(b, next, f->task))
      return false;
    if (next->window.cycles == 0)
      break;
    /* Set-up may read the first cycle's inputs. */
    if (!bench_drive(b, next, f->task) || (cycle == 0 && !load(f, next)))
      return false;
    cycle += next->window.cycles;
    pass_frame(f);
    /* A launch should not wait behind more stimulus, and batches should keep abreast. */
    if (b->job->target->on_device && b->job->stimulus_rows)
      taro_task_yield(f->task);
  }
  return hold_frames(f, b->job->shape.ring);
}

static bool run_lanes(feeder *f) {
  batch *b = f->batch;
  bench_start(b, f->task);
  if (!feed_windows(f))
    return false;
  taro_error error;
  double start = clock_seconds();
  bool ok = lanes_finish(b, f->task, &error);
  b->finished = batch_charge(b, f->task, TARO_PHASE_CHECKING, start);
  return ok || batch_fail(f->task, &error);
}

void batch_feed(taro_task *task, void *argument) {
  batch *b = argument;
  feeder f = {.batch = b, .task = task, .held = b->job->shape.ring};
  for (lanes_vacate(b); lanes_take(b); lanes_vacate(b))
    if (!run_lanes(&f))
      return;
  b->frames[f.place].window.cycles = 0;
  pass_frame(&f);
}
