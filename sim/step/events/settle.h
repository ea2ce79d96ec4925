/* Takes a path through the delta cycles of one time step. */
#ifndef TARO_STEP_EVENTS_SETTLE_H
#define TARO_STEP_EVENTS_SETTLE_H

#include "sim/step/events/path.h"

/* How often each region may be applied. REGION_SETTLE may follow each of the others again. */
typedef struct {
  uint32_t rounds[REGION_COUNT];
  region end; /* it stops once the regions before this one are not due */
} settle_budget;

/* No region before `first` may be due. Lanes that need more than the budget, or a domain that the
 * variant lacks, leave the path. */
void settle_path(path *p, region first, settle_budget budget);

/* Notes that the region is not due. */
void settle_note_quiet(path *p, region r);

/* Sends the lanes on the path to VARIANT_CYCLE, where it can take them. Only REGION_NBA may be due.
 */
void settle_arrive(path *p);

/* Starts VARIANT_CYCLE with what settle_arrive has made sure of. */
void settle_assume_arrival(path *p);

#endif
