/* Settles a point of time as it usually goes, and says when it went so.
 *
 * Most points do only what the clock's edge provokes: no delay ends, no `wait` is met and no loop
 * runs. Supposing that bounds the rounds, and drops the logic of everything else. */
#ifndef TARO_STEP_SPECULATE_H
#define TARO_STEP_SPECULATE_H

#include "sim/netlist/edges.h"
#include "sim/step/symbolic.h"

typedef struct {
  symbolic *design;
  node_id *denied;     /* an stb_ds array of what is supposed to be clear */
  node_id *unprovoked; /* the values that the design's enables have if nothing moves */
  signal_edge *edges;
  bool *spent; /* for each edge: whether it has had its round */
} speculation;

speculation speculate_start(symbolic *design);

/* Returns whether everything that was supposed is true. */
node_id speculate_end(speculation *s);

void speculate_suppose(speculation *s, node_id condition);

/* Supposes that each state that tracks a signal, or is always updated to a constant, has that
 * value, as after any point. */
void speculate_rest(speculation *s);

/* Call with the point's time, and before the clock and the inputs move. `elsewhere` is NULL, or
 * says for each edge whether it has its round in another point of the cycle. */
void speculate_before(speculation *s, const bool *elsewhere);

/* Call after they have. */
void speculate_settle(speculation *s);

#endif
