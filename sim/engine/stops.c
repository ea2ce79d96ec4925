#include "sim/engine/stops.h"

#include <stdlib.h>
#include <string.h>

#include "sim/engine/ending.h"
#include "sim/netlist/mix.h"

lane_stop *stops_add(batch *b, uint32_t lane, uint32_t cycle, taro_verdict verdict) {
  if (cycle >= stops_cycles_run(b, lane))
    return NULL;
  lane_stop *stop = &b->stops[lane];
  if (cycle + 1 == stop->cycles && verdict <= stop->verdict)
    return NULL;
  b->stop_count += !stop->cycles;
  free(stop->message);
  *stop = (lane_stop){cycle + 1, .verdict = verdict};
  return stop;
}

uint64_t stops_last_tick(const frame *f, uint32_t lane) {
  const batch *b = f->batch;
  const binding *clocking = b->run->target->binding;
  if (!b->stop_count || !b->stops[lane].cycles || !b->run->prepared->bound->has_stamps ||
      clocking->cycle != CYCLE_CLOCK)
    return UINT64_MAX;
  return waveform_rise(&clocking->clocks[0], f->first_cycle + b->stops[lane].cycles - 1);
}

/* The lane's signature is made again from the trace, as far as the stop. */
static ended_lane rewind_lane(const frame *f, uint32_t lane, uint32_t cycles) {
  const batch *b = f->batch;
  size_t rows = b->run->output_rows;
  ended_lane end = {lane,
                    f->first_cycle + cycles,
                    {b->hashes_before[lane], batch_row(b, b->hashes_before, 1)[lane]},
                    batch_row(b, f->window.trace, (cycles - 1) * rows) + lane,
                    .stride = b->stride};
  for (size_t row = 0; row < cycles * rows; row++)
    mix_signature(end.output_hash, batch_row(b, f->window.trace, row)[lane]);
  return end;
}

static bool is_stopped(const batch *b, uint32_t lane) {
  return b->stops[lane].cycles != 0;
}

static bool close_stopped(frame *f, uint32_t lane, const lane_stop *stop) {
  const batch *b = f->batch;
  transcript *t = &b->transcripts[lane];
  ended_lane end = b->run->prepared->bound->has_stamps ? rewind_lane(f, lane, stop->cycles)
                                                       : batch_reported_end(b, lane);
  if (batch_row(b, b->report, REPORT_DONE)[lane] == stop->cycles)
    ending_take_conditions(b, lane);
  if (stop->verdict == TARO_FAIL)
    transcript_fail(t, stop->message, stop->message ? strlen(stop->message) : 0);
  else if (t->verdict == TARO_LIMIT)
    t->verdict = TARO_PASS;
  return ending_fetch_counts(f, lane, is_stopped) && ending_close(f, &end);
}

bool stops_close(frame *f) {
  batch *b = f->batch;
  for (uint32_t lane = 0; b->stop_count > 0; lane++) {
    lane_stop *stop = &b->stops[lane];
    if (!stop->cycles)
      continue;
    if (!b->is_closed[lane] && !close_stopped(f, lane, stop))
      return false;
    free(stop->message);
    *stop = (lane_stop){0};
    b->stop_count--;
  }
  if (b->run->prepared->bound->has_stamps)
    memcpy(b->hashes_before, batch_row(b, b->report, REPORT_SIGNATURE),
           sizeof *b->hashes_before * 2 * b->stride);
  return true;
}
