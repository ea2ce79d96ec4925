/* `always @(posedge clk) begin int x = q.pop_front(); ...` pops once, at time zero, since x is
 * static. That is seldom meant, and Verilator's own warning is off with the rest of its lint. */
#include "sim/frontend/rewrite/rules.h"

static bool reads_variable(const rewriter *r, const ast *a) {
  const ast *v = rewriter_variable(r, a);
  return v ? !ast_has(v, FLAG_isParam) : ast_any_child(child, a, reads_variable(r, child));
}

const char *warn_of_static_initialisers(rewriter *r) {
  const char *lines = "";
  bool *is_named = arena_new(r->arena, bool, array_count(r->text->tokens));
  array_each (x, r->sites) {
    if (x->node->kind != AST_ASSIGN || x->parent->kind != AST_INITIALSTATICSTMT || !x->procedural)
      continue;
    const ast *v = rewriter_variable(r, ast_child(x->node, LIST_lhsp));
    token_id name = rewriter_token(r, v);
    if (!name || is_named[name] || !ast_text_is(v, FIELD_lifetime, "VSTATICI") ||
        !reads_variable(r, ast_child(x->node, LIST_rhsp)))
      continue;
    is_named[name] = true;
    location at = listing_locate(r->text, name);
    lines = arena_printf(r->arena,
                         "%swarning: %s:%u: %s is static, so it takes this value only once, at "
                         "time zero: declare it `automatic`, or `static` if that is meant\n",
                         lines, at.file, at.line, v->name);
  }
  return lines;
}
