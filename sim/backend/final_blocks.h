/* Runs netlist.final for many lanes of a batch, and fetches only the words that it reads.
 *
 * Each lane runs until it needs a word that the host does not have. One transfer then brings what
 * all of them need, and they go on. A loop over a memory gets longer and longer stretches. */
#ifndef TARO_BACKEND_FINAL_BLOCKS_H
#define TARO_BACKEND_FINAL_BLOCKS_H

#include "sim/backend/backend.h"
#include "sim/interp/procedure.h"

/* The caller sets the lane, and an overlay as the procedure's image. The rest starts at zero. */
typedef struct {
  uint32_t lane;
  procedure procedure;
  uint64_t tick;
  size_t fetched; /* about how many bytes the overlay has come to hold */
} final_run;

/* Fetches the lanes' states and ticks. The caller then gives each procedure a host. */
bool final_blocks_begin(const backend *b, backend_batch *batch, final_run *runs, uint32_t count,
                        struct taro_task *task, taro_error *error);

/* Returns how many runs, from the first, have ended well. If that is not all, it sets the error. */
uint32_t final_blocks_run(const backend *b, backend_batch *batch, machine *m, final_run *runs,
                          uint32_t count, struct taro_task *task, taro_error *error);

#endif
