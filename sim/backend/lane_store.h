/* The steer_ops of the CPU and the GPU. Between windows either form keeps all of a lane in its
 * private rows and its pool of pages, so a back end only has to move bytes. */
#ifndef TARO_BACKEND_LANE_STORE_H
#define TARO_BACKEND_LANE_STORE_H

#include "sim/backend/steer.h"
#include "sim/backend/stripes.h"

extern const steer_ops lane_store_ops;
/* For backend_ops.shortage. */
const page_shortage *lane_store_shortage(const backend_batch *batch, uint32_t lane);

#endif
