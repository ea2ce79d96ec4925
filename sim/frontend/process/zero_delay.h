/* After `@(posedge clk) #0`, the blocks that the edge woke have run, but their `<=` have not
 * landed. An edge-triggered block is lowered as one step that does both. So one that could tell the
 * difference must be a thread, which runs first and leaves its `<=` for later. */
#ifndef TARO_FRONTEND_PROCESS_ZERO_DELAY_H
#define TARO_FRONTEND_PROCESS_ZERO_DELAY_H

#include "sim/frontend/process/classify.h"

/* Moves those blocks from PROCESS_TRIGGERED to PROCESS_THREAD. */
void classify_zero_delays(lowering *l, ast **by_kind[PROCESS_KINDS]);

#endif
