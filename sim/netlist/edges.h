/* Recognises edge-triggered updates. */
#ifndef TARO_NETLIST_EDGES_H
#define TARO_NETLIST_EDGES_H

#include "sim/netlist/netlist.h"

/* For each update: whether it is enabled only while some signal differs from the state that tracks
 * it in the same region. The region is then due, whatever the update would change. */
bool *edges_find_triggered(const netlist *n, arena *a);

/* An edge detector, such as `clk & ~before`. `comes` is that node, and `tracker` the state. */
typedef struct {
  region region;
  node_id comes;
  uint32_t tracker;
  node_id tracked; /* the value that the region always gives the tracker */
  bool falls;      /* it comes while the tracker is 1 */
} signal_edge;

/* An stb_ds array, which the caller frees. `all` adds the trackers that may pause, and the vectors
 * whose every bit has an edge. */
signal_edge *edges_list(const netlist *n, bool all);

/* Whether the update makes its state follow a signal, except perhaps during a zero-time loop. */
bool edges_is_tracking(const netlist *n, const update *u);

#endif
