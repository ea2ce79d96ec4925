/* Which lanes a run has: the seeds of each test, or those that a file lists, and of those, one
 * shard. */
#ifndef TARO_REGRESS_SELECTION_H
#define TARO_REGRESS_SELECTION_H

#include "sim/regress/results.h"

taro_results *selection_plan(taro_sim *sim, const taro_run *run, taro_error *error);

/* Identifies the whole run, whatever its shard: the design, the lanes, and all that they are given.
 * It leaves out only what a report lists as its files. The simulation must be prepared. */
const char *selection_hash(arena *a, const taro_sim *sim, const taro_results *results,
                           const char *design_hash);

#endif
