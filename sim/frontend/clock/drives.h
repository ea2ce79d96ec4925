/* The outputs of clocking blocks. Verilator drives a signal only if its clockvar differs from the
 * value that was driven last, and with a skew it looks only once after each edge. So it loses a
 * drive that repeats that value after some other assignment, and one that comes late in the time
 * step. Here each drive marks its clockvar and wakes the block that makes it. */
#ifndef TARO_FRONTEND_CLOCK_DRIVES_H
#define TARO_FRONTEND_CLOCK_DRIVES_H

#include "sim/frontend/draft/lowering.h"

/* Rewrites the processes, which are an stb_ds array, once they have no virtual interfaces. */
void drives_mend(lowering *l, tree *t, ast **processes);

#endif
