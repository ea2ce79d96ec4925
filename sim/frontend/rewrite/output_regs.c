/* Given `always @(posedge clk) q <= d;` with `output reg q`, Verilator's flattening makes the
 * process write the net that q is connected to. Only this tree says that the register is q. */
#include "sim/frontend/rewrite/rules.h"

typedef enum { BY_NOTHING, BY_ASSIGN, BY_PROCEDURE, BY_LISTED } writer;

static token_id output_token(rewriter *r, const ast *v) {
  return v && ast_text_is(v, FIELD_direction, "OUTPUT") && !ast_has(v, FLAG_isFuncLocal)
             ? rewriter_token(r, v)
             : NO_TOKEN;
}

static void note_written(rewriter *r, const ast *a, writer by, writer *writers) {
  if (a->kind == AST_VARREF && ast_has(a, FLAG_WRITTEN))
    writers[output_token(r, rewriter_variable(r, a))] = by;
  ast_each_child (child, a)
    note_written(r, child, by, writers);
}

const output_reg *find_output_regs(rewriter *r) {
  writer *writers = arena_new(r->arena, writer, array_count(r->text->tokens));
  array_each (s, r->sites)
    if (s->node->kind == AST_ALWAYS || s->node->kind == AST_INITIAL ||
        rewriter_is(s->node, "TASK FUNC"))
      note_written(r, s->node,
                   ast_text_is(s->node, FIELD_keyword, "cont_assign") ? BY_ASSIGN : BY_PROCEDURE,
                   writers);
  const output_reg *all = NULL;
  array_each (s, r->sites) {
    token_id t = s->node->kind == AST_VAR ? output_token(r, s->node) : NO_TOKEN;
    if (!t || writers[t] == BY_ASSIGN || writers[t] == BY_LISTED)
      continue;
    output_reg found = {all, arena_strdup(r->arena, s->node->name), listing_locate(r->text, t).line,
                        s->node->column, writers[t] == BY_PROCEDURE};
    all = arena_copy(r->arena, &found, sizeof found);
    writers[t] = BY_LISTED;
  }
  return all;
}
