/* A lane's time and clocks, in a step that is scheduled by trigger. The functions read and set the
 * states' next values, so that one variant can take several time steps. */
#ifndef TARO_STEP_EVENTS_LANE_CLOCKS_H
#define TARO_STEP_EVENTS_LANE_CLOCKS_H

#include "sim/step/events/recorded.h"
#include "sim/step/lane_shell.h"

/* The states that take a lane from one time step to the next. */
typedef struct {
  node_id time;
  node_id fresh;          /* whether the time step has yet to take its new inputs */
  node_id *levels, *left; /* of each clock: its level, and the ticks until it flips */
  node_id *held;          /* each input that changes from cycle to cycle; else NO_NODE */
  node_id before;         /* the main clock at the end of the last time step */
  node_id at_main; /* the main clock has risen in this time step, and VARIANT_CYCLE is to come */
  recorded_points recorded;
  uint32_t width; /* of `left`: it holds any clock's period */
} lane_clocks;

lane_clocks lane_clocks_add(lane_shell *sh);

/* Gives the design the present time and inputs. Those that are held change where `takes` is set. */
void lane_clocks_drive(lane_shell *sh, const lane_clocks *lc, node_id takes);

/* Lets so many ticks pass for a clock, and flips it if that is all that it had left. */
void lane_clocks_pass(lane_shell *sh, const lane_clocks *lc, uint32_t clock, node_id ticks);

/* The fewest ticks that a clock from `first` on has left. There must be one. */
node_id lane_clocks_soonest(lane_shell *sh, const lane_clocks *lc, uint32_t first);

/* Ends a time step that has settled. Returns whether it also ends a cycle. */
node_id lane_clocks_end(lane_shell *sh, const lane_clocks *lc);

/* After that, moves on to the next time step. */
void lane_clocks_advance(lane_shell *sh, const lane_clocks *lc);

/* Whether the present time step, as it stands, ends a cycle. */
node_id lane_clocks_would_end_cycle(lane_shell *sh, const lane_clocks *lc);

#endif
