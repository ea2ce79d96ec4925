/* The rules for `inside`. The sized tree has a comparison for each item, joined by `||`. */
#include <string.h>

#include "sim/frontend/draft/restore.h"
#include "sim/frontend/rewrite/interval.h"
#include "sim/frontend/rewrite/terms.h"

static bool may_be_kept(const ast *a) {
  return a->kind == AST_EXPRSTMT || (a->kind == AST_CMETHODHARD && ast_child(a, LIST_withp));
}

/* For `f() inside {[0:5]}`, Verilator keeps the result during its first comparison, and then drops
 * that as always true. An empty range in front takes its place. */
static void keep_sought(rewriter *r, const site *x) {
  listing *s = r->text;
  if (x->node->kind == AST_GTE && x->token > 2 && listing_is(s, x->token, "[") &&
      listing_is(s, x->token - 2, "inside") && ast_any(x->node->child, may_be_kept) &&
      rewriter_claim(r, x->token - 1))
    listing_insert_after(s, x->token - 1, "[1'b1:1'b0], ");
}

static bool searches_array(const ast *a) {
  return a->kind == AST_CMETHODHARD && !strcmp(a->name, "inside");
}

/* Of a comparison that an `inside` has become: its operands, and that keyword. */
typedef struct {
  const site *site;
  const ast *sought, *item;
  token_id keyword;
} membership;

static bool find_membership(const rewriter *r, const site *x, membership *found) {
  const listing *s = r->text;
  const ast *a = x->node;
  if (searches_array(a)) {
    *found = (membership){x, ast_child(a, LIST_pinsp), a->child, x->token};
    return listing_is(s, x->token, "inside");
  }
  if (a->kind != AST_EQWILD && (a->kind < AST_LT || a->kind > AST_GTES))
    return false;
  token_id t = rewriter_span(r, a->child).last;
  while (t && t < x->token && !listing_is(s, t, "inside"))
    t++;
  *found = (membership){x, a->child, a->child->next, t};
  return t && t < x->token && x->token < s->tokens[t + 1].partner;
}

/* The width of the narrowest operand that has been sign-extended, or 0. */
static uint64_t extended_width(rewriter *r, const ast *a, uint64_t width) {
  if (a->kind == AST_EXTENDS)
    return rewriter_type(r, a->child)->width;
  uint64_t least = 0;
  ast_each_child (child, a) {
    const type *t = rewriter_type(r, child);
    uint64_t own = !ast_is_selection(a) && !rewriter_is(a, "FUNCREF METHODCALL") && t->is_signed &&
                           t->width == width
                       ? extended_width(r, child, width)
                       : 0;
    least = own && (!least || own < least) ? own : least;
  }
  return least;
}

/* Verilator gives each item the sign of what is sought, but a literal keeps its own spelling. */
static bool is_unsigned(rewriter *r, const ast *item) {
  const type *t = rewriter_type(r, item);
  if (type_is_container(t)) /* Verilator extends to their elements by both signs */
    return false;
  t = type_item(t) ?: t;
  if (item->kind == AST_CONST)
    return !strstr(item->name, "'s");
  return item->kind == AST_EXTEND || !t->is_signed;
}

/* The tree has no parentheses, so this goes back from the first node until the tokens parse. */
static token_id find_sought_start(const rewriter *r, const membership *m) {
  const listing *s = r->text;
  token_id t = rewriter_span(r, m->sought).first;
  while (t > 1 &&
         (listing_is(s, t - 1, ". :: '") || !term_parse(s, (token_span){t, m->keyword - 1})))
    t--;
  return t > 1 ? t : NO_TOKEN;
}

/* Adds a zero to what is sought, which so takes on the width and the sign of that zero. */
static void add_zero(rewriter *r, const membership *m, const char *zero) {
  token_id first = find_sought_start(r, m);
  if (!first) {
    rewriter_refuse(r, m->keyword,
                    "this expression before `inside`: assign it to a variable first");
    return;
  }
  listing_insert_before(r->text, first, "((");
  listing_insert_before(r->text, m->keyword, arena_printf(r->arena, ") + %s)", zero));
}

