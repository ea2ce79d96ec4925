/* Lists the places where Verilator is known to depart from IEEE 1800, which may explain a
 * difference. */
#ifndef TARO_VERILATOR_DEPARTURES_H
#define TARO_VERILATOR_DEPARTURES_H

#include "sim/verilator/runner.h"
#include "taro/compare.h"

/* Writes lines of "FILE:LINE: construct". A departure that is watched counts only if `met` has a
 * flag for it; `met` may be NULL. */
void departures_list(const departure *all, uint32_t count, const bool *met, char *out, size_t size);

/* Fills d->known. Verilator runs the lane up to the difference, and for at most `limit` cycles. */
bool departures_name(const runner_source *source, uint64_t limit, taro_difference *d,
                     taro_error *error);

#endif
