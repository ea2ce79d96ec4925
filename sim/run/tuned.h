/* The forms that `bench --tune` found fastest, in the cache.
 *
 * One serves a design on one kind of device, for the lane counts nearest to one power of two. */
#ifndef TARO_RUN_TUNED_H
#define TARO_RUN_TUNED_H

#include "sim/backend/backend.h"
#include "taro/sim.h"

typedef struct {
  kernel_form form;    /* FORM_AUTO if none is known */
  uint32_t tile_lanes; /* as backend_request has it */
} tuned_form;

/* `backend_name` is "gpu" or "cpu". A damaged entry counts as missing. */
tuned_form tuned_recall(const taro_sim *sim, const char *backend_name, uint64_t lanes);
bool tuned_remember(const taro_sim *sim, const char *backend_name, uint64_t lanes, tuned_form best,
                    taro_error *error);

#endif
