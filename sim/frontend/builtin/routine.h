/* Routines: built-in operations that take any number of rounds, such as copying a queue. A thread
 * or a procedure runs one ahead of the statement in which it stands, as a loop. */
#ifndef TARO_FRONTEND_BUILTIN_ROUTINE_H
#define TARO_FRONTEND_BUILTIN_ROUTINE_H

#include "sim/frontend/execute/execution.h"

/* Gives the node FLAG_ITERATES if it is a routine. `at_run_time`: in an edge-triggered process or
 * one that waits. */
void routine_survey(lowering *l, ast *a, bool at_run_time);

static inline bool is_routine(const ast *a) {
  return a->kind != AST_LOOP && ast_has(a, FLAG_ITERATES);
}

/* Evaluates the operands. */
void routine_begin(lowering *l, ast *a);

/* One round. Returns whether it was the last. */
node_id routine_step(lowering *l, ast *a);

/* Where a node that runs ahead of its statement leaves its value. From now on it counts as run. */
variable *variable_ahead(lowering *l, ast *a);

/* Evaluates an expression now, so that its statement need not. */
node_id evaluate_ahead(lowering *l, ast *a);

/* The value of what has run ahead. If a routine has not, the process is lowered again. */
node_id value_left_by(lowering *l, ast *a);

/* Each routine is one function, which is called to begin and for a round. Both times it asks for
 * the same operands and variables in the same order. For a round it returns what routine_step does.
 */
typedef struct {
  const ast *node;
  bool begins;
  uint32_t variables; /* asked for so far */
  node_id round;      /* 32 bits, from 0 */
  variable *result;
} routine;

/* It is given `start`, which is looked at only then, when the routine begins. */
variable *routine_variable(lowering *l, routine *r, uint32_t width, node_id start);

/* The value that `a` had when the routine began. */
node_id routine_operand(lowering *l, routine *r, ast *a, uint32_t width);

/* Whether a comes before b, in the rising or falling order of their type. */
node_id value_precedes(lowering *l, const type *t, node_id a, node_id b, bool falls);

/* assign.c, keyed.c, queue_routines.c and memory_file.c */
node_id routine_assign_array(lowering *l, routine *r, ast *s);
node_id routine_walk_keys(lowering *l, routine *r, ast *a);
node_id routine_rebuild(lowering *l, routine *r, ast *a);
node_id routine_splice(lowering *l, routine *r, ast *a);
node_id routine_reorder(lowering *l, routine *r, ast *a);
node_id routine_reduce(lowering *l, routine *r, ast *a);
node_id routine_compare(lowering *l, routine *r, ast *a);
node_id routine_readmem(lowering *l, routine *r, ast *s);
node_id routine_writemem(lowering *l, routine *r, ast *s);

#endif
