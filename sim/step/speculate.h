/* Speculation: settles a time step under assumptions that mostly hold, and builds the logic
 * that checks them.
 *
 * In most points only the blocks that the clock's edge triggers run: no delay ends, no `wait` is
 * met and no loop runs. Assuming that bounds the delta cycles, and drops the logic of everything
 * else. */
#ifndef TARO_STEP_SPECULATE_H
#define TARO_STEP_SPECULATE_H

#include "sim/netlist/edges.h"
#include "sim/step/symbolic.h"

typedef struct {
  symbolic *design;
  node_id *denied;     /* an stb_ds array of the conditions that are assumed to be 0 */
  node_id *unprovoked; /* the design's enables, before the clock and the inputs change */
  signal_edge *edges;
  bool *spent; /* for each edge: whether it could come in an earlier delta cycle */
} speculation;

speculation speculate_start(symbolic *design);

/* Returns one bit: whether every assumption holds. */
node_id speculate_end(speculation *s);

void speculate_suppose(speculation *s, node_id condition);

/* Assumes what holds after any time step: each edge's tracker equals its signal, and each state
 * that is always updated to a constant has that value. */
void speculate_rest(speculation *s);

/* Call once the time is set, and before the clock and the inputs change. `elsewhere` is NULL, or
 * says for each edge whether it is expected in another point of the cycle. */
void speculate_before(speculation *s, const bool *elsewhere);

/* Call after the clock and the inputs have changed. */
void speculate_settle(speculation *s);

#endif
