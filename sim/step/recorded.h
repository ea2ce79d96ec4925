/* The part of a step that follows a recording: see binding.recorded. */
#ifndef TARO_STEP_RECORDED_H
#define TARO_STEP_RECORDED_H

#include "sim/step/harness.h"

/* States, and then what the step makes of them. */
typedef struct {
  node_id takes; /* whether the present point is a recorded one */
  node_id due;   /* the tick of the recorded point that is present or next */
  node_id next;  /* of the first that lies after the present point */
} recorded_points;

recorded_points recorded_start(harness *h);

/* The tick of the next point, given the first of the design's own. */
node_id recorded_advance(harness *h, const recorded_points *r, node_id quiet, node_id own);

/* Checks the outputs, and returns whether the lane stops with this point, if it is `quiet`. */
node_id recorded_end_point(harness *h, const recorded_points *r, node_id quiet);

#endif
