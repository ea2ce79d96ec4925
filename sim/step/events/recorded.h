/* The part of a step that follows a recording: see binding.recorded. */
#ifndef TARO_STEP_EVENTS_RECORDED_H
#define TARO_STEP_EVENTS_RECORDED_H

#include "sim/step/lane_shell.h"

/* `takes` and `due` are states, and `next` is logic on them. */
typedef struct {
  node_id takes; /* whether the present point is a recorded one */
  node_id due;   /* the tick of the recorded point that is present or next */
  node_id next;  /* the tick of the first recorded point after the present one */
} recorded_points;

recorded_points recorded_start(lane_shell *sh);

/* Moves on to the point at that tick, which is at most `next`. */
void recorded_advance(lane_shell *sh, const recorded_points *r, node_id tick);

/* Checks the outputs, and returns whether the lane stops with this point. */
node_id recorded_end_point(lane_shell *sh, const recorded_points *r);

#endif
