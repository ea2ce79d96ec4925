/* Random whole netlists, each with a binding: clocks of every kind, latches, loops, memories,
 * processes that wake, effects, set-up and final code, stop conditions, marks, coverage, watched
 * signals, recordings and overridden inputs. */
#ifndef TARO_TESTS_NETLIST_RANDOM_NETLIST_H
#define TARO_TESTS_NETLIST_RANDOM_NETLIST_H

#include "sim/netlist/binding.h"

/* Fills an empty netlist. A lane of it always ends or reaches its next cycle. An output whose name
 * starts with "overridden" or "settable" is 1 while an input has its override's value. */
binding random_netlist(netlist *n, uint64_t seed);

/* Call this before destroying the netlist. */
void random_binding_free(binding *b);

#endif
