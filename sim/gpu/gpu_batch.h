/* A batch of lanes on the GPU. It has a stream of its own, which is idle between calls. */
#ifndef TARO_GPU_GPU_BATCH_H
#define TARO_GPU_GPU_BATCH_H

#include "sim/backend/lane_store.h"
#include "sim/gpu/gpu_backend.h"

enum { BEFORE_UPLOAD, BEFORE_KERNEL, BEFORE_DOWNLOAD, AFTER_DOWNLOAD, EVENT_COUNT };
enum {
  TILES,
  SHARED,
  STIMULUS,
  REPLIES,
  TRACE,
  REPORT,
  RECORDS,
  BASE_ROWS,
  STAGE_ITEMS,
  STAGED_WORDS,
  CRAMPED,
  LAUNCH,
  TALLY,
  CELLS,
  POOLS,
  REGIONS
};

struct backend_batch {
  lane_store store; /* first, for lane_store_ops */
  gpu_backend *owner;
  batch_shape shape;
  cu_stream stream;
  cu_event events[EVENT_COUNT];
  cu_pointer regions[REGIONS]; /* of one allocation, which starts with the tiles */
  /* These point into one pinned allocation, which begins with the store's stage. */
  kernel_launch *launch;
  uint32_t *any_cramped; /* a kernel writes it in place */
  window_times timed;    /* of the latest window that has been timed */
  uint32_t untimed;      /* windows since */
};

static inline size_t row_bytes(const backend_batch *batch, size_t rows) {
  return rows * batch->shape.lanes * sizeof(uint32_t);
}

static inline uint32_t tiles_of(const backend_batch *batch) {
  return (batch->shape.lanes - 1) / batch->owner->block_lanes + 1;
}

static inline void *as_pointer(cu_pointer address) {
  return (void *)(uintptr_t)address; // NOLINT(performance-no-int-to-ptr)
}

static inline cu_result upload(const backend_batch *batch, int to, const void *from, size_t bytes) {
  const cu_driver *cu = &batch->owner->driver;
  return bytes ? cu->cuMemcpyHtoDAsync(batch->regions[to], from, bytes, batch->stream) : CU_SUCCESS;
}

/* Awaits the stream even after a failure, since what was queued before it uses the buffers. */
cu_result gpu_finish(const backend_batch *batch, cu_result queued, taro_task *task);

kernel_window gpu_window_of(const backend_batch *batch);

#endif
