/* The logic that some nodes are computed from. */
#ifndef TARO_NETLIST_CONE_H
#define TARO_NETLIST_CONE_H

#include "sim/netlist/netlist.h"

/* `needed` has a flag for each node. Sets those of all the arguments of nodes that are set. */
static inline void cone_complete(const netlist *n, bool *needed) {
  for (node_id id = array_count(n->nodes); id-- > 1;)
    for (int i = 0; needed[id] && i < 3; i++)
      needed[n->nodes[id].args[i]] = true;
  needed[NO_NODE] = false;
}

static inline void cone_flag_root(node_id *root, void *needed) {
  ((bool *)needed)[*root] = true;
}

/* Sets the flags of the roots of `part`, which has some of a netlist's lists. */
static inline void cone_start(netlist *part, bool *needed) {
  netlist_visit_roots(part, cone_flag_root, needed);
}

#endif
