/* A lane's time and clocks, in a step that is less than a cycle. */
#ifndef TARO_STEP_LANE_CLOCKS_H
#define TARO_STEP_LANE_CLOCKS_H

#include "sim/netlist/build.h"
#include "sim/step/lane_shell.h"
#include "sim/step/recorded.h"

/* The states that take a lane from one time step to the next. */
typedef struct {
  node_id time;
  node_id fresh;           /* whether this step takes new inputs */
  node_id *levels, *edges; /* of each clock: its level, and the tick of its next flip */
  node_id *were;           /* of each other clock: its level at the last point */
  node_id *held;           /* each input that changes from cycle to cycle; else NO_NODE */
  node_id before;          /* the main clock at the last point */
  recorded_points recorded;
} lane_clocks;

/* Gives a clock its next level and the tick of its next flip, if it `flips`. */
static inline void lane_clocks_flip(netlist *n, waveform w, node_id flips, node_id *level,
                                    node_id *edge) {
  node_id lasts =
      netlist_add_mux(n, *level, netlist_add_const(n, 64, w.low), netlist_add_const(n, 64, w.high));
  *edge = netlist_add_mux(n, flips, netlist_add_binary(n, OP_ADD, *edge, lasts), *edge);
  *level = netlist_add_binary(n, OP_XOR, *level, flips);
}

#endif
