/* A large array that is only ever shifted, filled with one constant, or written at its entry:
 *
 *   if (rst) for (i = 0; i < N; i++) m[i] <= 0;
 *   else begin m[0] <= a; for (i = 1; i < N; i++) m[i] <= m[i - 1]; end
 *
 * Its words stay where they are, as a ring, so neither loop takes a time that depends on N. */
#ifndef TARO_FRONTEND_PROCESS_DELAY_LINE_H
#define TARO_FRONTEND_PROCESS_DELAY_LINE_H

#include "sim/frontend/execute/execution.h"

/* Replaces such statements of an edge-triggered block by SHIFTLINE and FILLLINE. Call it before
 * anything but set-up is lowered. */
void delay_line_find_all(lowering *l, ast *process);

void delay_line_execute(lowering *l, const ast *s);

/* As netlist_add_read, for an address of the array. */
node_id delay_line_read(lowering *l, const variable *v, node_id address);

/* A value that changes whenever the words move. */
node_id delay_line_state(lowering *l, const variable *v);

#endif
