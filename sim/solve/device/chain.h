/* A puzzle's decision diagram as a Markov chain. Its top levels are the state, and the stages
 * follow in order. A draw goes down from the node that the state leads to, and takes each branch
 * with a probability that is known at import. */
#ifndef TARO_SOLVE_DEVICE_CHAIN_H
#define TARO_SOLVE_DEVICE_CHAIN_H

#include "sim/solve/amount.h"
#include "sim/solve/bits/solutions.h"

typedef struct {
  solution_set set;
  /* These three are stb_ds arrays. A dist's stage starts with a level for each item, which is no
   * leaf's. Exactly one of those is set, and has that item's weight. */
  level *levels;
  uint32_t *groups; /* of each level: 0 for state, or one more than its stage */
  amount *weights;
  struct chain_density *densities;
} draw_chain;

/* Returns false if the diagram is too large, or the state decides whether a dist counts. Either way
 * the chain must be destroyed. `*effort` loses the steps that it has taken. */
bool chain_build(draw_chain *c, const puzzle *z, const circuit *gates, level_style style,
                 int64_t *effort);
void chain_destroy(draw_chain *c);

/* The node for a state, which has the bits of the given leaves side by side, the first lowest. */
bit_ref chain_start(const draw_chain *c, uint32_t state_bits);

/* Of a node's branch for this value. */
double chain_probability(draw_chain *c, bit_ref f, bool value);

#endif
