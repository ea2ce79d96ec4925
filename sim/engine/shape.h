/* Chooses a job's batches, windows and rings, and says afterwards what bounded it. */
#ifndef TARO_ENGINE_SHAPE_H
#define TARO_ENGINE_SHAPE_H

#include "sim/engine/lane_run.h"

/* Sets j->shape. Where the host's work must overlap a device's, it first runs a few of the lanes
 * for a moment, to measure both. */
bool shape_choose(job *j, taro_error *error);

/* The shape of a steered job: one batch for the device, or one for each worker. */
bool shape_choose_steered(job *j, taro_error *error);

taro_phase shape_find_bound(const job *j);

#endif
