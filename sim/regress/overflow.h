/* Lanes that the back end has abandoned, since their pools of pages could not grow.
 *
 * If a thousand lanes each need a hundredth of the limit, most are crowded out. Those run again
 * from time zero, fewer at a time. A lane that does not fit alone, or that cannot run again, is
 * lost: it gets no verdict, which would depend on the machine, and the run is incomplete. */
#ifndef TARO_REGRESS_OVERFLOW_H
#define TARO_REGRESS_OVERFLOW_H

#include "sim/regress/results.h"

/* A zeroed one is empty. Lanes are indexes among the results. */
typedef struct {
  pthread_mutex_t lock; /* batches hold it for the next four */
  uint64_t *crowded;    /* an stb_ds array */
  uint64_t lost;
  lane_order first_lost;
  page_shortage shortage; /* of that first */

  uint64_t *rerun;      /* an stb_ds array of the lanes that run again, in order */
  uint64_t lost_before; /* `lost` when that rerun began */
} overflow_account;

/* Adds the sink that fills the account, after the run's clients. Without `may_rerun`, every
 * abandoned lane is lost. */
void overflow_attach(overflow_account *account, bool may_rerun, lane_run *run);

/* After a run, and `sound` if it had no error and was not cut. Returns whether the lanes of `rerun`
 * are to run again, and then thins the shape. Call it until it returns false, which frees the
 * lists. */
bool overflow_plan_rerun(overflow_account *account, bool sound, run_shape *shape);

/* Fails, with status 3, if a lane is lost. */
bool overflow_check(const overflow_account *account, taro_error *error);

#endif
