/* Turns long choices by one value into tables. A `case` of 3,000 arms such as
 *
 *   12'd7: o <= b + 1234;
 *
 * is a chain of 3,000 comparisons, sums and multiplexers, and becomes `o <= b + table[a]`. A long
 * directed test is the same, with its thread's point as the *selector*. */
#ifndef TARO_FRONTEND_TABULATE_TABULATE_H
#define TARO_FRONTEND_TABULATE_TABULATE_H

#include "sim/netlist/netlist.h"

/* A thread pays for its points at every event. */
enum { MOST_PLAIN_POINTS = 100 };

/* The arms up to which any other choice stays as gates, by the nodes of Verilator's tree. A large
 * design runs in sliced form, where gates are cheap and reading a memory is slow. */
static inline uint32_t tabulate_most_plain_arms(size_t tree_nodes) {
  enum { FEWEST = 256, MOST = 2048, NODES_PER_ARM = 128 };
  size_t arms = tree_nodes / NODES_PER_ARM;
  return arms < FEWEST ? FEWEST : arms > MOST ? MOST : (uint32_t)arms;
}

/* The tables are memories, which set-up fills first. Returns whether it has tried any, and so
 * left unused nodes behind. */
bool tabulate(netlist *n, uint32_t most_plain_arms);

#endif
