/* Every frame of a batch is a coroutine that goes round the same loop: it feeds a window, has the
 * back end evaluate it, and checks what came out. For each of the three it waits for its turn,
 * which the frame before it passes on. So windows stay in order, and a ring of three overlaps like
 * this:
 *
 *     frame 0   feed  evaluate  check     feed      evaluate
 *     frame 1         feed      evaluate  check     feed
 *     frame 2                   feed      evaluate  check
 *
 * Turns are passed in the order in which they are taken, so one semaphore for each frame counts
 * them all. To exchange lanes, a frame takes all three turns at once, and then has the batch to
 * itself. */
#include "sim/engine/loop.h"

#include "sim/base/clock.h"
#include "sim/engine/ending.h"
#include "sim/engine/stops.h"

enum { TURN_FEED = 1, TURN_EVALUATE, TURN_CHECK };

/* Takes the turns up to this one. Returns false if the run has stopped. */
static bool await_turn(frame *f, uint32_t turn) {
  for (; f->turns_taken < turn; f->turns_taken++)
    if (f->batch->run->shape.ring > 1 && !taro_semaphore_acquire(f->turns, f->task))
      return false;
  return !taro_task_cancelled(f->task);
}

static void pass_turn(const frame *f) {
  const batch *b = f->batch;
  uint32_t ring = b->run->shape.ring;
  if (ring > 1)
    taro_semaphore_release(b->frames[(f - b->frames + 1) % ring].turns);
}

static bool is_over(const batch *b) {
  return atomic_load_explicit(&b->is_over, memory_order_relaxed);
}

static void set_over(batch *b, bool over) {
  atomic_store_explicit(&b->is_over, over, memory_order_relaxed);
}

/* ---- Feeding ---- */

static bool fill_window(frame *f) {
  batch *b = f->batch;
  uint32_t pace = pace_next_window(b);
  uint64_t left = b->limit - b->cycles_fed;
  f->first_cycle = b->cycles_fed;
  f->window.cycles = left < pace ? (uint32_t)left : pace;
  each_with (client, b->clients, before)
    if (f->window.cycles && !client->before(client, f))
      return false;
  f->is_short = f->window.cycles < pace;
  b->cycles_fed += f->window.cycles;
  return true;
}

/* Closes the lanes that have ended, and starts the next. They are loaded last, since an initial
 * block may read the first cycle's inputs. */
static bool exchange_lanes(frame *f) {
  batch *b = f->batch;
  if (!await_turn(f, TURN_CHECK) || !ending_close_ended(f))
    return false;
  lanes_take(b);
  if (!b->start_count &&
      (!b->run->shape.refills || !batch_any_running(b) || run_is_cut(b->run->cut)))
    return true;
  set_over(b, false);
  each_with (client, b->clients, start)
    if (b->start_count && !client->start(client, f))
      return false;
  return fill_window(f) && lanes_load(f);
}

/* Leaves the window without cycles once the batch is done. */
static bool feed(frame *f) {
  batch *b = f->batch;
  f->window.cycles = 0;
  if (b->is_done)
    return true;
  bool goes_on = !b->run->shape.refills && !is_over(b) && !run_is_cut(b->run->cut);
  if ((goes_on && !fill_window(f)) || (!f->window.cycles && !exchange_lanes(f)))
    return false;
  b->is_done = !f->window.cycles;
  return true;
}

/* ---- Evaluating ---- */

static bool launch(frame *f, window_cost *cost) {
  batch *b = f->batch;
  const lane_run *run = b->run;
  window_times times = {0};
  double start = clock_seconds();
  if (!run->target->backend->ops->evaluate(b->storage, &f->window, &times, f->task, &f->error))
    return false;
  if (!run->target->on_device) {
    cost->seconds += batch_charge(f, TARO_PHASE_KERNEL, start) - start;
    return true;
  }
  timeline_event wait = {start, clock_seconds(), .batch = b->index,
                         .worker = taro_task_worker(f->task)};
  timeline_add_device(run->timeline, wait, &times);
  b->device_seconds += wait.end - start;
  b->totals.phase_seconds[TARO_PHASE_KERNEL] += times.kernel;
  b->totals.phase_seconds[TARO_PHASE_TRANSFER] += times.upload + times.download;
  cost->seconds += times.kernel;
  return true;
}

