/* Recursive methods. The body is inlined once, as a RECURSIVE block. A RECURSE inside it jumps to
 * the block's start, and the block's end jumps back to the RECURSE whose number `condp` gives,
 * unless that is 0. The statements around a RECURSE save and restore the locals. */
#ifndef TARO_FRONTEND_EXECUTE_RECURSION_H
#define TARO_FRONTEND_EXECUTE_RECURSION_H

#include "sim/frontend/execute/execution.h"

/* The RECURSEs of a block, in an stb_ds array for the caller to free. Each has its number in
 * `variable_id`. */
ast **recursion_list_calls(lowering *l, const ast *block);

/* Either node. Each jump takes a delta cycle. */
void execute_recursion(lowering *l, ast *s);

#endif
