/* Grows a lane's pool of pages between two of its steps.
 *
 * A batch's first pools lie side by side, and most lanes never need more. One that does moves to a
 * pool of twice the size, to which its first pool then points. The back end moves the pages of many
 * lanes at once. */
#ifndef TARO_BACKEND_PAGE_GROWTH_H
#define TARO_BACKEND_PAGE_GROWTH_H

#include "sim/backend/stripes.h"

/* The address, which may be a device's, of the pool that the lane now has. */
page_pool *page_growth_current(const lane_store *s, uint32_t lane);

/* If there is no room, the pool stays as it is and `shortage` says why, which is no error.
 * `written` is the index of the step's memory that needs the room. */
bool page_growth_double(lane_store *s, uint32_t lane, uint32_t written, page_shortage *shortage,
                        taro_error *error);

/* Restores a lane's grown pool from the host's copy of it. The lane must have only its first
 * pool. */
bool page_growth_install(lane_store *s, uint32_t lane, page_pool *copy, taro_error *error);

/* After a launch that has set kernel_window.any_cramped, and left this report: grows the pool of
 * each lane that has paused for it, or else abandons that lane. The launch can then continue. */
bool page_growth_serve(lane_store *s, const uint32_t *report, struct taro_task *task,
                       taro_error *error);

#endif
