/* What a back end offers a host that steers lanes between windows. These calls block the thread.
 *
 * `lanes` always counts from a batch's first, and all of those must have been loaded. */
#ifndef TARO_BACKEND_STEER_H
#define TARO_BACKEND_STEER_H

#include "sim/backend/backend.h"

typedef struct saved_lanes saved_lanes;

/* ACCESS_TRY changes no value. It makes room for that write in the pools of pages, or fails. */
typedef enum { ACCESS_READ, ACCESS_TRY, ACCESS_WRITE } access_kind;

/* Of one of binding.exposed_states, which has one word, or of binding.exposed_memories. */
typedef struct {
  access_kind kind;
  bool is_memory;
  uint32_t index;
  uint32_t limbs; /* of a word */
  uint64_t address, words;
  uint32_t lanes;
  uint32_t *values; /* see steer_word; they have zeros above the width */
  size_t stride;    /* from one lane's to the next's; a write may have 0 */
} lane_access;

static inline uint32_t *steer_word(const lane_access *a, size_t lane, uint64_t word) {
  return a->values + lane * a->stride + word * a->limbs;
}

typedef struct steer_ops {
  bool (*access)(backend_batch *batch, const lane_access *a, taro_error *error);

  /* For lane_start.copy. */
  lane_copy *(*copy)(backend_batch *batch, uint32_t lane, taro_error *error);
  void (*copy_destroy)(lane_copy *copy);

  /* What is saved serves only that batch, which must outlive it. */
  saved_lanes *(*save)(backend_batch *batch, uint32_t lanes, taro_error *error);
  bool (*restore)(backend_batch *batch, uint32_t lanes, const saved_lanes *saved,
                  taro_error *error);
  void (*saved_destroy)(saved_lanes *saved);
} steer_ops;

#endif
