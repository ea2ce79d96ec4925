/* Finds where set-up stores a plusarg in a memory, as a testbench does to give its program a count
 * of iterations. Such a store is part of the test, and may change a word of its program. One in a
 * loop does not count, since it may replace all of the program. */
#ifndef TARO_INTERP_PLUSARG_STORES_H
#define TARO_INTERP_PLUSARG_STORES_H

#include "sim/netlist/netlist.h"

/* A flag for each statement of set-up. */
const bool *plusarg_stores_find(const netlist *n, arena *a);

#endif
