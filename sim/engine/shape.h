/* Chooses a run's batches, windows and rings, and says afterwards what bounded it. */
#ifndef TARO_ENGINE_SHAPE_H
#define TARO_ENGINE_SHAPE_H

#include "sim/engine/engine.h"

/* What the user has fixed; 0 leaves it open. */
typedef struct {
  uint32_t batch, window, ring;
} shape_request;

/* Sets run->shape, once its clients have been added. Where the user's code must overlap a device,
 * it first runs a few of the lanes for a moment, to measure both. */
bool shape_choose(lane_run *run, shape_request request, taro_error *error);

/* A shape that holds all lanes at once: one batch for the device, or one for each worker. */
bool shape_choose_resident(lane_run *run, taro_error *error);

/* For a run that has ended, with the times of its summary. */
taro_phase shape_find_bound(const lane_run *run, const taro_summary *summary);

#endif
