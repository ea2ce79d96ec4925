/* Takes a path through the delta cycles of one time step. */
#ifndef TARO_STEP_EVENTS_SETTLE_H
#define TARO_STEP_EVENTS_SETTLE_H

#include "sim/step/events/path.h"

/* Takes the regions from `first` until those before `end` are not due. No region before `first` may
 * be due. Lanes that need too many delta cycles, or a domain that the variant lacks, leave the
 * path. */
void settle_path(path *p, region first, region end);

/* Notes that the region is not due. */
void settle_note_quiet(path *p, region r);

/* Sends the lanes on the path to VARIANT_CYCLE, where it can take them. Only REGION_NBA may be due.
 */
void settle_arrive(path *p);

/* Starts VARIANT_CYCLE with what settle_arrive has made sure of. */
void settle_assume_arrival(path *p);

/* The regions before `r` are quiet. Sends the lanes in which a large domain of it is triggered to
 * the variant that has that. */
void settle_hand_over(path *p, region r);

#endif
