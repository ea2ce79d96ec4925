/* Variables that may hold z, and pass it on to a net. rewrite/drivers.c has given each a second
 * variable, of the bits that float, and has turned the z into x. Assignments here keep the two in
 * step. A value's floating bits are those that differ between taking x as 0 and as 1. */
#ifndef TARO_FRONTEND_EXECUTE_FLOATING_H
#define TARO_FRONTEND_EXECUTE_FLOATING_H

#include "sim/frontend/execute/execution.h"

/* Sets variable.floats, also for the arguments and temporaries through which a z gets to such a
 * variable. `processes` is an stb_ds array. */
void floating_allocate(lowering *l, ast **processes);

typedef struct {
  node_id value;
  node_id floats; /* NO_NODE for none */
} driven_value;

/* The value of `source` as an assignment to `target` would store it. */
driven_value evaluate_driven(lowering *l, const ast *target, ast *source);

#endif
