/* Random problems that are small enough for reference.h. */
#ifndef TARO_TESTS_SOLVE_RANDOM_PROBLEM_H
#define TARO_TESTS_SOLVE_RANDOM_PROBLEM_H

#include "tests/solve/rig.h"

/* Its clauses are named by single letters. Some have any operators, and most are of the shapes that
 * people write. */
rig *random_problem(uint64_t seed);

void random_problem_change_state(rig *r);

#endif
