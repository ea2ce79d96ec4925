/* A batch's third task: it shows each frame to the testbench, and reads its records. */
#include <string.h>

#include "sim/base/clock.h"
#include "sim/engine/lanes.h"
#include "sim/engine/records.h"
#include "sim/stimulus/testbench_calls.h"

/* One lane's rows, side by side. */
static const uint32_t *gather(const batch *b, const window *w, uint32_t lane, uint32_t count) {
  size_t stride = b->job->shape.lanes;
  if (stride == 1)
    return w->records;
  for (uint32_t row = 0; row < count; row++)
    b->scratch_rows[row] = w->records[row * stride + lane];
  return b->scratch_rows;
}

/* A testbench sees a window only once it is whole, and may then end a lane before these. */
static void hold(bench_state *bench, uint32_t lane, const uint32_t *rows, uint32_t count) {
  uint32_t *entry = arraddnptr(bench->held, count + 2);
  entry[0] = lane;
  entry[1] = count;
  memcpy(entry + 2, rows, count * sizeof *rows);
}

static bool take_held(batch *b, const frame *f, taro_error *error) {
  uint32_t *held = b->bench.held;
  for (size_t at = 0; at < arrlenu(held); at += held[at + 1] + 2)
    if (!records_take(b, held[at], held + at + 2, held[at + 1], bench_last_tick(b, f, held[at]),
                      error))
      return false;
  array_clear(b->bench.held);
  return true;
}

static bool read_records(batch *b, const frame *f, taro_error *error) {
  const uint32_t *counts = batch_row(b, f->window.report, REPORT_RECORDS);
  if (!f->paused && !take_held(b, f, error))
    return false;
  for (uint32_t lane = 0; lane < b->count; lane++) {
    if (!counts[lane] || b->marks[lane] & LANE_CLOSED)
      continue;
    const uint32_t *rows = gather(b, &f->window, lane, counts[lane]);
    if (f->paused && b->job->sim->can_stop_lanes)
      hold(&b->bench, lane, rows, counts[lane]);
    else if (!records_take(b, lane, rows, counts[lane], bench_last_tick(b, f, lane), error))
      return false;
  }
  return true;
}

bool batch_check_frame(batch *b, const frame *f, taro_task *task) {
  taro_error error;
  b->checker = task;
  b->report = f->window.report;
  if (!f->paused && !bench_check(b, f, task))
    return false;
  if (f->window.records) {
    double start = clock_seconds();
    if (!read_records(b, f, &error))
      return batch_fail(task, &error);
    batch_charge(b, task, TARO_PHASE_OUTPUT, start);
  }
  if (f->paused)
    return true;
  if (!bench_close_stopped(b, f, &error))
    return batch_fail(task, &error);
  /* The back end does not know of lanes that the host has ended. */
  if ((b->job->sim->can_stop_lanes || b->job->target->binding.marks) && !lanes_any_running(b))
    atomic_store_explicit(&b->over, true, memory_order_relaxed);
  const uint32_t *done = batch_row(b, b->report, REPORT_DONE);
  uint64_t cycles = 0;
  for (uint32_t lane = 0; lane < b->count; lane++)
    cycles += done[lane];
  b->slip.window_cycles += cycles;
  b->cycles_run += cycles;
  ledger_take(b->job->ledger, &b->slip);
  return true;
}

void batch_check(taro_task *task, void *argument) {
  batch *b = argument;
  for (uint32_t place = 0; taro_semaphore_acquire(b->evaluated, task);) {
    const frame *f = &b->frames[place];
    if (f->window.cycles == 0 || (!f->skipped && !batch_check_frame(b, f, task)))
      return;
    bool paused = f->paused;
    place = (place + !paused) % b->job->shape.ring;
    taro_semaphore_release(paused ? b->drained : b->empty);
  }
}
