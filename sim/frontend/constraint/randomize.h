/* `randomize`, and the methods that steer it. The objects' pass expands each call into ordinary
 * code around these nodes:
 *
 * SOLVE          runs its statements in one pass, to gather their CLAUSEs, and then draws a
 *                solution or talks to the host. Its value is 1 if the variables are assigned.
 * CLAUSE         one of solve/clauses.h, whose kind is its `variable_id`.
 * UNKNOWN_VALUE  the unknown of that number at the indices `argsp`; else the value of `exprp`.
 * INEXACT        whether a draw has turned out to need more than one try, or to be able to fail.
 *                As a statement, it is a block that exists only then. */
#ifndef TARO_FRONTEND_CONSTRAINT_RANDOMIZE_H
#define TARO_FRONTEND_CONSTRAINT_RANDOMIZE_H

#include "sim/frontend/builtin/builtin_loop.h"
#include "sim/frontend/constraint/marks.h"

struct expansion;

/* Replaces the mark of a call. */
void randomize_expand(struct expansion *x, ast *a);
void randomize_free(struct expansion *x);

/* ---- solving.c ---- */

node_id evaluate_solve(lowering *l, ast *a);
node_id evaluate_unknown(lowering *l, ast *a);
void execute_clause(lowering *l, ast *s);
bool is_inexact(lowering *l, const ast *a);

/* Whether it may come before the draws that it is about. */
bool inexact_is_early(const ast *a);

/* Once all processes are lowered. */
void solve_fill_tables(lowering *l);

/* Whether the SOLVE waits for the host, and so is a built-in loop. */
bool solve_waits(const ast *a);
node_id loop_solve(lowering *l, builtin_loop *op, ast *a);

#endif
