/* What clauses mean, by trying every value of a few narrow unknowns. An *outcome* has their bits
 * side by side, the first lowest. */
#ifndef TARO_TESTS_SOLVE_REFERENCE_H
#define TARO_TESTS_SOLVE_REFERENCE_H

#include "tests/solve/rig.h"

enum { REFERENCE_MOST_BITS = 10 };

typedef struct {
  uint32_t size;
  bool has_solution;
  double probabilities[1 << REFERENCE_MOST_BITS];
} reference;

void reference_solve(rig *r, reference *result);

/* Of the unknowns' present values. */
uint32_t reference_outcome(rig *r);

/* Whether the hard clauses have a solution, if only those count that have no name, or one of the
 * words of `names` other than `except`. */
bool reference_has_solution(rig *r, const char *names, const char *except);

#endif
