/* The life of a batch's lanes, outside the back end: set-up, final blocks, and the result. */
#ifndef TARO_ENGINE_LANES_H
#define TARO_ENGINE_LANES_H

#include "sim/engine/lane_run.h"

/* Makes every place of the batch vacant. */
void lanes_vacate(batch *b);

/* Gives the vacant places to the job's next lanes. Returns how many there were. */
uint32_t lanes_take(batch *b);

/* Sets them up and loads them. `stimulus` is the first window's. */
bool lanes_load(batch *b, const uint32_t *stimulus, taro_task *task, taro_error *error);

typedef struct {
  uint64_t cycles;
  uint32_t signature[2];
  const uint32_t *outputs; /* limb i is outputs[i * stride] */
  size_t stride;
} lane_end;

/* Takes the conditions on signals, for a lane that has ended by the latest report. */
void lanes_take_stop(batch *b, uint32_t lane);

/* Whether a lane that is still open had not ended by the latest report. */
bool lanes_any_running(const batch *b);

/* Gives a lane its result, with the coverage of the latest report, and makes its place vacant. */
bool lanes_close(batch *b, uint32_t lane, const lane_end *end, taro_error *error);

/* Runs the final blocks of the open lanes that have ended by the latest report, and closes them. */
bool lanes_finish(batch *b, taro_task *task, taro_error *error);

#endif
