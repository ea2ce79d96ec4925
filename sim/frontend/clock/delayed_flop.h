/* Delayed flops: `always @(posedge clk) q <= #1 d`, where the delay ends before the next edge.
 *
 * The flop is updated at the edge, as if there were no delay, and a *shadow* takes its old value.
 * Until the delay ends, whatever reads q gets the shadow. The next edge comes later than that, so
 * what it triggers can read the flop itself: see shadows.h. A shadow is then left with only the
 * readers that might look in between, and a kernel leaves out the shadows that have none. */
#ifndef TARO_FRONTEND_CLOCK_DELAYED_FLOP_H
#define TARO_FRONTEND_CLOCK_DELAYED_FLOP_H

#include "sim/frontend/execute/assign.h"

/* Makes the write, if it can be one of a delayed flop. Otherwise it must be posted. */
bool delayed_flop_write(lowering *l, const place *p, node_id value, postponement until);

/* Call it before process_commit. If it returns false, the block must be executed again, and then
 * posts all its delayed writes. */
bool delayed_flop_commit(lowering *l, ast *process, node_id trigger);

/* Call it once the edge-triggered blocks are lowered. */
void delayed_flop_lower_all(lowering *l);

#endif
