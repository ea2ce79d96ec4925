#include "sim/frontend/rewrite/selects.h"

#include <stdlib.h>
#include <string.h>

bool select_dimension(const rewriter *r, const site *x, dimension *d) {
  const ast *a = x->node;
  if ((a->kind != AST_SEL && a->kind != AST_ARRAYSEL) || !listing_is(r->text, x->token, "["))
    return false;
  const ast *declared =
      a->kind == AST_SEL ? a : tree_node(r->tree, ast_child(a, LIST_fromp)->type_id);
  while (declared && !*ast_text(declared, FIELD_declRange))
    declared = a->kind == AST_SEL ? NULL : tree_follow(r->tree, declared, FIELD_refDTypep);
  index_bounds range = ast_bounds(declared, FIELD_declRange);
  d->left = range.left;
  d->right = range.right;
  d->bits = a->kind == AST_SEL ? (uint32_t)strtoul(ast_text(a, FIELD_declElWidth), NULL, 10) : 1;
  return range.is_range && d->bits > 0;
}

/* Whether Verilator has cut the offset with a SEL. The only other SEL without a range selects a
 * struct member. */
static bool is_cut(const rewriter *r, const ast *offset) {
  if (offset->kind != AST_SEL || *ast_text(offset, FIELD_declRange))
    return false;
  token_id t = rewriter_token(r, offset);
  return t == rewriter_token(r, ast_child(offset, LIST_fromp)) ||
         !(listing_is(r->text, t, ".") || (t && listing_is(r->text, t - 1, ".")));
}

select_offset select_offset_of(rewriter *r, const ast *a, dimension d) {
  const ast *offset = ast_child(a, a->kind == AST_SEL ? LIST_lsbp : LIST_bitp);
  __int128 size = (llabs((long long)d.left - d.right) + 1) * d.bits;
  __int128 width = a->kind == AST_SEL ? strtoll(ast_text(a, FIELD_widthConst), NULL, 10) : 1;
  select_offset o = {
      .most = size - width, .is_cut = is_cut(r, offset), .is_literal = offset->kind == AST_CONST};
  o.values = interval_of(r, o.is_cut ? ast_child(offset, LIST_fromp) : offset);
  const char *digits = o.is_literal ? strchr(offset->name, 'h') : NULL;
  if (o.is_literal) /* its top bit is no sign */
    o.values.least = o.values.most = digits ? strtoll(digits + 1, NULL, 16) : 0;
  return o;
}

token_id select_separator(const listing *s, token_id open) {
  uint32_t choices = 0;
  token_id t = listing_seek(s, open + 1, "? : +: -: ]");
  for (; listing_is(s, t, "?") || (choices && listing_is(s, t, ":"));
       t = listing_seek(s, t + 1, "? : +: -: ]"))
    choices += listing_is(s, t, "?") ? 1 : (uint32_t)-1;
  return t;
}

/* "%Warning-SELRANGE: FILE:LINE:COLUMN: Selection index out of range" */
bool *select_find_warned(rewriter *r) {
  bool *warned = arena_new(r->arena, bool, array_count(r->text->tokens));
  for (const char *at = r->warnings; (at = strstr(at, "-SELRANGE: ")); at++) {
    const char *end = strstr(at, ": Selection index");
    if (!end || end > strchrnul(at, '\n'))
      continue;
    const char *column = memrchr(at, ':', (size_t)(end - at));
    const char *line = memrchr(at, ':', (size_t)(column - at));
    token_id t = line ? listing_find(r->text, (uint32_t)strtoul(line + 1, NULL, 10),
                                     (uint32_t)strtoul(column + 1, NULL, 10))
                      : NO_TOKEN;
    warned[t] = true;
  }
  return warned;
}
