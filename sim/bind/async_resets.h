/* Tells the edges of asynchronous resets from those of clocks. A netlist has both as mere edges. */
#ifndef TARO_BIND_ASYNC_RESETS_H
#define TARO_BIND_ASYNC_RESETS_H

#include "sim/netlist/edges.h"

/* Those of `edges` that are resets, as an stb_ds array which the caller frees. `follows_clock` has
 * a flag for each node that a clock input feeds through logic: none of those is a reset. */
signal_edge *async_resets_find(const netlist *n, const signal_edge *edges,
                               const bool *follows_clock);

#endif
