/* Solves a puzzle that no decision diagram holds. The verdict is exact. So is the distribution
 * wherever rejection succeeds; elsewhere the solutions are only well spread. */
#ifndef TARO_SOLVE_HOST_SEARCH_H
#define TARO_SOLVE_HOST_SEARCH_H

#include "sim/solve/host/sat.h"
#include "sim/solve/host/walk.h"

/* At first `w` has every leaf as movable, and every rule as required. Without `wants_spread`, any
 * solution will do. */
sat_answer search_solve(const walk *w, uint64_t effort, bool wants_spread);

#endif
