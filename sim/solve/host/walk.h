/* Ways to a solution that only evaluate the rules, for puzzles that no decision diagram holds. */
#ifndef TARO_SOLVE_HOST_WALK_H
#define TARO_SOLVE_HOST_WALK_H

#include "sim/solve/host/sampler.h"

typedef struct {
  valuation *values;
  chance *chance;
  /* Unless this is NULL, it has for each leaf NULL or its *domain*: the values that the hard rules
   * on that leaf alone allow. */
  sampler **domains;
  node_id *movable;  /* stb_ds: the leaves that may change */
  node_id *required; /* stb_ds: the nodes that must be 1 */
} walk;

/* Draws each movable leaf from its domain. */
void walk_scatter(const walk *w);

/* Rejection: scatters up to so many times, until all that is required holds. That is uniform. */
bool walk_guess(const walk *w, uint32_t tries);

/* Scatters, and then changes leaves of rules that fail, while that makes no more of them fail. It
 * soon makes a hundred elements unique, which a SAT solver finds hard. */
bool walk_repair(const walk *w);

/* Goes at random from one solution to another. Each move is as likely as its reverse, so the longer
 * the walk, the nearer to uniform over the solutions that it can reach. */
void walk_mix(const walk *w);

#endif
