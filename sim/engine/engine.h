/* Carries out a run of lanes, as a graph with a coroutine for each frame. */
#ifndef TARO_ENGINE_ENGINE_H
#define TARO_ENGINE_ENGINE_H

#include "sim/engine/lane_run.h"

/* Allocates the batches and starts them. Batch i begins with the lanes from position i *
 * shape.lanes on. With a ring of 1 this may be called again after engine_wait, and the lanes that
 * are open then go on. */
bool engine_start(lane_run *run, taro_error *error);

/* Gives the first failure of any batch as the error. */
bool engine_wait(lane_run *run, taro_error *error);

/* Does the same work on every batch at once, while the run stands still. */
bool engine_each_batch(lane_run *run, bool (*work)(frame *f, const void *argument),
                       const void *argument, taro_error *error);

/* Stops the run if it is under way, and frees it. It need not have been started. */
void engine_end(lane_run *run);

#endif
