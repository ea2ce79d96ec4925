/* Verilator cuts an index to the bits that its range needs, so with `reg [7:0] m[0:7]`, `m[8] = 1`
 * would write m[0]. Each select whose index may lie outside its range is marked:
 *
 *     m[i]  becomes  m[taro$index(real'(i), 0, 7, 1, 1)] */
#include "sim/frontend/rewrite/selects.h"

typedef struct {
  token_id key;
  dimension range;
  bool varies; /* with the module's parameters */
  bool is_packed;
  bool wanted;
  bool may_fold; /* it is a write in a function, which Verilator may evaluate itself */
} select_site;

/* A constant such as 2'd0 has already wrapped, when the range's lower bound was taken from it. */
static bool may_be_narrow(const listing *s, token_id open) {
  token_id end = select_separator(s, open);
  return !listing_is(s, end, ":") &&
         (end != open + 2 ||
          strspn(s->text + s->tokens[open + 1].start, "0123456789") < s->tokens[open + 1].length);
}

/* The lowering checks an offset that arrives whole, except in a select of a select: Verilator adds
 * those two offsets up. */
static bool needs_mark(rewriter *r, const site *x, dimension d) {
  const ast *a = x->node;
  select_offset offset = select_offset_of(r, a, d);
  interval values = offset.values;
  /* A generate loop's selects must stay constant, to connect ports and to drive nets. */
  if (values.is_constant && values.least != values.most &&
      !(x->procedural && ast_has(ast_root(a), FLAG_WRITTEN)))
    return false;
  if (values.is_constant && x->procedural && (d.left < d.right ? d.left : d.right) &&
      may_be_narrow(r->text, x->token))
    return true;
  bool nested = a->kind == AST_SEL && ast_child(a, LIST_fromp)->kind == AST_SEL;
  return values.least < 0 ||
         (values.most > offset.most && (offset.is_cut || offset.is_literal || nested));
}

static bool has_minus(const listing *s, token_id first, token_id end) {
  while (first < end && !listing_is(s, first, "-"))
    first++;
  return first < end;
}

/* Verilator cuts `v[-1:-2]` to bits that exist, and gives no warning. */
static bool may_lie_below(const listing *s, const site *x) {
  token_id colon = select_separator(s, x->token);
  return listing_is(s, colon, ":") && has_minus(s, x->token, colon) &&
         has_minus(s, colon, s->tokens[x->token].partner) && x->procedural &&
         (ast_has(ast_root(x->node), FLAG_WRITTEN) || listing_is(s, x->token + 1, "-"));
}

/* The arguments of the mark after the index. */
static const char *describe(rewriter *r, const select_site *x, const char *count) {
  if (!x->varies)
    return arena_printf(r->arena, "), %d, %d, %s, %u)", x->range.left, x->range.right, count,
                        x->range.bits);
  const char *whole = listing_quote(r->text, rewriter_name_start(r, x->key - 1), x->key - 1);
  const char *bits =
      x->is_packed ? arena_printf(r->arena, "$bits(%s) / $size(%s)", whole, whole) : "1";
  return arena_printf(r->arena, "), $left(%s), $right(%s), %s, %s)", whole, whole, count, bits);
}

static void mark(rewriter *r, const select_site *x) {
  listing *s = r->text;
  token_id open = x->key, close = s->tokens[open].partner;
  token_id separator = select_separator(s, open);
  const char *call = x->may_fold ? "taro$written(real'(" : "taro$index(real'(";
  if (listing_is(s, separator, ":")) {
    const char *a = arena_printf(r->arena, "int'(%s)", listing_quote(s, open + 1, separator - 1));
    const char *b = arena_printf(r->arena, "int'(%s)", listing_quote(s, separator + 1, close - 1));
    const char *count =
        arena_printf(r->arena, "((%s) < (%s) ? (%s) - (%s) : (%s) - (%s)) + 1", a, b, b, a, a, b);
    listing_replace(s, open + 1, close - 1,
                    arena_printf(r->arena, "%s(%s) < (%s) ? (%s) : (%s)%s +: %s", call, a, b, a, b,
                                 describe(r, x, count), count));
    return;
  }
  const char *count = separator == close ? "1"
                                         : arena_printf(r->arena, "%s(%s)",
                                                        listing_is(s, separator, "-:") ? "-" : "",
                                                        listing_quote(s, separator + 1, close - 1));
  listing_insert_after(s, open, call);
  listing_insert_before(s, separator, describe(r, x, count));
}

void mark_indices(rewriter *r) {
  select_site *sites = NULL;
  array_each (s, r->sites) {
    const ast *a = s->node;
    dimension d;
    if (!select_dimension(r, s, &d))
      continue;
    if (hmgeti(sites, s->token) < 0)
      hmputs(sites, ((select_site){s->token, d, .is_packed = s->node->kind == AST_SEL}));
    select_site *x = hmgetp(sites, s->token);
    x->varies |= d.left != x->range.left || d.right != x->range.right || d.bits != x->range.bits;
    x->wanted |= needs_mark(r, s, d) || may_lie_below(r->text, s);
    x->may_fold |= s->in_call && ast_has(ast_root(a), FLAG_WRITTEN);
  }
  const bool *warned = select_find_warned(r);
  for (ptrdiff_t i = 0; i < hmlen(sites); i++)
    if (sites[i].wanted || warned[sites[i].key])
      mark(r, &sites[i]);
  hmfree(sites);
}
