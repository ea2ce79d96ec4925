/* Verilator cuts an index to the bits that its range needs, so with `reg [7:0] m[0:7]`, `m[8] = 1`
 * would write m[0]. Each select whose index may lie outside its range is marked:
 *
 *     m[i]  becomes  m[taro$index(real'(i), 0, 7, 1, 1)] */
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "sim/frontend/rewrite/interval.h"

/* What one pair of brackets selects from. */
typedef struct {
  int32_t left, right;
  uint32_t bits; /* of an element, in a packed range */
} dimension;

typedef struct {
  token_id key;
  dimension range;
  bool varies; /* with the module's parameters */
  bool wanted;
  bool may_fold; /* it is a write in a function, which Verilator may evaluate itself */
} select_site;

static bool read_dimension(rewriter *r, const ast *a, dimension *d) {
  const ast *declared =
      a->kind == AST_SEL ? a : tree_node(r->tree, ast_child(a, SLOT_fromp)->type_id);
  while (declared && !*ast_text(declared, FIELD_declRange))
    declared = a->kind == AST_SEL ? NULL : tree_follow(r->tree, declared, FIELD_refDTypep);
  const char *text = ast_text(declared, FIELD_declRange);
  char *end;
  d->left = (int32_t)strtol(text + (*text == '['), &end, 10);
  d->right = (int32_t)strtol(end + (*end == ':'), NULL, 10);
  d->bits = a->kind == AST_SEL ? (uint32_t)strtoul(ast_text(a, FIELD_declElWidth), NULL, 10) : 1;
  return *end == ':' && d->bits > 0;
}

static bool is_cut(const ast *offset) {
  const ast *whole = ast_child(offset, SLOT_fromp);
  return offset->kind == AST_SEL && !*ast_text(offset, FIELD_declRange) && whole &&
         whole->line == offset->line && whole->column == offset->column;
}

/* The lowering checks an offset that arrives whole, except in a select of a select: Verilator adds
 * those two offsets up. */
static bool needs_mark(rewriter *r, const ast *a, dimension d) {
  const ast *offset = ast_child(a, a->kind == AST_SEL ? SLOT_lsbp : SLOT_bitp);
  bool cut = is_cut(offset);
  interval values = interval_of(r, cut ? ast_child(offset, SLOT_fromp) : offset);
  /* A generate loop's selects must stay constant, to connect ports and to drive nets. */
  if (values.is_constant && values.least != values.most)
    return false;
  __int128 size = (llabs((long long)d.left - d.right) + 1) * d.bits;
  __int128 width = a->kind == AST_SEL ? strtoll(ast_text(a, FIELD_widthConst), NULL, 10) : 1;
  bool nested = a->kind == AST_SEL && ast_child(a, SLOT_fromp)->kind == AST_SEL;
  /* A constant is already cut, and its top bit is no sign. */
  if (offset->kind == AST_CONST)
    return strtoll(strchr(offset->name, 'h') ? strchr(offset->name, 'h') + 1 : "0", NULL, 16) >
           size - width;
  return values.least < 0 || (values.most > size - width && (cut || nested));
}

/* "%Warning-SELRANGE: FILE:LINE:COLUMN: Selection index out of range" */
static void want_warned(rewriter *r, select_site *sites) {
  for (const char *at = r->warnings; sites && (at = strstr(at, "-SELRANGE: ")); at++) {
    const char *end = strstr(at, ": Selection index");
    if (!end || end > strchrnul(at, '\n'))
      continue;
    const char *column = memrchr(at, ':', (size_t)(end - at));
    const char *line = memrchr(at, ':', (size_t)(column - at));
    token_id t = line ? listing_find(r->text, (uint32_t)strtoul(line + 1, NULL, 10),
                                     (uint32_t)strtoul(column + 1, NULL, 10))
                      : NO_TOKEN;
    select_site *found = hmgetp_null(sites, t);
    if (found)
      found->wanted = true;
  }
}

/* The `:`, `+:` or `-:` between the brackets, or else the closing bracket. */
static token_id find_separator(const listing *s, token_id open) {
  uint32_t choices = 0;
  token_id t = listing_seek(s, open + 1, "? : +: -: ]");
  for (; listing_is(s, t, "?") || (choices && listing_is(s, t, ":"));
       t = listing_seek(s, t + 1, "? : +: -: ]"))
    choices += listing_is(s, t, "?") ? 1 : (uint32_t)-1;
  return t;
}

static bool has_minus(const listing *s, token_id first, token_id end) {
  while (first < end && !listing_is(s, first, "-"))
    first++;
  return first < end;
}

/* Verilator cuts `v[-1:-2]` to bits that exist, and gives no warning. */
static bool may_lie_below(const listing *s, const site *x) {
  token_id colon = find_separator(s, x->token);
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
  return arena_printf(r->arena, "), $left(%s), $right(%s), %s, $bits(%s) / $size(%s))", whole,
                      whole, count, whole, whole);
}

static void mark(rewriter *r, const select_site *x) {
  listing *s = r->text;
  token_id open = x->key, close = s->tokens[open].partner;
  token_id separator = find_separator(s, open);
  const char *call = x->may_fold ? "taro$written(real'(" : "taro$index(real'(";
  if (listing_is(s, separator, ":")) {
    const char *a = listing_quote(s, open + 1, separator - 1);
    const char *b = listing_quote(s, separator + 1, close - 1);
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
    if ((a->kind != AST_SEL && a->kind != AST_ARRAYSEL) || !listing_is(r->text, s->token, "[") ||
        !read_dimension(r, a, &d))
      continue;
    if (hmgeti(sites, s->token) < 0)
      hmputs(sites, ((select_site){s->token, d, false, false, false}));
    select_site *x = hmgetp(sites, s->token);
    x->varies |= d.left != x->range.left || d.right != x->range.right || d.bits != x->range.bits;
    x->wanted |= needs_mark(r, a, d) || may_lie_below(r->text, s);
    x->may_fold |= s->in_call && ast_has(ast_root(a), FLAG_WRITTEN);
  }
  want_warned(r, sites);
  for (ptrdiff_t i = 0; i < hmlen(sites); i++)
    if (sites[i].wanted)
      mark(r, &sites[i]);
  hmfree(sites);
}
