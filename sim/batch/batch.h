/* A taro_batch is a job whose lanes all stay loaded. The job's own batches are its parts: one on
 * the device, or one for each worker. Lanes lie in them in order. */
#ifndef TARO_BATCH_BATCH_H
#define TARO_BATCH_BATCH_H

#include "sim/backend/steer.h"
#include "sim/engine/lane_run.h"

struct taro_batch {
  job job;
  taro_run run;
  uint32_t report_rows;
  bool spoiled; /* a failure has left the lanes midway */
  /* What each part's task does when the graph next runs. It fails the task if it returns false. */
  bool (*work)(batch *part, const void *argument, taro_task *task);
  const void *argument;
};

#define each_part(part, handle)                                                                    \
  for (typeof(*(handle)->job.batches) *(part) = (handle)->job.batches;                             \
       (part) < (handle)->job.batches + (handle)->job.shape.batches; (part)++)

static inline const steer_ops *steering(const taro_batch *handle) {
  return handle->job.target->backend->steer;
}

/* The part that holds a lane, and its place there. */
static inline batch *part_of(const taro_batch *handle, uint64_t index, uint32_t *lane) {
  *lane = (uint32_t)(index % handle->job.shape.lanes);
  return &handle->job.batches[index / handle->job.shape.lanes];
}

/* A lane's word in a row of the latest report. */
static inline uint32_t *part_report(const batch *part, uint32_t row, uint32_t lane) {
  return part->frames->window.report + (size_t)row * part->job->shape.lanes + lane;
}

static inline uint64_t part_cycles(const batch *part, uint32_t lane) {
  return (uint64_t)*part_report(part, REPORT_CYCLES + 1, lane) << 32 |
         *part_report(part, REPORT_CYCLES, lane);
}

/* Fails if the batch is spoiled. */
bool parts_check(const taro_batch *handle, taro_error *error);

/* Does the work on all parts at once. A failure spoils the batch. */
bool parts_work(taro_batch *handle,
                bool (*work)(batch *part, const void *argument, taro_task *task),
                const void *argument, taro_error *error);

#endif
