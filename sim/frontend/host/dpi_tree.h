/* Finds the design's DPI functions, and makes nodes of our own of the calls. Each has the
 * function's index in `variable_id`, and its arguments as children.
 *
 * A context import may call any export before it returns. Its call becomes
 *
 *     IMPORT(a, b);
 *     while (EXPORTING)
 *       if (EXPORTING f) begin ENTER f; <a copy of the body of f>; RETURN f; end else ...
 *     RESULTS(a, b);
 *
 * so an export may loop, print and call the host like any other code. */
#ifndef TARO_FRONTEND_HOST_DPI_TREE_H
#define TARO_FRONTEND_HOST_DPI_TREE_H

#include "sim/frontend/builtin/builtin_loop.h"

void dpi_tree_prepare(lowering *l, tree *t);

/* A bound on the limbs of any reply to this IMPORT or RETURN, if it may be answered by an export;
 * else 0. */
uint32_t dpi_tree_reply_rows(const ast *a);

/* dpi_call.c */

/* Whether the node must wait for the host. */
bool dpi_call_waits(lowering *l, const ast *a);
node_id loop_dpi_call(lowering *l, builtin_loop *op, ast *a);

/* Any other of those nodes. */
node_id evaluate_dpi(lowering *l, ast *a);

/* Starts set-up with the constructors of the user's code, if the design calls any. */
void dpi_call_start(lowering *l);

/* dpi_types.c. Returns the function's index, or NO_INDEX after a refusal at `at`. */
uint32_t dpi_declare(lowering *l, const ast *function, uint32_t instance, const ast *at);
dpi_signature dpi_signature_of(lowering *l, uint32_t function);

/* The first argument of a CFUNC or of its call that the user has declared. */
ast *dpi_first_argument(const ast *function, const ast *holder);

#endif
