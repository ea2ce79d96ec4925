/* Messages, put together as rules. */
#ifndef TARO_SOLVE_PROBLEM_H
#define TARO_SOLVE_PROBLEM_H

#include "sim/solve/order.h"
#include "sim/solve/parsed.h"

typedef struct {
  term_store terms;
  rule *rules; /* stb_ds */
  struct meaning {
    digest key; /* see parsed_name */
    node_id value;
  } * meanings; /* an stb_ds map, in the order in which the unknowns were first named */
  precedence *precedences;
  uint32_t last_dist; /* in `rules`, or NO_INDEX */
  node_id *values;    /* of the latest message */
} constraint_problem;

constraint_problem problem_create(void);
void problem_destroy(constraint_problem *p);

/* `arguments` has their limbs. If it is NULL, each argument becomes the netlist's next input. An
 * unknown that has no meaning yet becomes a variable. */
void problem_add(constraint_problem *p, const parsed_message *m, const uint32_t *arguments);

/* Comes after the last message, and before the rules are used. */
void problem_finish(constraint_problem *p);

#endif
