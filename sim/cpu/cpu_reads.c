#include "sim/cpu/cpu_reads.h"

#include "sim/backend/reads.h"

enum { ROW_LIVE = ROW_REPORT + REPORT_ENDED };

static uint32_t *row_of(const cpu_reader *r, uint32_t lane, uint64_t row) {
  size_t within = lane & (r->tile_lanes - 1);
  return r->window->tiles + (lane - within) * r->layout->rows + row * r->tile_lanes + within;
}

static reading_lane lane_of(const cpu_reader *r, uint32_t lane) {
  return (reading_lane){r->window, lane, row_of(r, lane, r->layout->reply_row),
                        row_of(r, lane, r->layout->cursor_row), r->tile_lanes};
}

void cpu_reads_begin(const cpu_reader *r) {
  for (uint32_t lane = 0; r->layout->read_row && lane < r->window->lanes; lane++)
    if (*row_of(r, lane, r->layout->asks_row))
      reads_take_cursors(lane_of(r, lane));
}

void cpu_reads_end(const cpu_reader *r) {
  for (uint32_t lane = 0; r->layout->read_row && lane < r->window->lanes; lane++)
    if (!*row_of(r, lane, ROW_LIVE))
      reads_give_positions(lane_of(r, lane));
}

bool cpu_reads_serve(const cpu_reader *r) {
  bool any = false;
  for (uint32_t lane = 0; r->layout->read_row && lane < r->window->lanes; lane++) {
    uint32_t *read = row_of(r, lane, r->layout->read_row);
    uint32_t *asks = row_of(r, lane, r->layout->asks_row);
    uint32_t *recorded = row_of(r, lane, ROW_REPORT + REPORT_RECORDS);
    uint32_t rows = *read && *asks ? reads_serve(lane_of(r, lane), *read, *recorded) : 0;
    *read = 0;
    if (!rows)
      continue;
    *recorded -= rows;
    *asks = 0;
    *row_of(r, lane, ROW_LIVE) = 1;
    any = true;
  }
  return any;
}