/* In `[1 : 'hffff]`, the first bound already keeps negative values out. */
static bool follows_signed_bound(rewriter *r, const site *x) {
  const ast *lower = x->parent->child;
  return x->parent->kind == AST_LOGAND && lower != x->node &&
         rewriter_token(r, lower) == x->token && !is_unsigned(r, lower->child->next) &&
         interval_of(r, lower->child->next).least >= 0;
}

/* With `byte s = -1`, `s inside {32'd255}` holds as `s == 32'd255` does, but Verilator extends the
 * sign of s. */
static void unsign_sought(rewriter *r, const membership *m, const bool *has_signed_item) {
  uint64_t width = extended_width(r, m->sought, rewriter_type(r, m->sought)->width);
  if (!width || !is_unsigned(r, m->item))
    return;
  if (!has_signed_item[m->keyword]) {
    if (rewriter_claim(r, m->keyword))
      add_zero(r, m, "1'b0");
  } else if (type_item(rewriter_type(r, m->item)) ||
             (width < 64 && interval_of(r, m->item).most >> (width - 1) &&
              !follows_signed_bound(r, m->site))) {
    rewriter_refuse(r, m->keyword,
                    "a signed value `inside` a wider set, where signs are mixed: cast them to one");
  }
}

/* The tokens of the item that is an array. */
static token_span find_array(const rewriter *r, const membership *m) {
  return rewriter_item(r, m->keyword + 1, rewriter_token(r, m->item));
}

/* For `a + b inside {queue}`, Verilator computes the sum in its own width, and only then extends it
 * to that of an element. */
static void widen_sought(rewriter *r, const membership *m) {
  const ast *a = m->sought;
  if (!type_is_container(rewriter_type(r, m->item)) ||
      (a->kind != AST_EXTEND && a->kind != AST_EXTENDS) || !a->child->child ||
      ast_is_selection(a->child) || a->child->kind == AST_MEMBERSEL ||
      rewriter_is(a->child, "FUNCREF METHODCALL"))
    return;
  token_span array = find_array(r, m);
  if (rewriter_claim(r, array.first))
    add_zero(r, m,
             arena_printf(r->arena, "(1'b0 ? %s[0] : 1'sb0)",
                          listing_quote(r->text, array.first, array.last)));
}

void rewrite_sets(rewriter *r) {
  bool *has_signed_item = arena_new(r->arena, bool, array_count(r->text->tokens));
  membership *all = NULL, m;
  array_each (x, r->sites) {
    keep_sought(r, x);
    if (!x->token || !find_membership(r, x, &m))
      continue;
    has_signed_item[m.keyword] |= !is_unsigned(r, m.item);
    arrput(all, m);
  }
  array_each (each, all) {
    unsign_sought(r, each, has_signed_item);
    widen_sought(r, each);
  }
  arrfree(all);
}

static bool is_cut(const ast *a) {
  return a->kind == AST_SEL && !*ast_text(a, FIELD_declRange);
}

/* Of a constant, the tree shows only what is left. */
bool set_cuts_sought(rewriter *r, const site *x) {
  membership m;
  return searches_array(x->node) && find_membership(r, x, &m) &&
         rewriter_type(r, m.sought)->kind == TYPE_BITS &&
         (m.sought->kind == AST_CONST || ast_any(m.sought, is_cut));
}

/* With `int x; byte q[$] = {3};` Verilator finds that 259 is inside {q}. The mark of a constant is
 * as wide as that, or Verilator would fold their comparison. */
void mark_searched_arrays(rewriter *r) {
  listing *s = r->text;
  array_each (x, r->sites) {
    membership m;
    if (!set_cuts_sought(r, x) || !find_membership(r, x, &m))
      continue;
    token_span array = find_array(r, &m);
    token_id constant = m.sought->kind == AST_CONST ? find_sought_start(r, &m) : NO_TOKEN;
    if (!rewriter_claim(r, array.last + 1))
      continue;
    const char *width =
        constant ? arena_printf(r->arena, "$bits(%s)", listing_quote(s, constant, m.keyword - 1))
                 : "1";
    const char *mark = arena_printf(r->arena, "$signed(%s'($c32(\"" MARK_AMONG "\"", width);
    listing_insert_before(s, array.first, arena_printf(r->arena, "[%s, ", mark));
    listing_insert_before(s, array.last + 1, arena_printf(r->arena, "))):%s)))]", mark));
  }
}
