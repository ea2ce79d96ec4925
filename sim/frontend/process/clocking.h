/* The inputs of a clocking block that have a skew. Verilator has one process push each value of the
 * signal into a queue, and another pop the one that is old enough. */
#ifndef TARO_FRONTEND_PROCESS_CLOCKING_H
#define TARO_FRONTEND_PROCESS_CLOCKING_H

#include "sim/frontend/execute/execution.h"

void clocking_survey(lowering *l, const ast *a);

/* Whether the method is such a push or pop. */
bool clocking_is_sampling(lowering *l, const ast *call);
node_id clocking_sample(lowering *l, ast *call);

#endif
