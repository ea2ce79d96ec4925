/* A taro_batch is a run of lanes that all stay loaded, and that stands still between the caller's
 * calls. They lie in the engine's batches in order: one on the device, or one for each worker. */
#ifndef TARO_BATCH_STEERED_H
#define TARO_BATCH_STEERED_H

#include "sim/backend/steer.h"
#include "sim/engine/batch.h"
#include "sim/engine/engine.h"
#include "sim/regress/overflow.h"
#include "sim/run/simulation.h"

struct taro_batch {
  taro_sim *sim;
  taro_results *results;
  results_source lanes;
  lane_run run;
  overflow_account overflow;
  bool spoiled; /* a failure has left the lanes midway */
};

#define each_batch(b, handle)                                                                      \
  for (batch * (b) = (handle)->run.batches;                                                        \
       (b) < (handle)->run.batches + (handle)->run.shape.batches; (b)++)

static inline const steer_ops *steering(const taro_batch *handle) {
  return handle->run.target->backend->steer;
}

/* The batch that holds a lane, and its place there. */
static inline batch *steered_find(const taro_batch *handle, uint64_t index, uint32_t *lane) {
  *lane = (uint32_t)(index % handle->run.shape.lanes);
  return &handle->run.batches[index / handle->run.shape.lanes];
}

/* A lane's word in a row of the latest report. */
static inline uint32_t *steered_report(const batch *b, uint32_t row, uint32_t lane) {
  return b->frames->window.report + (size_t)row * b->stride + lane;
}

/* Fails if the lanes are spoiled. */
bool steered_check(const taro_batch *handle, taro_error *error);

#endif
