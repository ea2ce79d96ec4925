/* `b = q.sum();` cannot finish in one pass. It becomes a *built-in loop*, which adds one element in
 * each round, and the statement then reads its result. A thread makes one round in each delta
 * cycle, and in set-up or a final block the loop is a jump. */
#ifndef TARO_FRONTEND_BUILTIN_BUILTIN_LOOP_H
#define TARO_FRONTEND_BUILTIN_BUILTIN_LOOP_H

#include "sim/frontend/execute/execution.h"

/* Gives the node FLAG_ITERATES if it is a built-in loop. `at_run_time`: in an edge-triggered
 * process or one that waits. */
void builtin_survey(lowering *l, ast *a, bool at_run_time);

static inline bool is_builtin_loop(const ast *a) {
  return a->kind != AST_LOOP && a->kind != AST_RECURSIVE && a->kind != AST_RECURSE &&
         ast_has(a, FLAG_ITERATES);
}

/* Whether the built-in loop only makes one request, and takes its reply. */
bool builtin_is_one_call(lowering *l, const ast *a);

/* Whether it has begun to move elements, so that some may lie outside their queue. */
node_id builtin_is_rearranging(lowering *l, const ast *a);

/* Starts the loop: evaluates its operands, and keeps them in variables. */
void builtin_begin(lowering *l, ast *a);

/* One round. Returns whether it was the last. */
node_id builtin_round(lowering *l, ast *a);

/* The variable in which a node that is evaluated ahead of its statement leaves its value. From now
 * on, evaluate() reads that. */
variable *variable_ahead(lowering *l, ast *a);

/* Evaluates an expression now, so that its statement need not. */
node_id evaluate_ahead(lowering *l, ast *a);

/* Reads that variable. For a built-in loop that has not run, has the process lowered again as a
 * thread. */
node_id value_left_by(lowering *l, ast *a);

/* Each built-in loop is one function, which is called once with `begins` set and once for a round.
 * Both times it must ask for the same operands and variables in the same order. For a round, it
 * returns whether that is the last. */
typedef struct {
  const ast *node;
  bool begins;
  uint32_t variables; /* asked for so far */
  node_id round;      /* 32 bits, from 0 */
  variable *result;
} builtin_loop;

/* A variable that lasts from round to round. It is set to `start` when the loop begins. With
 * NO_NODE, it starts as 0 and lasts from one run of the loop to the next. */
variable *builtin_variable(lowering *l, builtin_loop *op, uint32_t width, node_id start);

/* The value that `a` had when the built-in loop began. */
node_id builtin_operand(lowering *l, builtin_loop *op, ast *a, uint32_t width);

/* Whether a comes before b, in the rising or falling order of their type. */
node_id value_precedes(lowering *l, const type *t, node_id a, node_id b, bool falls);

/* assign.c, key_order.c, queue_loops.c and memory_file.c */
node_id loop_assign_array(lowering *l, builtin_loop *op, ast *s);
node_id loop_walk_keys(lowering *l, builtin_loop *op, ast *a);
node_id loop_rebuild(lowering *l, builtin_loop *op, ast *a);
node_id loop_splice(lowering *l, builtin_loop *op, ast *a);
node_id loop_reorder(lowering *l, builtin_loop *op, ast *a);
node_id loop_reduce(lowering *l, builtin_loop *op, ast *a);
node_id loop_compare(lowering *l, builtin_loop *op, ast *a);
node_id loop_readmem(lowering *l, builtin_loop *op, ast *s);
node_id loop_writemem(lowering *l, builtin_loop *op, ast *s);

#endif
