/* Verilator does not finish sizing an integer expression that it converts to a real operand or
 * argument: `a + b` wraps in `(a + b + 1) / 2.0`, and a signed division is done unsigned. A cast
 * that is written out has no such fault. */
#include "sim/frontend/rewrite/rules.h"

static bool ends_operand(const listing *s, token_id t) {
  return (s->tokens[t].kind != TOKEN_MARK && !listing_is(s, t, "return")) ||
         listing_is(s, t, ") ] }");
}

static token_id step_back(const listing *s, token_id t) {
  return listing_is(s, t - 1, ") ] }") ? s->tokens[t - 1].partner : t - 1;
}

/* Whether what ends before `t` is no part of the expression, as in `@(posedge clk) a`, `#1 -a` and
 * `not (a)`. The expression's own names start at `lowest`. */
static bool follows_prefix(const listing *s, token_id t, token_id lowest) {
  if (!ends_operand(s, t - 1))
    return false;
  if (listing_is(s, step_back(s, t) - 1, "# @"))
    return true;
  if (listing_is(s, t, "("))
    return t <= lowest && s->text[s->tokens[t - 1].start] != '$';
  return s->tokens[t].kind != TOKEN_MARK;
}

/* The first token of the operand that ends before `t`. It starts after one of `operators`, between
 * two operands, or with the whole expression. */
static token_id operand_start(const listing *s, token_id t, token_id lowest,
                              const char *operators) {
  do
    t = step_back(s, t);
  while (t > 2 && !listing_is(s, t - 1, "( [ { , ; = < > ? : && || return") &&
         !(listing_is(s, t - 1, operators) && ends_operand(s, t - 2)) &&
         !follows_prefix(s, t, lowest));
  return t;
}

/* The token after the operand that starts at `t`, and goes on over `operators`. */
static token_id operand_end(const listing *s, token_id t, const char *operators) {
  for (bool is_whole = false; t + 1 < array_count(s->tokens); t++) {
    if (is_whole && !listing_is(s, t, operators) && !listing_is(s, t, "( [ . :: '"))
      break;
    t = listing_is(s, t, "( [ {") ? s->tokens[t].partner : t;
    is_whole = ends_operand(s, t);
  }
  return t;
}

static bool is_operation(const ast *a) {
  return a->child && a->kind != AST_SEL && a->kind != AST_ARRAYSEL && a->kind != AST_RTOIROUNDS &&
         !rewriter_is(a, "FUNCREF");
}

static void cast_operand(rewriter *r, const site *x) {
  listing *s = r->text;
  token_id between = rewriter_token(r, x->parent), first, end;
  if (rewriter_is(x->parent, "ARG")) {
    for (first = x->token; first > 1 && !listing_is(s, first - 1, "( ,");)
      first = step_back(s, first);
    end = listing_seek(s, first, ", )");
  } else if (!listing_is(s, between, "+ - * / **")) {
    return;
  } else if (listing_is(s, between + 1, "=")) {
    first = between + 2;
    end = listing_seek(s, first, "; , )");
  } else if (x->token > between) {
    first = between + 1;
    end = operand_end(s, first,
                      listing_is(s, between, "+ -")   ? "* / % **"
                      : listing_is(s, between, "* /") ? "**"
                                                      : "");
  } else {
    const char *weaker = "| ^ ~^ ^~ &";
    if (!listing_is(s, between, "+ -"))
      weaker =
          arena_printf(r->arena, "%s + - %s", weaker, listing_is(s, between, "**") ? "* / %" : "");
    first = operand_start(s, between, rewriter_span(r, x->node).first, weaker);
    end = between;
  }
  listing_insert_before(s, first, "real'(");
  listing_insert_after(s, end - 1, ")");
}

void rewrite_real_operands(rewriter *r) {
  array_each (x, r->sites) {
    const ast *a = x->node;
    if (!x->token || (a->kind != AST_ITORD && a->kind != AST_ISTORD) || !is_operation(a->child))
      continue;
    if (listing_is(r->text, x->token, "$itor") && rewriter_claim(r, x->token))
      listing_replace(r->text, x->token, x->token, "real'");
    else if (rewriter_token(r, a->child) == x->token && rewriter_claim(r, x->token))
      cast_operand(r, x);
  }
}
