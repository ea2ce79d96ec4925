/* The builder's table of the nodes that exist, by which equal nodes are shared. */
#ifndef TARO_NETLIST_TABLE_H
#define TARO_NETLIST_TABLE_H

#include "sim/netlist/known.h"

struct node_table {
  node_id *buckets;  /* open addressing; the length is a power of two, and at most half are used */
  known_bits *known; /* for each node */
};

/* The node equal to `x`, appended if it is new. A wide constant's limbs are the last in
 * netlist.limbs, and are dropped if the constant exists. */
node_id table_intern(netlist *n, node x);

#endif
