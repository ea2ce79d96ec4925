/* The rows of a cover_plan, as states of a step. Without a plan these do nothing. */
#ifndef TARO_STEP_COVERAGE_H
#define TARO_STEP_COVERAGE_H

#include "sim/step/harness.h"

/* Adds the states, which are reported from `row` on. */
void coverage_start(harness *h, uint32_t row);

/* Takes the marks of a region that is being applied where `gate` is set. */
void coverage_apply(symbolic *y, region r, node_id gate);

/* Samples a point of time that has settled, if `enable`. */
void coverage_sample(harness *h, node_id enable);

/* Call this after the first of a cycle's two points. What that point cannot change is left out of
 * the second's sample, since the next cycle starts with the same values, and has to compute them.
 */
void coverage_defer(harness *h);

/* Samples what was left out where no such cycle follows, and gives the states their next values. */
void coverage_end_path(harness *h, node_id stops);

#endif
