/* The asserting edge of --reset.
 *
 * A reset is asserted from before time-zero code runs, so by itself it has no edge, and a flop
 * whose clock stands still would never take it. An edge is a difference between a signal and the
 * state that tracks it. So a lane starts with those states as if the reset had just been asserted,
 * and the kernel does nothing more. */
#ifndef TARO_BIND_RESETS_H
#define TARO_BIND_RESETS_H

#include "sim/bind/bound.h"
#include "sim/interp/demand.h"

/* Sets those states in an image that set-up has filled. `inputs` has the limbs of each input, and
 * `read_inputs`, unless it is NULL, gets a flag for each one that the outcome depends on.
 * `values` is for demand_reuse. */
void resets_apply(const bound_design *bound, const drive *drives, const uint32_t *const *inputs,
                  image *im, bool *read_inputs, demand *values);

/* Flags the nodes that resets_apply evaluates. */
void resets_mark_read(const bound_design *bound, bool *is_read);

#endif
