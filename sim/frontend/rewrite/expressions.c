/* The rules for casts, reductions, queries of strings, a parameter that is printed as text, and
 * draws. */
#include <string.h>

#include "sim/base/text.h"
#include "sim/frontend/draft/restore.h"
#include "sim/frontend/rewrite/rules.h"

/* For `typedef byte_t [1:0] pair_t`, Verilator rounds the real of `pair_t'(r)` to one byte_t. */
static void widen_cast(rewriter *r, const site *x) {
  listing *s = r->text;
  if (x->node->kind != AST_RTOIROUNDS || x->parent->kind != AST_EXTEND ||
      !listing_is(s, x->token, "'") || rewriter_token(r, x->parent) != x->token ||
      !rewriter_claim(r, x->token))
    return;
  listing_insert_after(s, x->token + 1, "longint'(");
  listing_insert_before(s, s->tokens[x->token + 1].partner, ")");
}

/* With `parameter TEXT = "done"`, `$display(TEXT)` prints the word, and not its number. */
static void print_as_text(rewriter *r, const site *x) {
  listing *s = r->text;
  const ast *v = rewriter_variable(r, x->node);
  token_id t = x->token, declared = rewriter_token(r, v);
  if (v && ast_has(v, FLAG_isParam) && rewriter_type(r, v)->kind == TYPE_BITS && t > 2 &&
      listing_is(s, t - 2, "$display $write") && listing_is(s, t + 1, ")") && declared &&
      listing_is(s, declared - 1, "parameter localparam") && listing_is(s, declared + 1, "=") &&
      s->tokens[declared + 2].kind == TOKEN_STRING && listing_is(s, declared + 3, "; , )") &&
      rewriter_claim(r, t))
    listing_insert_before(s, t, "\"%s\",");
}

/* The token that closes the scope in which this one lies. */
static token_id scope_end(const listing *s, token_id t) {
  for (uint32_t depth = 1; depth && t + 1 < array_count(s->tokens);) {
    t = listing_seek(s, t + 1,
                     "begin task function end endtask endfunction endmodule endinterface "
                     "endpackage endprogram");
    depth += listing_is(s, t, "begin task function") ? 1 : (uint32_t)-1;
  }
  return t;
}

static bool is_hidden(const rewriter *r, const site *declaration, token_id use) {
  array_each (x, r->sites)
    if (x->node->kind == AST_VAR && x->token > declaration->token && x->token < use &&
        !strcmp(x->node->name, declaration->node->name) && scope_end(r->text, x->token) > use)
      return true;
  return false;
}

/* Verilator folds `$right(text)` to a constant, so only the name tells that it is of a string. */
static void query_string(rewriter *r, const site *declaration) {
  listing *s = r->text;
  const char *name = listing_copy(s, declaration->token, declaration->token);
  token_id end = scope_end(s, declaration->token);
  for (token_id t = declaration->token; t + 3 < end; t++) {
    if (s->text[s->tokens[t].start] != '$' || !listing_is(s, t, "$left $low $right $high $size") ||
        !listing_is(s, t + 2, name) || !listing_is(s, t + 3, ")") || is_hidden(r, declaration, t) ||
        !rewriter_claim(r, t))
      continue;
    listing_replace(s, t, t + 3,
                    listing_is(s, t, "$left $low")
                        ? "0"
                        : arena_printf(r->arena, "(%s.len() - %d)", listing_quote(s, t + 2, t + 2),
                                       !listing_is(s, t, "$size")));
  }
}

/* The last token of the call of a method with this name. */
static token_id call_end(const listing *s, token_id name) {
  token_id last = listing_is(s, name + 1, "(") ? s->tokens[name + 1].partner : name;
  return listing_is(s, last + 1, "with") ? s->tokens[last + 2].partner : last;
}

/* Verilator spells the `sum()` of a fixed array out with `+`, which then takes the width of its
 * context. It must wrap at that of an element. */
