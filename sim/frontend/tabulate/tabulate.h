/* Turns long choices by one value into tables. A `case` of 3,000 arms such as
 *
 *   12'd7: o <= b + 1234;
 *
 * is a chain of 3,000 comparisons, sums and multiplexers, and becomes `o <= b + table[a]`. A long
 * directed test is the same, with its thread's point as the *selector*. */
#ifndef TARO_FRONTEND_TABULATE_TABULATE_H
#define TARO_FRONTEND_TABULATE_TABULATE_H

#include "sim/netlist/netlist.h"

/* A shorter choice is cheap enough as gates, above all in the sliced form, where reading a memory
 * is slow. A thread pays for its points at every event. */
enum { MOST_PLAIN_ARMS = 256, MOST_PLAIN_POINTS = 100 };

/* The tables are memories, which set-up fills first. Returns whether it has tried any, and so
 * left unused nodes behind. */
bool tabulate(netlist *n);

#endif
