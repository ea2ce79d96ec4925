/* Which of a design's requests a back end can serve itself: see cursors.h. */
#ifndef TARO_NETLIST_HOST_SITES_H
#define TARO_NETLIST_HOST_SITES_H

#include "sim/netlist/host/cursors.h"
#include "sim/netlist/window.h"

bool sites_has(const netlist *n, const effect *e);
bool sites_any(const netlist *n);

/* The table, as an stb_ds array; NULL if there are none. */
uint32_t *sites_encode(const netlist *n, const binding *b);

#endif
