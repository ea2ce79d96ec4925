/* Lanes that the back end has abandoned, since their pools of pages could not grow.
 *
 * If a thousand lanes each need a hundredth of the limit, most are crowded out. Those run again
 * from time zero, fewer at a time. A lane that does not fit alone, or that cannot run again, is
 * lost: it gets no verdict, which would depend on the machine, and the run is incomplete. */
#ifndef TARO_REGRESS_OVERFLOW_H
#define TARO_REGRESS_OVERFLOW_H

#include "sim/engine/lane_run.h"

/* Notes the lane in b->overflow, and takes back what it has appended to files. */
bool overflow_take(batch *b, uint32_t lane, const page_shortage *shortage, taro_error *error);

/* Moves a batch's account to its job's, while no task of the batch runs. */
void overflow_collect(batch *b);

/* After job_end. Returns whether lanes are to run again, and then has the job ready to start with
 * just those. Call it until it returns false, or `sound` is, which frees the lists. */
bool overflow_plan_rerun(job *j, bool sound);

/* Fails, with status 3, if the job has lost a lane. */
bool overflow_check(const job *j, taro_error *error);

#endif
