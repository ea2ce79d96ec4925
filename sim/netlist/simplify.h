/* The builder's rewriting rules. Each returns a node equal to `x`, or NO_NODE if it knows none that
 * is simpler. The builder has already folded constants, and put a constant argument of a
 * commutative operator last. */
#ifndef TARO_NETLIST_SIMPLIFY_H
#define TARO_NETLIST_SIMPLIFY_H

#include "sim/netlist/build.h"

node_id simplify_node(netlist *n, node x);

/* Operators that only move bits: slices, concatenations, extensions and shifts. */
node_id simplify_wiring(netlist *n, node x);

/* Bitwise operators and multiplexers. */
node_id simplify_logic(netlist *n, node x);

/* What `x` equals whenever the one-bit `condition` is `value`: itself, an older node within it or
 * a constant. It looks only a few nodes deep. */
node_id simplify_given(netlist *n, node_id x, node_id condition, bool value);

/* Whether simplify_given would give a constant. */
bool simplify_is_fixed_given(const netlist *n, node_id x, node_id condition, bool value);

#endif
