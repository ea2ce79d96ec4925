/* How the CPU and the GPU load, read and steer lanes. Between windows either form keeps all of a
 * lane in its private rows and its pool of pages, so a back end only has to move bytes. */
#ifndef TARO_BACKEND_LANE_STORE_H
#define TARO_BACKEND_LANE_STORE_H

#include "sim/backend/steer.h"
#include "sim/backend/stripes.h"

extern const steer_ops lane_store_ops;

/* For backend_ops. */
bool lane_store_load(backend_batch *batch, const lane_start *starts, uint32_t count,
                     struct taro_task *task, taro_error *error);
bool lane_store_read(backend_batch *batch, lane_reading *readings, uint32_t count,
                     struct taro_task *task, taro_error *error);
bool lane_store_digest(backend_batch *batch, const uint32_t *lanes, uint32_t count,
                       uint64_t *digests, struct taro_task *task, taro_error *error);
const page_shortage *lane_store_shortage(const backend_batch *batch, uint32_t lane);

/* Frees what the store has made for itself. */
void lane_store_end(lane_store *s);

#endif
