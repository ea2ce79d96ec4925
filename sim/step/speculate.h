/* Settles a point of time as it usually goes, and says when it went so.
 *
 * Most points do only what the clock's edge provokes: no delay ends, no `wait` is met and no loop
 * runs. Supposing that bounds the rounds, and drops the logic of everything else. */
#ifndef TARO_STEP_SPECULATE_H
#define TARO_STEP_SPECULATE_H

#include "sim/step/symbolic.h"

typedef struct {
  symbolic *design;
  node_id holds;       /* whether everything supposed so far is true */
  node_id *unprovoked; /* the values that the design's enables have if nothing moves */
} speculation;

void speculate_suppose(speculation *s, node_id condition);

/* Supposes that each state that is always updated to a constant has it, as after any point. */
void speculate_rest(speculation *s);

/* Call with the point's time, and before the clock and the inputs move. */
void speculate_before(speculation *s);

/* Call after they have. */
void speculate_settle(speculation *s);

#endif
