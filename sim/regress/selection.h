/* Which lanes a run has: the seeds of each test, or those that a file lists, and of those, one
 * shard. */
#ifndef TARO_REGRESS_SELECTION_H
#define TARO_REGRESS_SELECTION_H

#include "sim/regress/regression.h"

/* Gives the regression its results, in which no lane has ended. */
bool selection_plan(regression *r, taro_error *error);

/* Identifies the whole run, whatever its shard: the design, the lanes, and all that they are given.
 * It leaves out only what a report lists as its files. Set-up must have run. */
const char *selection_hash(arena *a, const regression *r, const char *design_hash,
                           const char *code_hash);

#endif
