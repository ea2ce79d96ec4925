/* Has a window's records read.
 *
 * Lanes are independent, so the crew reads them side by side. A batch that refills need not even
 * wait for that: it takes a second buffer, and launches the next window meanwhile. Only the lanes
 * that have ended must be read first, since their places go to others. */
#include <stdlib.h>
#include <string.h>

#include "sim/base/clock.h"
#include "sim/engine/ending.h"
#include "sim/engine/loop.h"
#include "sim/netlist/host/cursors.h"

enum {
  LINE_LANES = 16,      /* share a cache line of each row */
  SHARE_ROWS = 1 << 13, /* the fewest that are worth waking a worker for */
  LANE_ROWS = 8,        /* cost as much as turning to another lane */
  SHARES_FOR_EACH = 8,  /* worker, so that they end together */
};

typedef enum { ALL_LANES, ENDED_LANES, RUNNING_LANES } lane_choice;

/* Notes how many rows of each lane are to be read. Returns how many lanes have some. */
static uint32_t count_rows(const frame *f, lane_choice choice) {
  const batch *b = f->batch;
  const uint32_t *reported = batch_row(b, f->window.report, REPORT_RECORDS);
  const uint32_t *ended = batch_row(b, f->window.report, REPORT_ENDED);
  const uint8_t *is_closed = (const uint8_t *)b->is_closed;
  uint32_t *counts = b->reading.counts, lanes = 0;
  uint32_t skipped = choice == ALL_LANES ? UINT32_MAX : choice == RUNNING_LANES;
  for (size_t lane = 0, end = b->count; lane < end; lane++) {
    counts[lane] = reported[lane] & -(uint32_t)((ended[lane] != skipped) & !is_closed[lane]);
    lanes += counts[lane] != 0;
  }
  return lanes;
}

static uint64_t weigh(const uint32_t *counts, size_t lanes) {
  uint64_t rows = 0;
  for (size_t i = 0; i < lanes; i++)
    rows += counts[i] + (counts[i] ? LANE_ROWS : 0);
  return rows;
}

/* Lanes of one group share a copy of their C code, so only one worker at a time can serve them. */
static void cut_shares(const frame *f, uint32_t lanes) {
  batch *b = f->batch;
  reading *r = &b->reading;
  uint32_t workers = crew_size(b->run);
  uint32_t unit = b->importers ? GROUP_LANES : lanes / workers >= LINE_LANES ? LINE_LANES : 1;
  uint64_t rows = 0,
           share_rows = weigh(r->counts, b->count) / workers / SHARES_FOR_EACH + SHARE_ROWS;
  for (uint32_t first = 0; workers > 1 && first + unit < b->count; first += unit) {
    rows += weigh(r->counts + first, unit);
    if (rows < share_rows)
      continue;
    arrput(r->share_ends, first + unit);
    rows = 0;
  }
  arrput(r->share_ends, b->count);
}

static void start(frame *f, lane_choice choice) {
  reading *r = &f->batch->reading;
  uint32_t lanes = count_rows(f, choice);
  if (lanes || r->held)
    cut_shares(f, lanes);
  r->records = f->window.records;
  r->job.work = record_share_take;
  r->job.context = r;
  r->job.shares = array_count(r->share_ends);
  crew_post(f, &r->job);
}

static bool is_marked(const batch *b, uint32_t lane) {
  return b->reading.marks[lane] != NULL;
}

static bool close_at_mark(frame *f, uint32_t lane, const uint32_t *mark) {
  const uint32_t *report = mark + 3;
  return ending_fetch_counts(f, lane, is_marked) &&
         ending_close(f, &(ended_lane){lane,
                                       window_number(report),
                                       {report[2], report[3]},
                                       report + REPORT_OUTPUTS - REPORT_CYCLES,
                                       .stride = 1});
}

static bool finish(frame *f) {
  reading *r = &f->batch->reading;
  if (!crew_finish(f, &r->job))
    return false;
  array_clear(r->share_ends);
  bool has_marks = atomic_exchange_explicit(&r->has_marks, false, memory_order_relaxed);
  for (uint32_t lane = 0; has_marks && lane < f->batch->count; lane++) {
    if (r->marks[lane] && !close_at_mark(f, lane, r->marks[lane]))
      return false;
    free(r->marks[lane]);
    r->marks[lane] = NULL;
  }
  return true;
}

bool records_await(frame *f) {
  if (!arrlenu(f->batch->reading.share_ends))
    return true;
  double began = clock_seconds();
  bool ok = finish(f);
  batch_charge(f, TARO_PHASE_OUTPUT, began);
  return ok;
}

/* Clients, and sinks that take records, may answer a lane before its next window. A lane that its
 * text ends takes the coverage of the latest report. */
static bool may_read_late(const batch *b) {
  const lane_run *run = b->run;
  return run->shape.refills && crew_size(run) > 1 && !run->clients && !b->shows_records &&
         !b->is_reviewed && !run->reply_rows &&
         !(run->target->binding->marks && run->target->binding->cover);
}

/* A lane that has failed records no request, and those of a closed lane are not read. */
static void clear_replies(frame *f) {
  batch *b = f->batch;
  uint32_t *replies = b->reading.replies = f->window.replies;
  for (size_t lane = 0, end = replies ? b->count : 0; lane < end; lane++)
    replies[lane] = REPLY_ENDED;
  if (b->cursors)
    memset(b->cursors + (size_t)CURSORS_ARE_FRESH * b->stride, 0, b->count * sizeof *b->cursors);
  atomic_store_explicit(&b->reading.reply_rows, f->window.replies != NULL, memory_order_relaxed);
}

bool records_read(frame *f, bool is_paused) {
  batch *b = f->batch;
  reading *r = &b->reading;
  if (!b->run->shape.record_rows)
    return true;
  double began = clock_seconds();
  r->holds = is_paused && b->run->prepared->bound->has_stamps && !b->run->reply_rows;
  r->counts = r->counts ?: arena_new(&b->arena, uint32_t, b->stride);
  r->marks = r->marks ?: arena_new(&b->arena, uint32_t *, b->stride);
  clear_replies(f);
  if (r->holds && !r->held)
    r->held = arena_new(&b->arena, uint32_t *, b->stride);
  bool is_split = may_read_late(b);
  start(f, is_split ? ENDED_LANES : ALL_LANES);
  if (!finish(f))
    return false;
  if (is_split)
    start(f, RUNNING_LANES);
  if (is_split && r->job.shares > 1)
    batch_swap_records(f);
  else if (is_split && !finish(f))
    return false;
  f->window.reply_rows = atomic_load_explicit(&r->reply_rows, memory_order_relaxed);
  batch_charge(f, TARO_PHASE_OUTPUT, began);
  return true;
}

void records_free(batch *b) {
  reading *r = &b->reading;
  for (uint32_t lane = 0; r->marks && lane < b->stride; lane++)
    free(r->marks[lane]);
  for (uint32_t lane = 0; r->held && lane < b->stride; lane++)
    arrfree(r->held[lane]);
  arrfree(r->share_ends);
  crew_free_job(&r->job);
}
