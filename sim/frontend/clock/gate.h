/* Clock gates: `gated = clk & open`, where `open` changes only while `clk` is low. */
#ifndef TARO_FRONTEND_CLOCK_GATE_H
#define TARO_FRONTEND_CLOCK_GATE_H

#include "sim/frontend/execute/execution.h"

/* The clock before all the gates that a bit from edge_signal has passed, or else that bit. Each
 * edge of a gated clock is then one of the result's, unless the gate's enable comes too late. */
node_id clock_gate_source(lowering *l, node_id signal);

/* The one process that assigns that bit at run time, or NULL. */
const ast *clock_writer(lowering *l, node_id signal);

#endif
