/* The *glide*: from the end of a time step to the NBAs of the main clock's next rise, in one piece.
 *
 * Most time steps are clock edges at which little happens. In a glide their order is fixed, so each
 * folds down to what its own edge touches, and the lane needs no step of its own for it. A lane in
 * which a delay ends first, or a large domain acts, takes those time steps one by one instead. */
#ifndef TARO_STEP_EVENTS_GLIDE_H
#define TARO_STEP_EVENTS_GLIDE_H

#include "sim/step/events/path.h"

/* Whether the variant can have one. */
bool glide_suits(const path *p);

/* The time step has ended, and the move to the next has been committed and then taken back. Lanes
 * do not glide where `waits` is set. */
void glide_to_main(path *p, node_id waits);

#endif
