/* Solves rules that have no state left in them. It takes variables out (reduce.h), and then for
 * each component tries rejection, a decision diagram (sampler.h), and a search (search.h).
 *
 * One thread uses a solver at a time. It remembers diagrams, but no result depends on that. */
#ifndef TARO_SOLVE_HOST_SOLVER_H
#define TARO_SOLVE_HOST_SOLVER_H

#include "sim/solve/chance.h"
#include "sim/solve/rules.h"

/* For each component. */
typedef struct {
  int64_t diagram_steps;
  uint64_t propagations;
} solver_effort;

#define SOLVER_USUAL_EFFORT ((solver_effort){1 << 20, 50000000})

typedef struct constraint_solver constraint_solver;

constraint_solver *solver_create(solver_effort effort);
void solver_destroy(constraint_solver *s);

typedef enum { SOLVED, SOLVED_NONE, SOLVED_TOO_HARD, SOLVED_READ } solver_verdict;

/* If there is a solution, appends the limbs of each of the stb_ds array `outputs` to `limbs`. */
solver_verdict solver_solve(constraint_solver *s, term_store *t, const rule *rules,
                            const node_id *outputs, chance *c, uint32_t **limbs);

/* Appends the names of hard rules that have no solution together, but have one without any of
 * those names. Rules without a name always count. */
void solver_explain(constraint_solver *s, term_store *t, const rule *rules, const char ***names);

#endif
