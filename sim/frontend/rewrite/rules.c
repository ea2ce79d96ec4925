/* From nodes to tokens. */
#include "sim/frontend/rewrite/rules.h"

#include <string.h>

#include "sim/base/text.h"

token_id rewriter_token(const rewriter *r, const ast *a) {
  return a && a->file != r->std_file ? listing_find(r->text, a->line, a->column) : NO_TOKEN;
}

token_span rewriter_span(const rewriter *r, const ast *a) {
  token_id t = rewriter_token(r, a);
  token_span all = {t, t};
  ast_each_child (child, a) {
    token_span part = rewriter_span(r, child);
    if (part.first && (!all.first || part.first < all.first))
      all.first = part.first;
    all.last = part.last > all.last ? part.last : all.last;
  }
  return all;
}

token_id rewriter_name_start(const rewriter *r, token_id last) {
  const listing *s = r->text;
  for (token_id t = last;; t -= 2) {
    while (listing_is(s, t, "] )") && s->tokens[t].partner)
      t = s->tokens[t].partner - 1;
    if (listing_is(s, t, "}"))
      return s->tokens[t].partner;
    if (t < 2 || !listing_is(s, t - 1, ". ::"))
      return t;
  }
}

token_id rewriter_fork_start(const rewriter *r, const site *fork) {
  token_id t = fork->token;
  return listing_is(r->text, t - 1, ":") && listing_is(r->text, t - 2, fork->node->name) ? t - 2
                                                                                         : t;
}

token_id rewriter_fork_end(const rewriter *r, const site *fork) {
  const listing *s = r->text;
  token_id t = fork->token;
  for (uint32_t depth = 1; depth && t + 1 < array_count(s->tokens);) {
    t = listing_seek(s, t + 1, "fork join join_any join_none");
    if (!listing_is(s, t - 1, "wait disable"))
      depth += listing_is(s, t, "fork") ? 1 : (uint32_t)-1;
  }
  return listing_is(s, t + 1, ":") ? t + 2 : t;
}

token_span rewriter_item(const rewriter *r, token_id open, token_id within) {
  token_id before = open, after = listing_seek(r->text, open + 1, ", ) }");
  while (after < within && listing_is(r->text, after, ",")) {
    before = after;
    after = listing_seek(r->text, after + 1, ", ) }");
  }
  return (token_span){before + 1, after - 1};
}

bool rewriter_claim(rewriter *r, token_id t) {
  bool is_first = t && !r->edited[t];
  r->edited[t] = true;
  return is_first;
}

void rewriter_refuse(rewriter *r, token_id t, const char *what) {
  location at = listing_locate(r->text, t);
  const char *line = arena_printf(r->arena, "\n%s:%u: %s", at.file, at.line, what);
  if (!r->refusals || !memmem(r->refusals, arrlenu(r->refusals), line, strlen(line)))
    array_append(&r->refusals, line, strlen(line));
}

bool rewriter_is(const ast *a, const char *kinds) {
  return a && a->kind == AST_UNKNOWN && ast_text_is(a, FIELD_TYPE, kinds);
}

const ast *rewriter_builtin(const rewriter *r, const ast *call, const char *names) {
  const ast *called =
      rewriter_is(call, "METHODCALL FUNCREF") ? tree_follow(r->tree, call, FIELD_taskp) : NULL;
  return called && is_among(called->name, names) &&
                 !listing_is(r->text, rewriter_token(r, called), called->name)
             ? called
             : NULL;
}

ast *rewriter_variable(const rewriter *r, const ast *reference) {
  ast *v = !reference                          ? NULL
           : reference->kind == AST_VARREF     ? tree_node(r->tree, reference->variable_id)
           : rewriter_is(reference, "VARXREF") ? tree_follow(r->tree, reference, FIELD_varp)
                                               : NULL;
  return v && v->kind == AST_VAR ? v : NULL;
}
