/* Steering for the compiled back ends. Between windows either form keeps all of a lane in its
 * private rows and its pool of pages, so a back end only has to move bytes. */
#ifndef TARO_BACKEND_LANE_STORE_H
#define TARO_BACKEND_LANE_STORE_H

#include "sim/backend/steer.h"
#include "sim/backend/stripes.h"

extern const steer_ops lane_store_ops;

#endif
