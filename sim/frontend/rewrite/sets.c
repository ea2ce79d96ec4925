/* The rules for `inside`. The sized tree has a comparison for each item, joined by `||`. */
#include <string.h>

#include "sim/frontend/draft/restore.h"
#include "sim/frontend/rewrite/interval.h"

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
  const ast *sought, *item;
  token_id keyword;
} membership;

static bool find_membership(const rewriter *r, const site *x, membership *found) {
  const listing *s = r->text;
  const ast *a = x->node;
  if (searches_array(a)) {
    *found = (membership){ast_child(a, LIST_pinsp), a->child, x->token};
    return listing_is(s, x->token, "inside");
  }
  if (a->kind != AST_EQWILD && (a->kind < AST_LT || a->kind > AST_GTES))
    return false;
  token_id t = rewriter_span(r, a->child).last;
  while (t && t < x->token && !listing_is(s, t, "inside"))
    t++;
  *found = (membership){a->child, a->child->next, t};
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

/* With `byte s = -1`, `s inside {32'd255}` holds as `s == 32'd255` does, but Verilator extends the
 * sign of s. `s + 1'b0` is unsigned itself. */
static void unsign_sought(rewriter *r, const membership *m, const bool *has_signed_item) {
  uint64_t width = extended_width(r, m->sought, rewriter_type(r, m->sought)->width);
  if (!width || !is_unsigned(r, m->item))
    return;
  bool is_shifted = m->sought->kind == AST_SHIFTL || m->sought->kind == AST_SHIFTR ||
                    m->sought->kind == AST_SHIFTRS;
  if (!has_signed_item[m->keyword] && !is_shifted) {
    if (rewriter_claim(r, m->keyword))
      listing_insert_before(r->text, m->keyword, "+ 1'b0");
  } else if (type_item(rewriter_type(r, m->item)) ||
             (width < 64 && interval_of(r, m->item).most >> (width - 1))) {
    rewriter_refuse(r, m->keyword,
                    "a signed value `inside` a wider set, where signs are mixed: cast them to one");
  }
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
  array_each (each, all)
    unsign_sought(r, each, has_signed_item);
  arrfree(all);
}

static bool is_cut(const ast *a) {
  return a->kind == AST_SEL && !*ast_text(a, FIELD_declRange);
}

/* Whether the value may have lost a carry before it was extended. */
static bool is_extended_late(const ast *a) {
  ast_kind kind = a->kind == AST_EXTEND || a->kind == AST_EXTENDS ? a->child->kind : AST_UNKNOWN;
  return kind == AST_ADD || kind == AST_SUB || kind == AST_MUL || kind == AST_MULS ||
         kind == AST_SHIFTL || kind == AST_NEGATE || kind == AST_NOT;
}

/* The width of the mark that keeps the sought value whole, or 0 if it needs none. Verilator has cut
 * a number for good, and would fold its comparison with a narrower mark. */
static uint32_t width_of_mark(rewriter *r, const membership *m) {
  const listing *s = r->text;
  if (is_extended_late(m->sought))
    return (uint32_t)rewriter_type(r, m->sought)->width;
  if (m->sought->kind != AST_CONST)
    return ast_any(m->sought, is_cut);
  bool is_plain = s->tokens[m->keyword - 1].kind == TOKEN_NUMBER &&
                  !strchr(listing_copy(s, m->keyword - 1, m->keyword - 1), '\'');
  return is_plain && rewriter_type(r, m->sought)->width < 32 ? 32 : 0;
}

bool set_resizes_sought(rewriter *r, const site *x) {
  membership m;
  return searches_array(x->node) && find_membership(r, x, &m) && width_of_mark(r, &m);
}

/* With `int x; byte q[$] = {3};` Verilator finds that 259 is inside {q}. And it computes `a + b`
 * in its own width, though the elements are wider. */
void mark_searched_arrays(rewriter *r) {
  listing *s = r->text;
  array_each (x, r->sites) {
    membership m;
    if (!set_resizes_sought(r, x) || !find_membership(r, x, &m))
      continue;
    token_id before = m.keyword + 1, after = listing_seek(s, before + 1, ", }");
    for (; after < rewriter_token(r, m.item); after = listing_seek(s, after + 1, ", }"))
      before = after;
    if (!rewriter_claim(r, after))
      continue;
    if (m.sought->kind == AST_EXTEND && rewriter_type(r, m.sought->child)->is_signed)
      listing_insert_before(s, m.keyword, "+ 1'b0");
    const char *mark =
        arena_printf(r->arena, "$signed(%u'($c32(\"" MARK_AMONG "\"", width_of_mark(r, &m));
    listing_insert_before(s, before + 1, arena_printf(r->arena, "[%s, ", mark));
    listing_insert_before(s, after, arena_printf(r->arena, "))):%s)))]", mark));
  }
}
