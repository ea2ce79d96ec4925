/* Takes a window's records into each lane's transcript, and hands them to the sinks. */
#include <string.h>

#include "sim/base/clock.h"
#include "sim/engine/ending.h"
#include "sim/engine/loop.h"
#include "sim/engine/stops.h"

/* A record that has no tick is from the lane's end, or from a window of one cycle. */
static bool is_late(const uint32_t *record, uint32_t size, uint64_t last_tick) {
  if (last_tick == UINT64_MAX)
    return false;
  return record[0] > RECORD_PROBES ||
         window_number(record[0] == RECORD_PROBES ? record + 1 : record + size - 2) > last_tick;
}

static bool take_record(frame *f, uint32_t lane, const uint32_t *record) {
  batch *b = f->batch;
  const bound_design *bound = b->run->prepared->bound;
  const netlist *source = bound->design->netlist; /* whose effects have no stamps */
  if (record[0] == RECORD_UNSETTLED)
    transcript_fail_unsettled(&b->transcripts[lane], bound->netlist, record + 1);
  else if (record[0] < array_count(source->effects))
    transcript_take(&b->transcripts[lane], &b->scratch_text, source, &source->effects[record[0]],
                    record + 1);
  each_with (sink, b->sinks, take_record)
    if (!sink->take_record(sink, f, lane, record))
      return false;
  return true;
}

static bool close_at_mark(frame *f, uint32_t lane, const uint32_t *mark) {
  const uint32_t *report = mark + 3;
  return ending_close(f, &(ended_lane){lane,
                                       window_number(report),
                                       {report[2], report[3]},
                                       report + REPORT_OUTPUTS - REPORT_CYCLES,
                                       .stride = 1});
}

/* Takes `count` consecutive rows of one lane. */
static bool take_rows(frame *f, uint32_t lane, const uint32_t *rows, uint32_t count) {
  batch *b = f->batch;
  const lane_run *run = b->run;
  const transcript *t = &b->transcripts[lane];
  uint64_t last_tick = stops_last_tick(f, lane);
  uint32_t size = 0;
  const uint32_t *mark = NULL; /* at which a condition on the text ends the lane */
  array_clear(b->scratch_text);
  for (const uint32_t *record = rows; record < rows + count && !mark; record += size) {
    size = record[0] == RECORD_PROBES
               ? run->probe_rows
               : window_record_rows(run->prepared->bound->netlist, run->target->binding, record[0]);
    if (is_late(record, size, last_tick))
      break;
    if (!take_record(f, lane, record))
      return false;
    if (record[0] == RECORD_MARK && (t->has_passed || t->verdict == TARO_FAIL))
      mark = record;
  }
  return batch_pass_text(f, lane, b->scratch_text, arrlenu(b->scratch_text)) &&
         (!mark || close_at_mark(f, lane, mark));
}

/* One lane's rows, side by side. */
static const uint32_t *gather(const frame *f, uint32_t lane, uint32_t count) {
  const batch *b = f->batch;
  size_t stride = b->stride;
  if (stride == 1)
    return f->window.records;
  for (uint32_t row = 0; row < count; row++)
    b->scratch_rows[row] = f->window.records[row * stride + lane];
  return b->scratch_rows;
}

/* A client sees a window only once it is whole, and may then end a lane before the records of a
 * pause. So those are held: a lane, a count and that many rows. */
static void hold(batch *b, uint32_t lane, const uint32_t *rows, uint32_t count) {
  uint32_t *entry = arraddnptr(b->held_records, count + 2);
  entry[0] = lane;
  entry[1] = count;
  memcpy(entry + 2, rows, count * sizeof *rows);
}

static bool take_held(frame *f) {
  const uint32_t *held = f->batch->held_records;
  for (size_t at = 0; at < arrlenu(held); at += held[at + 1] + 2)
    if (!take_rows(f, held[at], held + at + 2, held[at + 1]))
      return false;
  array_clear(f->batch->held_records);
  return true;
}

bool records_read(frame *f, bool is_paused) {
  batch *b = f->batch;
  if (!f->window.records)
    return true;
  double start = clock_seconds();
  const uint32_t *counts = batch_row(b, f->window.report, REPORT_RECORDS);
  if (!is_paused && !take_held(f))
    return false;
  for (uint32_t lane = 0; lane < b->count; lane++) {
    if (!counts[lane] || b->is_closed[lane])
      continue;
    const uint32_t *rows = gather(f, lane, counts[lane]);
    if (is_paused && b->run->prepared->bound->has_stamps)
      hold(b, lane, rows, counts[lane]);
    else if (!take_rows(f, lane, rows, counts[lane]))
      return false;
  }
  batch_charge(f, TARO_PHASE_OUTPUT, start);
  return true;
}
