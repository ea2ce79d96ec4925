/* Recognises edge-triggered updates. */
#ifndef TARO_NETLIST_EDGES_H
#define TARO_NETLIST_EDGES_H

#include "sim/netlist/netlist.h"

/* For each update: whether it is enabled only while some signal differs from the state that tracks
 * it in the same region. The region is then due, whatever the update would change. */
bool *edges_find_triggered(const netlist *n, arena *a);

#endif
