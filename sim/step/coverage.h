/* The rows of a cover_plan, as states of a step. Without a plan these do nothing. */
#ifndef TARO_STEP_COVERAGE_H
#define TARO_STEP_COVERAGE_H

#include "sim/step/lane_shell.h"

/* Adds the states, which are reported from `row` on. */
void coverage_start(lane_shell *sh, uint32_t row);

/* Counts the cover points of a region that is being applied where `gate` is set. */
void coverage_apply(symbolic *y, region r, node_id gate);

/* Samples a time step that has settled, if `enable`. */
void coverage_sample(lane_shell *sh, node_id enable);

/* Call this between a cycle's two clock levels. A value that the rising edge cannot change is then
 * not sampled after that edge: the next cycle starts with the same value, and computes it
 * anyway. */
void coverage_defer(lane_shell *sh);

/* Samples what coverage_defer left out, if no such cycle follows. */
void coverage_catch_up(lane_shell *sh, node_id stops);

/* Their parts of shell_flush and shell_start_variant. */
void coverage_flush(lane_shell *sh);
void coverage_restart(lane_shell *sh);

#endif
