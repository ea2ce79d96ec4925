/* Random whole netlists, each with a binding: clocks of every kind, latches, loops, memories,
 * processes that wake, effects, set-up and final code. */
#ifndef TARO_TESTS_NETLIST_RANDOM_NETLIST_H
#define TARO_TESTS_NETLIST_RANDOM_NETLIST_H

#include "sim/netlist/binding.h"

/* Fills an empty netlist. The binding's arrays lie in its arena. A lane of it always ends or
 * reaches its next cycle. */
binding random_netlist(netlist *n, uint64_t seed);

#endif
