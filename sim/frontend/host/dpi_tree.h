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

typedef struct {
  ast *function; /* has the statements */
  uint32_t index;
  bool is_running;    /* its static variables are in use */
  ast *enter, *leave; /* its ENTER and RETURN if it is a harness's; else NULL */
} export_body;

typedef struct {
  lowering *l;
  tree *tree;
  export_body *exports; /* stb_ds */
  uint32_t export_rows; /* of the inputs of any */
  uint32_t depth;
  uint32_t nested_nodes;
} dpi_preparer;

/* The caller frees `exports`. */
dpi_preparer dpi_tree_prepare(lowering *l, tree *t);

/* These make more of the tree. Each returns what it adds. */
ast *dpi_tree_make(dpi_preparer *p, ast_kind kind, const ast *at);
ast *dpi_tree_add(ast *parent, ast_list list, ast *child);
export_body *dpi_tree_add_export(dpi_preparer *p, export_body x);
void dpi_tree_set_text(dpi_preparer *p, ast *a, ast_field field, const char *text);

/* Makes the statement `s` a call of this context import. */
void dpi_tree_serve_exports(dpi_preparer *p, ast *s, ast *import);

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
