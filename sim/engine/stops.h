/* How a client ends a lane, in its `after`.
 *
 * The back end has run the lane to the end of the window. If records carry their ticks and outputs
 * are traced (see bound_design.has_stamps), the lane can still get the result that it had at any
 * cycle of the window. Otherwise it ends with the last cycle that it ran. */
#ifndef TARO_ENGINE_STOPS_H
#define TARO_ENGINE_STOPS_H

#include "sim/engine/batch.h"

/* How many cycles of the window the lane has run, before any stop. */
static inline uint32_t stops_cycles_run(const batch *b, uint32_t lane) {
  if (b->stop_count && b->stops[lane].cycles)
    return b->stops[lane].cycles;
  return b->is_closed[lane] ? 0 : batch_row(b, b->report, REPORT_DONE)[lane];
}

/* Ends the lane with that cycle of the window, and returns the stop, to which the caller may give a
 * message. Returns NULL if the lane has ended earlier. In one cycle, a failure wins over a pass. */
lane_stop *stops_add(batch *b, uint32_t lane, uint32_t cycle, taro_verdict verdict);

/* The tick after which the lane's records are dropped, or UINT64_MAX. */
uint64_t stops_last_tick(const frame *f, uint32_t lane);

/* Closes the stopped lanes, once the window's records have been read. */
bool stops_close(frame *f);

#endif
