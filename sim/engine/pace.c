/* Chooses the length of a batch's next window from what the earlier ones took. */
#include <math.h>

#include "sim/engine/loop.h"

enum { GROWTH = 16, RECORD_GROWTH = 8 };

/* A buffer of records grows until it holds so many cycles. One that cannot lets lanes pause sooner
 * than it makes windows tiny. */
enum { AMPLE_CPU_CYCLES = 512, AMPLE_DEVICE_CYCLES = 2048, FEWEST_FITTING_CYCLES = 16 };

/* Moving a large design's state into a sliced kernel and out again costs several cycles, so windows
 * should be long. But a run can stop only between windows. */
#define WORTHWHILE_CYCLES 256
#define LONGEST_SECONDS 0.5

/* Rough costs of a window, in seconds, whatever its cycles: to launch it, and for each word of its
 * report. */
#define DEVICE_WINDOW_COST 1.5e-4
#define CPU_WINDOW_COST 2e-6
#define REPORT_WORD_COST 2e-10

/* Where a batch refills, a place stands idle for half a window after its lane ends or pauses, and
 * each window has a cost of its own. Their sum is least at this length. A window's last cycle
 * does not glide, so a lane that waits in every cycle gets at least two. */
uint32_t pace_next_window(const batch *b) {
  const lane_run *run = b->run;
  const refill_history *h = &b->history;
  uint32_t pace = atomic_load_explicit(&b->pace, memory_order_relaxed);
  if (b->waiting_groups && b->next_group - b->cycles_fed < pace)
    pace = (uint32_t)(b->next_group - b->cycles_fed);
  if (!run->shape.refills || h->cycle_seconds == 0 ||
      (!h->any_paused &&
       atomic_load_explicit(&run->next_position, memory_order_relaxed) >= run->source->count))
    return pace;
  double words = (double)b->stride * run->report_rows;
  double cost =
      (run->target->on_device ? DEVICE_WINDOW_COST : CPU_WINDOW_COST) + REPORT_WORD_COST * words;
  double mean_length = (double)h->cycles / (double)(h->halts + 1);
  return (uint32_t)fmin(pace, 2 + sqrt(2 * mean_length * cost / h->cycle_seconds));
}

static uint64_t sum_row(const frame *f, uint32_t row) {
  const uint32_t *values = batch_row(f->batch, f->window.report, row);
  uint64_t sum = 0;
  for (size_t lane = 0; lane < f->batch->count; lane++)
    sum += values[lane];
  return sum;
}

/* How many cycles' records fit the buffer. A pause holds up all lanes that are abreast, and
 * elsewhere interrupts its tile. So only a few lanes that print far more than the others are left
 * to pause. */
static double count_fitting_cycles(const frame *f, const window_cost *cost, uint32_t cycles) {
  const batch *b = f->batch;
  if (b->run->shape.refills && b->record_rows == b->run->target->backend->record_rows)
    return INFINITY; /* lanes are meant to pause at each record */
  double rows = (double)cost->record_rows / cycles;
  if (rows > 0 && b->run->shape.refills)
    rows = fmin(rows,
                2.0 * (double)sum_row(f, REPORT_RECORDS) / (double)(sum_row(f, REPORT_DONE) ?: 1));
  double room = b->record_rows - b->run->target->backend->record_rows + 1;
  return fmax(0.9 * room / (rows + 1e-12), b->run->shape.refills ? FEWEST_FITTING_CYCLES : 0);
}

/* One burst of text is no reason for a larger buffer, which takes long to pin. */
static void note_cramped(batch *b) {
  if (++b->cramped_windows < 2)
    return;
  b->cramped_windows = 0;
  b->record_rows =
      (uint32_t)fmin((double)RECORD_GROWTH * b->record_rows, b->run->shape.most_record_rows);
}

/* A window should take its time, and its records should fit. A short window says little of how long
 * a full one may be. */
void pace_learn(const frame *f, const window_cost *cost) {
  batch *b = f->batch;
  const run_shape *shape = &b->run->shape;
  if (cost->has_paused)
    note_cramped(b);
  if (shape->window_seconds == 0 || f->is_short)
    return;
  uint32_t cycles = shape->refills ? pace_most_in_row(f, REPORT_DONE) ?: 1 : f->window.cycles;
  double worthwhile = fmin(WORTHWHILE_CYCLES * cost->seconds / cycles, LONGEST_SECONDS);
  double wanted = cycles * fmax(shape->window_seconds, worthwhile) / (cost->seconds + 1e-9);
  double fitting = count_fitting_cycles(f, cost, cycles);
  double ample = b->run->target->on_device ? AMPLE_DEVICE_CYCLES : AMPLE_CPU_CYCLES;
  if (!cost->has_paused && fitting < fmin(fmin(wanted, ample), shape->window))
    note_cramped(b);
  if (shape->refills) {
    uint32_t paused = pace_count_paused(f);
    b->history.halts += paused;
    b->history.any_paused = paused > 0;
    b->history.cycle_seconds = cost->seconds / (cycles + 1);
  }
  double most = GROWTH * (double)atomic_load_explicit(&b->pace, memory_order_relaxed);
  double pace = fmax(1, fmin(fmin(fmin(wanted, fitting), most), shape->window));
  atomic_store_explicit(&b->pace, (uint32_t)pace, memory_order_relaxed);
}

uint32_t pace_most_in_row(const frame *f, uint32_t row) {
  const uint32_t *values = batch_row(f->batch, f->window.report, row);
  uint32_t most = 0;
  for (size_t lane = 0; lane < f->batch->count; lane++)
    most = values[lane] > most ? values[lane] : most;
  return most;
}

uint32_t pace_count_paused(const frame *f) {
  const uint32_t *ended = batch_row(f->batch, f->window.report, REPORT_ENDED);
  const uint32_t *done = batch_row(f->batch, f->window.report, REPORT_DONE);
  uint32_t paused = 0;
  for (size_t lane = 0; lane < f->batch->count; lane++)
    paused += !ended[lane] & (done[lane] < f->window.cycles);
  return paused;
}

bool pace_all_ended(const frame *f) {
  const uint32_t *ended = batch_row(f->batch, f->window.report, REPORT_ENDED);
  for (size_t lane = 0; lane < f->batch->count; lane++)
    if (!ended[lane])
      return false;
  return true;
}
