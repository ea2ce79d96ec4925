/* Verilator makes a $cast 0 unless one of its classes is a first base of the other, or of its first
 * base, and so on. Through an interface class, an object may be of both all the same. */
#include "sim/frontend/constraint/marks.h"
#include "sim/frontend/rewrite/rules.h"

static bool has_several_bases(const rewriter *r) {
  array_each (x, r->sites)
    if (x->node->kind == AST_CLASS && ast_count(x->node, LIST_extendsp) > 1)
      return true;
  return false;
}

bool cast_is_doubtful(const rewriter *r, const site *x) {
  if (x->node->kind != AST_CONST || x->node->list == LIST_lsbp ||
      !listing_is(r->text, x->token, "$cast"))
    return false;
  for (const site *up = x; up->token == x->token; up = &r->sites[up->above])
    if (up->node->kind == AST_EXPRSTMT || up->node->kind == AST_COND) /* it may succeed */
      return false;
  return has_several_bases(r);
}

void mark_casts(rewriter *r) {
  listing *s = r->text;
  array_each (x, r->sites) {
    if (!cast_is_doubtful(r, x) || !rewriter_claim(r, x->token))
      continue;
    bool is_task = rewriter_token(r, x->parent) == x->token && x->parent->kind == AST_UNKNOWN;
    listing_replace(s, x->token, x->token + 1,
                    is_task ? "if ($c32(\"" MARK_CAST "\", " : "$signed($c32(\"" MARK_CAST "\", ");
    listing_insert_after(s, s->tokens[x->token + 1].partner,
                         is_task ? ") begin end else $error(\"'$cast' failed.\")" : ")");
  }
}
