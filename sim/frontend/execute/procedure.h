/* Time-zero code and final blocks, as statements that the host interprets. */
#ifndef TARO_FRONTEND_EXECUTE_PROCEDURE_H
#define TARO_FRONTEND_EXECUTE_PROCEDURE_H

#include "sim/frontend/execute/execution.h"

/* In the draft, a statement's target state is a placeholder, and it may assign only some of its
 * bits. */

/* Lowers one top-level statement, into set-up or, while lowering.in_final, into the final code. */
void procedure_add(lowering *l, ast *s);

/* Call it after the statements of one block. Returns whether they ended without a $finish, or
 * NO_NODE if they always do. */
node_id procedure_end(lowering *l);

/* If the statement only gives constants to variables that set-up has not used, records them as
 * their starting values. `declared` says that it is a declaration's initialiser. */
bool procedure_fold(lowering *l, ast *s, bool declared);

/* Gives a variable the value of its declaration, or if that is NULL its type's default. */
void procedure_set_declared(lowering *l, variable *v, ast *value);

/* Plusargs do not change, so set-up looks them up, wherever the call stands. */
typedef struct {
  variable *present, *value; /* `value` is NULL for $test$plusargs */
} plusarg_result;
const plusarg_result *procedure_look_up_plusarg(lowering *l, ast *call);

/* Appends a statement, to set-up or, while lowering.in_final, to the final code. */
void procedure_emit(lowering *l, const ast *at, statement s);

/* Appends a statement that finds out whether a file of this name can be made, and returns that. */
node_id procedure_can_open(lowering *l, const ast *at, node_id name);

/* Appends a statement that saves the value in a new variable, and returns that. */
variable *procedure_keep(lowering *l, const ast *at, node_id value);

#endif
