/* In four states, `always @(a) #1 n++;` also runs when `a` goes from X to 0. taro-sim follows that,
 * so a variable in the list of a block that waits gets a bit that says whether it has been
 * assigned:
 *
 *     a <= 0;    becomes    begin a <= 0; taro$given$a <= 1; end
 */
#include "sim/verilator/rules/rules.h"

/* NO_TOKEN unless the reference is the plain name of a variable that starts as X. */
static token_id declaration_of(const model_rules *m, const ast *reference) {
  const ast *v =
      reference && reference->kind == AST_VARREF ? rewriter_variable(m->r, reference) : NULL;
  token_id t = rewriter_token(m->r, v);
  bool starts_unknown =
      t && ast_text_is(v, FIELD_varType, "VAR") && ast_text_is(v, FIELD_direction, "NONE") &&
      rewriter_type(m->r, v)->kind == TYPE_BITS && !rewriter_type(m->r, v)->two_state &&
      listing_is(m->text, t + 1, "; ,") && m->text->text[m->text->tokens[t].start] != '\\';
  return starts_unknown && !listing_is(m->text, rewriter_token(m->r, reference) - 1, ". ::")
             ? t
             : NO_TOKEN;
}

static const char *bit_of(listing *s, token_id declaration) {
  return arena_printf(s->arena, "taro$given$%s", listing_copy(s, declaration, declaration));
}

static void watch_list(const model_rules *m, const site *x, bool *is_watched, bool *is_done) {
  listing *s = m->text;
  ast_each (item, ast_child(x->node, LIST_sentreep), LIST_sensesp) {
    token_id declaration = declaration_of(m, ast_child(item, LIST_sensp));
    token_id t = rewriter_token(m->r, ast_child(item, LIST_sensp));
    if (!declaration || !ast_text_is(item, FIELD_edgeType, "CHANGED") ||
        !listing_is(s, t + 1, ") , or") || is_done[t])
      continue;
    if (!is_watched[declaration])
      listing_insert_after(s, listing_seek(s, declaration, ";"),
                           arena_printf(s->arena, " bit %s;", bit_of(s, declaration)));
    is_watched[declaration] = is_done[t] = true;
    listing_insert_after(s, t, arena_printf(s->arena, " or %s", bit_of(s, declaration)));
  }
}

void rules_wake_at_first_values(const model_rules *m) {
  listing *s = m->text;
  bool *is_watched = arena_new(s->arena, bool, array_count(s->tokens));
  bool *is_done = arena_new(s->arena, bool, array_count(s->tokens));
  array_each (x, m->r->sites)
    if (x->node->kind == AST_ALWAYS && rules_waits(x->node))
      watch_list(m, x, is_watched, is_done);
  array_each (x, m->r->sites) {
    bool assigns = x->node->kind == AST_ASSIGN || x->node->kind == AST_ASSIGNDLY;
    const ast *target =
        assigns && !ast_child(x->node, LIST_timingControlp) ? ast_child(x->node, LIST_lhsp) : NULL;
    token_id declaration = declaration_of(m, target), t = rewriter_token(m->r, target);
    if (!is_watched[declaration] || !listing_is(s, t + 1, "= <") ||
        listing_is(s, t - 1, "( , assign force") ||
        !listing_is(s, listing_seek(s, t, "; )"), ";") || is_done[t])
      continue;
    is_done[t] = true;
    listing_insert_before(s, t, "begin");
    listing_insert_after(s, listing_seek(s, t, ";"),
                         arena_printf(s->arena, " %s %s 1; end", bit_of(s, declaration),
                                      x->node->kind == AST_ASSIGN ? "=" : "<="));
  }
}
