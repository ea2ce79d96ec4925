/* The life of a batch's lanes, outside the back end: set-up, final blocks, and the result. */
#ifndef TARO_RUN_LANES_H
#define TARO_RUN_LANES_H

#include "sim/run/job.h"

/* Makes every place of the batch vacant. */
void lanes_vacate(batch *b);

/* Gives the vacant places to the job's next lanes. Returns how many there were. */
uint32_t lanes_take(batch *b);

/* Sets them up and loads them. `stimulus` is the first window's. */
bool lanes_load(batch *b, const uint32_t *stimulus, taro_task *task, taro_error *error);

typedef struct {
  uint64_t cycles;
  uint32_t signature[2];
  const uint32_t *outputs; /* the first row of them, in a window's buffer */
} lane_end;

/* Gives a lane its result. */
bool lanes_close(batch *b, uint32_t lane, const lane_end *end, taro_error *error);

/* Runs the final blocks of the open lanes that have ended by the latest report, closes them, and
 * makes their places vacant. */
bool lanes_finish(batch *b, taro_task *task, taro_error *error);

#endif
