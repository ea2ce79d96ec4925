/* All the solutions of a puzzle, as a decision diagram. */
#ifndef TARO_SOLVE_BITS_SOLUTIONS_H
#define TARO_SOLVE_BITS_SOLUTIONS_H

#include "sim/solve/bits/bdd.h"
#include "sim/solve/bits/levels.h"

typedef struct {
  const puzzle *of;
  const circuit *circuit;
  const level *levels;
  bdd_store diagrams;
  bit_ref all;   /* they meet the hard rules, and the preferences that are kept */
  bit_ref *kept; /* stb_ds: for each preference, whether it is. That depends on the given leaves */

  bit_ref *of_gates;
  bool *is_made;
} solution_set;

/* Returns false if that takes too much effort. The set must be destroyed either way. */
bool solutions_find(solution_set *s, const puzzle *z, const circuit *c, const level *levels,
                    int64_t effort);
void solutions_destroy(solution_set *s);

/* Those of `all` in which a node of one bit is set. */
bit_ref solutions_where(solution_set *s, node_id condition);

#endif