/* A lane pauses when its records fill the buffer. Lanes that are abreast or reviewed must all
 * finish the window, so it is launched again once those are read. Any other lane just goes on in
 * the next window. */
static bool evaluate(frame *f) {
  batch *b = f->batch;
  bool refills = b->run->shape.refills;
  window_cost cost = {0};
  for (f->window.resume = false;; f->window.resume = true) {
    if (!batch_fit_records(f) || !launch(f, &cost))
      return false;
    uint32_t records = f->window.records ? pace_most_in_row(f, REPORT_RECORDS) : 0;
    bool has_paused = (records || f->window.replies) && pace_count_paused(f);
    cost.record_rows += records;
    cost.has_paused |=
        has_paused && records + b->run->target->backend->record_rows > f->window.record_rows;
    if ((refills && !b->is_reviewed) || !has_paused)
      break;
    if (!await_turn(f, TURN_CHECK))
      return false;
    b->report = f->window.report;
    if (!records_read(f, true) || !batch_flush(f, 0))
      return false;
  }
  if (!refills && pace_all_ended(f))
    set_over(b, true);
  else
    pace_learn(f, &cost);
  b->totals.window = f->window.cycles > b->totals.window ? f->window.cycles : b->totals.window;
  return true;
}

/* ---- Checking ---- */

static bool check(frame *f) {
  batch *b = f->batch;
  b->report = f->window.report;
  if (!records_await(f))
    return false;
  each_with (client, b->clients, after)
    if (!client->after(client, f))
      return false;
  if (!records_read(f, false) || !stops_close(f))
    return false;
  each_with (sink, b->sinks, review)
    if (!sink->review(sink, f))
      return false;
  if (!batch_any_running(b)) /* the back end does not know of lanes that the host has ended */
    set_over(b, true);
  const uint32_t *done = batch_row(b, b->report, REPORT_DONE);
  uint64_t cycles = 0;
  for (size_t lane = 0; lane < b->count; lane++)
    cycles += done[lane];
  b->history.cycles += cycles;
  return batch_flush(f, cycles);
}

/* ---- The loop ---- */

bool loop_run(frame *f) {
  const lane_run *run = f->batch->run;
  for (;;) {
    f->turns_taken = 0;
    if (!await_turn(f, TURN_FEED) || !feed(f))
      return false;
    pass_turn(f);
    if (!f->window.cycles) /* a cut may have left records unread */
      return !run->shape.refills || (records_await(f) && batch_flush(f, 0));

    if (!await_turn(f, TURN_EVALUATE))
      return false;
    bool is_needed = !is_over(f->batch); /* it may have been fed before that was known */
    if (is_needed && !evaluate(f))
      return false;
    pass_turn(f);
    if (run->target->on_device && run->shape.ring > 1)
      taro_task_yield(f->task); /* so that the next launch does not wait behind this check */

    if (!await_turn(f, TURN_CHECK) || (is_needed && !check(f)))
      return false;
    pass_turn(f);
    /* Batches take turns at the workers. Yielding before the check would let its trace go cold. */
    if (run->target->on_device && run->shape.ring == 1 && run->stimulus_rows)
      taro_task_yield(f->task);
  }
}

void loop_prepare(batch *b) {
  b->is_done = false;
  set_over(b, !batch_any_running(b));
  for (int turn = TURN_FEED; turn <= TURN_CHECK; turn++)
    pass_turn(&b->frames[b->run->shape.ring - 1]);
}
