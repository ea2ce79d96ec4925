/* The order in which variables are drawn (IEEE 1800 18.5.10). */
#ifndef TARO_SOLVE_ORDER_H
#define TARO_SOLVE_ORDER_H

#include "sim/solve/rules.h"

typedef struct {
  node_id earlier, later;
} precedence;

/* Each variable is solved as late as it can be, so its height is the length of the longest chain
 * of `solve before` that starts with it. A cycle is cut somewhere. */
void order_find_heights(term_store *t, const precedence *precedences);

/* A turn draws the value of a dist, or else some variables. Those are uniform over the values that
 * leave a solution, given what the earlier turns have drawn. */
typedef struct {
  const rule *dist;
  node_id *variables; /* sorted */
} order_turn;

/* For a component. Each of its variables is in one turn, even if a dist has already fixed it. */
order_turn *order_turns(term_store *t, const rule *rules);

#endif
