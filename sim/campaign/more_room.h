/* Trials that outgrow a room which their references fit. They run again, from time zero, in a
 * simulation with more. */
#ifndef TARO_CAMPAIGN_MORE_ROOM_H
#define TARO_CAMPAIGN_MORE_ROOM_H

#include "sim/campaign/campaign.h"

/* Gives the campaign a new `sim` with more of the rooms in `outgrown`, which it empties, and makes
 * the open trials fit that. It fails if the design cannot be imported again. */
bool more_room_for_trials(campaign *c, taro_error *error);

void more_room_free(campaign *c);

#endif
