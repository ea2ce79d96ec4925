/* The rows of a cover_plan, as states of a step. Without a plan these do nothing. */
#ifndef TARO_STEP_COVERAGE_H
#define TARO_STEP_COVERAGE_H

#include "sim/step/lane_shell.h"

/* Adds the states, which are reported from `row` on, and keeps the tables for the host. */
void coverage_start(lane_shell *sh, uint32_t row);

/* Counts the cover points of a region that is being applied where `gate` is set. */
void coverage_apply(symbolic *y, region r, node_id gate);

/* Samples a time step that has settled, if `enable`. */
void coverage_sample(lane_shell *sh, node_id enable);

/* A step of a whole cycle samples in three parts, each of which needs a plan. Most values are
 * *steady*: the clock's fall does not change them. Those are not sampled after the rise, since the
 * next cycle starts with the same values, and computes them anyway. `varying` flags the others,
 * among the design's nodes. A word of registers is compared with what those held, so a cycle keeps
 * no last sample of it. coverage_catch_up makes up for both, in VARIANT_SAMPLE. */
node_id *coverage_sample_low(lane_shell *sh);
void coverage_sample_high(lane_shell *sh, const bool *varying, const node_id *when_low);
void coverage_catch_up(lane_shell *sh, const bool *varying, node_id has_risen);

/* Flags the design's states that coverage_catch_up reads even if the clock has not risen. */
void coverage_find_registers(const lane_shell *sh, bool *states);

/* Their parts of shell_flush and shell_start_variant. */
void coverage_flush(lane_shell *sh);
void coverage_restart(lane_shell *sh);

#endif
