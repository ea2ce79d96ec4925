/* What other simulators take, and Verilator rejects. */
#include "sim/frontend/rewrite/rules.h"

const char *rewrite_old_fopens(const listing *s) {
  char *text = NULL;
  const char *done = s->text;
  for (token_id t = 1; t + 1 < array_count(s->tokens); t++) {
    token_id close = s->tokens[t + 1].partner;
    if (!listing_is(s, t, "$fopenr $fopenw $fopena") || close <= t + 1)
      continue;
    const char *mode = s->text + s->tokens[t].start + strlen("$fopen");
    const char *call =
        arena_printf(s->arena, "%.*s%.*s, \"%c\"", (int)(mode - done), done,
                     (int)(s->text + s->tokens[close].start - mode - 1), mode + 1, *mode);
    array_append(&text, call, strlen(call));
    done = s->text + s->tokens[close].start;
    t = close;
  }
  const char *all = text ? arena_printf(s->arena, "%.*s%s", (int)arrlen(text), text, done) : NULL;
  arrfree(text);
  return all;
}

static const ast *initialised_by(const rewriter *r, const site *x) {
  return x->node->kind == AST_ASSIGN && x->parent->kind == AST_INITIALSTATIC
             ? rewriter_variable(r, ast_child(x->node, LIST_lhsp))
             : NULL;
}

/* The value cannot be seen if an `assign` drives all of the variable, in each parameterisation. */
void rewrite_driven_initialisers(rewriter *r) {
  bool *is_driven = arena_new(r->arena, bool, r->tree->last_id + 1);
  bool *is_needed = arena_new(r->arena, bool, array_count(r->text->tokens));
  array_each (x, r->sites) {
    const ast *target = x->node->kind == AST_ASSIGNW ? ast_child(x->node, LIST_lhsp) : NULL;
    const ast *v = target && target->kind == AST_VARREF ? rewriter_variable(r, target) : NULL;
    if (v && !ast_child(x->node, LIST_timingControlp))
      is_driven[v->id] = true;
  }
  array_each (x, r->sites) {
    const ast *v = initialised_by(r, x);
    if (v)
      is_needed[rewriter_token(r, v)] |= !is_driven[v->id];
  }
  array_each (x, r->sites) {
    const ast *v = initialised_by(r, x);
    token_id name = v ? rewriter_token(r, v) : NO_TOKEN;
    token_id equals = name && !is_needed[name] ? listing_seek(r->text, name, "= , ; )") : NO_TOKEN;
    if (equals && listing_is(r->text, equals, "=") && rewriter_claim(r, equals))
      listing_replace(r->text, equals, listing_seek(r->text, equals, ", ; )") - 1, "");
  }
}
