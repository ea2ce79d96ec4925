/* Given `always @(posedge clk) q <= d;` with `output reg q`, Verilator's flattening makes the
 * process write the net that q is connected to. Only this tree says that the register is q. */
#include "sim/frontend/rewrite/rules.h"

static void add_written(rewriter *r, const ast *a, bool *is_listed, const output_reg **all) {
  const ast *v = a->kind == AST_VARREF && ast_has(a, FLAG_WRITTEN) ? rewriter_variable(r, a) : NULL;
  token_id t = v && ast_text_is(v, FIELD_direction, "OUTPUT") && !ast_has(v, FLAG_isFuncLocal)
                   ? rewriter_token(r, v)
                   : NO_TOKEN;
  if (t && !is_listed[t]) {
    output_reg found = {*all, arena_strdup(r->arena, v->name), listing_locate(r->text, t).line,
                        v->column};
    *all = arena_copy(r->arena, &found, sizeof found);
    is_listed[t] = true;
  }
  ast_each_child (child, a)
    add_written(r, child, is_listed, all);
}

const output_reg *find_output_regs(rewriter *r) {
  const output_reg *all = NULL;
  bool *is_listed = arena_new(r->arena, bool, array_count(r->text->tokens));
  array_each (s, r->sites)
    if ((s->node->kind == AST_ALWAYS || s->node->kind == AST_INITIAL ||
         rewriter_is(s->node, "TASK FUNC")) &&
        !ast_text_is(s->node, FIELD_keyword, "cont_assign"))
      add_written(r, s->node, is_listed, &all);
  return all;
}
