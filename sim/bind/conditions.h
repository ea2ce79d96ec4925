/* Pass and fail conditions.
 *
 * One on a signal is a bit of binding.stop, whose value each lane is given when it is loaded. One
 * on text is matched as lines are printed, and ends the lane at the next RECORD_MARK. */
#ifndef TARO_BIND_CONDITIONS_H
#define TARO_BIND_CONDITIONS_H

#include "sim/run/simulation.h"

bool conditions_bind(taro_sim *sim, taro_error *error);
void conditions_end(taro_sim *sim);

/* Takes the stop of a lane that has ended. Its limb i is stop[i * stride]. */
void conditions_take_stop(const test *t, const uint32_t *stop, size_t stride, transcript *lane);

/* Settles the verdict of a lane that will print no more, unless that stays TARO_LIMIT. */
void conditions_judge(const test *t, transcript *lane);

#endif
