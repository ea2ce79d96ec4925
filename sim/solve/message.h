/* Clauses on their way to the host: the constant text of a call, and the state as its arguments. */
#ifndef TARO_SOLVE_MESSAGE_H
#define TARO_SOLVE_MESSAGE_H

#include "sim/solve/clauses.h"

/* What the host does once it has added a message's clauses to the lane's problem. */
typedef enum {
  ORDER_NONE,
  /* Solves. The reply's first target is 1 if there is a solution. If there is none, the lane's text
   * gets a warning with the clauses that conflict. */
  ORDER_SOLVE,
  ORDER_EXPLAIN, /* only that warning, for a problem that is known to have no solution */
  /* Keeps the listed unknowns, which are sizes of arrays, at their values in the last solution. The
   * clauses from here on are those of the elements. If an ORDER_SOLVE then finds no solution, the
   * host drops those clauses, rules out these sizes and solves what is left. Its reply is 2 if that
   * has given other sizes to try.
   *
   * Several before one ORDER_SOLVE act as one. One after that is for the next dimension. A reply of
   * 2 drops all that came after the first, so the caller starts again at the outermost sizes. Those
   * stay as they were for as long as inner ones can change. */
  ORDER_KEEP,
} message_order;

typedef struct {
  const clause_list *list;
  bool begins;  /* the host first forgets the lane's earlier problem */
  node_id seed; /* 64 bits, with `begins`: a solution depends only on these and on the problem */
  message_order order;
  /* Indexes of unknowns, in an stb_ds array. Unless they are to be kept, their values in the last
   * solution are the reply's targets, after the first. */
  const uint32_t *listed;
} message;

/* Returns the text, and appends the arguments to an stb_ds array. A message that only has
 * ORDER_NONE, ORDER_KEEP or ORDER_EXPLAIN, and asks for no value, needs no reply, and may be a
 * CALL_CONSTRAIN. Any other is a CALL_SOLVE, whose first target without ORDER_SOLVE says whether
 * the last one found a solution. An unknown that has not been declared or defined is a variable. */
const char *message_write(arena *a, netlist *logic, const message *m, node_id **arguments);

#endif