static void confine_reduction(rewriter *r, const site *x) {
  listing *s = r->text;
  token_id t = x->token;
  if ((x->node->kind != AST_EXTEND && x->node->kind != AST_EXTENDS) ||
      x->node->child->kind != AST_ARRAYSEL || !listing_is(s, t, "sum product") ||
      rewriter_token(r, x->node->child) != t || !listing_is(s, t - 1, ".") ||
      listing_is(s, t + 1, "[") || !rewriter_claim(r, t))
    return;
  token_id first = rewriter_name_start(r, t), last = call_end(s, t);
  listing_insert_before(s, first,
                        arena_printf(r->arena, "$bits(%s)'(", listing_quote(s, first, last)));
  listing_insert_after(s, last, ")");
}

/* The `with` clause of a reduction of a dynamic array, or NULL for any other node. */
static const ast *reduction_clause(rewriter *r, const ast *a) {
  return a->kind == AST_CMETHODHARD && starts_with(a->name, "r_") &&
                 rewriter_type(r, a->child)->is_dynamic_array
             ? ast_child(a, LIST_withp)
             : NULL;
}

/* In `$display(a, q.sum())`, Verilator takes the call for a statement, and gives it no type. */
static void type_reduction(rewriter *r, const site *x) {
  listing *s = r->text;
  if (x->node->kind != AST_CMETHODHARD || !starts_with(x->node->name, "r_") ||
      x->node->list != LIST_exprsp || x->parent->child == x->node || reduction_clause(r, x->node) ||
      !rewriter_claim(r, x->token))
    return;
  listing_insert_before(s, rewriter_name_start(r, x->token), "(1'b1 ?");
  listing_insert_after(s, call_end(s, x->token), ": 1'sb0)");
}

void rewrite_expressions(rewriter *r) {
  array_each (x, r->sites) {
    if (!x->token || !x->parent)
      continue;
    widen_cast(r, x);
    print_as_text(r, x);
    confine_reduction(r, x);
    type_reduction(r, x);
    if (x->node->kind == AST_VAR && rewriter_type(r, x->node)->kind == TYPE_STRING)
      query_string(r, x);
  }
}

/* The call in `v[3:0] = $urandom;`, or NULL for any other statement. */
static const ast *drawn_into_part(const ast *s) {
  if (!s || (s->kind != AST_ASSIGN && s->kind != AST_ASSIGNDLY) ||
      ast_child(s, LIST_lhsp)->kind != AST_SEL)
    return NULL;
  const ast *source = ast_child(s, LIST_rhsp);
  source = source->kind == AST_SEL ? source->child : source;
  return source->kind == AST_RAND && !source->child ? source : NULL;
}

/* Verilator makes one assignment of two to neighbouring bits, and then one call of their two. Each
 * must keep its own place, by which `compare` gives the model the same draw. */
void mark_neighbouring_draws(rewriter *r) {
  listing *s = r->text;
  array_each (x, r->sites) {
    token_id t = rewriter_token(r, drawn_into_part(x->node));
    if (!t || !drawn_into_part(ast_next(x->node)) || !rewriter_claim(r, t))
      continue;
    listing_insert_before(s, t, "(taro$true() ?");
    listing_insert_after(s, listing_is(s, t + 1, "(") ? t + 2 : t, ": 0)");
  }
}

/* Verilator gives `bytes.sum() with (int'(item))` the type of an element, and so cuts the sum. */
void mark_reductions(rewriter *r) {
  listing *s = r->text;
  array_each (x, r->sites) {
    const ast *clause = x->token ? reduction_clause(r, x->node) : NULL;
    const type *wanted = rewriter_type(r, clause), *given = rewriter_type(r, x->node);
    if (!clause || (wanted->width == given->width && wanted->is_signed == given->is_signed))
      continue;
    array_each (other, r->sites)
      if (wanted->kind != TYPE_BITS ||
          (other->token == x->token && reduction_clause(r, other->node) &&
           rewriter_type(r, reduction_clause(r, other->node))->width != wanted->width))
        rewriter_refuse(r, x->token,
                        "a reduction of a dynamic array whose `with` is real, or varies in width");
    if (!rewriter_claim(r, x->token))
      continue;
    listing_insert_before(s, rewriter_name_start(r, x->token),
                          arena_printf(r->arena, "%s($c%u(\"" MARK_REDUCED "\", ",
                                       wanted->is_signed ? "$signed" : "",
                                       (uint32_t)wanted->width));
    listing_insert_after(s, s->tokens[listing_seek(s, x->token, "with") + 1].partner, "))");
  }
}
