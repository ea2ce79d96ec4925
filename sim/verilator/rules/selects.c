/* Outside an array or a vector, taro-sim reads 0 and drops a write, where Verilator wraps the
 * index. With `logic [7:0] m[0:7]`, and in_range short for the comparisons:
 *
 *     x = m[i];  becomes  x = (in_range(i) ? m[i] : 1'sb0);
 *     m[i] = x;  becomes  begin if (in_range(i)) m[i] = x; end
 *
 * That evaluates the index twice and may skip the rest, so it will not do for `m[i++]` or
 * `m[i] = $urandom`. There, and for a part-select that lies partly outside, the model only tells
 * whether it has happened. */
#include "sim/frontend/rewrite/selects.h"

#include <string.h>

#include "sim/base/text.h"
#include "sim/verilator/rules/rules.h"

/* What all the nodes at one opening bracket have in common. */
typedef struct {
  token_id key; /* that bracket */
  token_id separator;
  token_id last; /* of the whole operand, such as `m[i].a[3]` */
  dimension range;
  bool varies;    /* the range varies with the module's parameters */
  bool may_leave; /* the index may leave the range */
  bool is_written, is_constant;
  bool unfit_read, unfit_write;
} select_site;

/* The text around each token is gathered first, so that a copy of an index has its own guards. */
typedef struct {
  const model_rules *m;
  listing *text;
  const char **before, **after; /* by token; NULL for none */
} guards;

static bool has_effects(const ast *a) {
  bool has =
      rewriter_is(a, "FUNCREF") || a->kind == AST_RAND || a->kind == AST_URANDOMRANGE ||
      a->kind == AST_DISTUNIFORM || a->kind == AST_EXPRSTMT || a->kind == AST_FOPEN ||
      a->kind == AST_VALUEPLUSARGS || a->kind == AST_EVENTCONTROL ||
      (a->kind == AST_CMETHODHARD && strcmp(a->name, "size") != 0 && !starts_with(a->name, "at")) ||
      (a->kind == AST_VARREF && starts_with(a->name, "__Vincr"));
  ast_each_child (child, a)
    has = has || has_effects(child) || (a->kind == AST_ASSIGN && child->kind == AST_DELAY);
  return has;
}

/* The whole left side of an assignment that is a statement, and not part of a `for` or a value. */
static bool fits_write(const model_rules *m, const ast *top, token_id first, token_id last) {
  const listing *s = m->text;
  const ast *statement_node = rules_parent(m, top);
  return (statement_node->kind == AST_ASSIGN || statement_node->kind == AST_ASSIGNDLY) &&
         rewriter_token(m->r, statement_node) == last + 1 && !has_effects(statement_node) &&
         (s->tokens[first - 1].kind != TOKEN_MARK || listing_is(s, first - 1, "; ) :")) &&
         listing_is(s, listing_seek(s, last + 1, ", ; )"), ";");
}

/* A choice between two values has no methods, and no names for %p. */
static bool fits_read(const model_rules *m, const ast *top, token_id last) {
  const ast *user = rules_parent(m, top), *declared = tree_node(m->r->tree, top->type_id);
  type_kind kind = rewriter_type(m->r, top)->kind;
  return (kind == TYPE_BITS || kind == TYPE_REAL) && !has_effects(top) &&
         !listing_is(m->text, last + 1, ". [ (") &&
         (user->kind != AST_SFORMATARG || (declared && declared->kind == AST_BASICDTYPE));
}

/* `e[i].name` becomes a select of a table of Verilator's, at the place of the user's bracket. */
static bool is_enum_table(const ast *a) {
  return starts_with(ast_child(a, LIST_fromp)->name, "__Venum");
}

static void survey(const model_rules *m, const site *x, dimension d, select_site *o) {
  const listing *s = m->text;
  const ast *top = x->node;
  o->last = s->tokens[x->token].partner;
  for (const ast *outer; top->list == LIST_fromp; top = outer) {
    outer = rules_parent(m, top);
    token_id t = rewriter_token(m->r, outer);
    if (outer->kind < AST_SEL || outer->kind > AST_STRUCTSEL || t <= o->last ||
        !(listing_is(s, t, "[") ? t == o->last + 1 : t == o->last + 2 && listing_is(s, t - 1, ".")))
      break;
    o->last = s->tokens[t].partner ?: t;
  }
  select_offset offset = select_offset_of(m->r, x->node, d);
  interval values = offset.values;
  o->varies |= d.left != o->range.left || d.right != o->range.right;
  o->is_constant |= values.is_constant;
  /* The bounds on a constant that has not been worked out say nothing. */
  o->may_leave |= (!values.is_constant || values.least == values.most) &&
                  (values.least < 0 || values.most > offset.most);
  if (ast_has(ast_root(top), FLAG_WRITTEN)) {
    o->is_written = true;
    o->unfit_write |= !fits_write(m, top, rewriter_name_start(m->r, x->token - 1), o->last);
  } else {
    o->unfit_read |= !fits_read(m, top, o->last);
  }
}

static void surround(guards *g, token_id first, const char *before, token_id last,
                     const char *after) {
  g->before[first] = arena_printf(g->text->arena, "%s %s", before, g->before[first] ?: "");
  g->after[last] = arena_printf(g->text->arena, "%s %s", g->after[last] ?: "", after);
}

static const char *copy_guarded(const guards *g, token_id first, token_id last) {
  const char *text = "";
  for (token_id t = first; t <= last; t++)
    if (t == last || g->after[t] || g->before[t + 1]) {
      text = arena_printf(g->text->arena, "%s%s%s%s", text, g->before[first] ?: "",
                          listing_quote(g->text, first, t), g->after[t] ?: "");
      first = t + 1;
    }
  return text;
}

/* A select, as Verilog expressions. Its lowest element lies `back` below its index. */
typedef struct {
  const char *low, *high, *count, *back;
} extent;

static extent extent_of(const guards *g, const select_site *x) {
  const listing *s = g->text;
  arena *a = s->arena;
  int32_t left = x->range.left, right = x->range.right;
  extent e = {arena_printf(a, "(%d)", left < right ? left : right),
              arena_printf(a, "(%d)", left < right ? right : left), "1", "0"};
  if (x->varies) {
    const char *whole = listing_quote(s, rewriter_name_start(g->m->r, x->key - 1), x->key - 1);
    e.low = arena_printf(a, "$low(%s)", whole);
    e.high = arena_printf(a, "$high(%s)", whole);
  }
  if (!listing_is(s, x->separator, "]"))
    e.count = arena_printf(a, "real'(%s)",
                           listing_quote(s, x->separator + 1, s->tokens[x->key].partner - 1));
  if (listing_is(s, x->separator, "-:"))
    e.back = arena_printf(a, "(%s - 1)", e.count);
  return e;
}

/* The conversion to a real is the one that keeps both the width and the sign of any index. It
 * is spelled out, since Verilator leaves an `int'(i)` unresolved inside an implicit one. */
static const char *condition_of(const guards *g, const select_site *x) {
  arena *a = g->text->arena;
  extent e = extent_of(g, x);
  const char *index = arena_printf(a, "real'(%s)", copy_guarded(g, x->key + 1, x->separator - 1));
  if (listing_is(g->text, x->separator, "]"))
    return arena_printf(a, "(%s >= %s && %s <= %s)", index, e.low, index, e.high);
  const char *first = arena_printf(a, "%s - %s", index, e.back);
  return arena_printf(
      a, "(%s >= %s && %s + %s - 1 <= %s || taro$straddles(%s, %s, %s, %s, %u))", first, e.low,
      first, e.count, e.high, first, e.count, e.low, e.high,
      rules_watch(g->m, x->key, "a part-select that lay partly outside its vector"));
}

static void guard(guards *g, const select_site *x) {
  const listing *s = g->text;
  bool fits = !(x->is_written ? x->unfit_write : x->unfit_read);
  token_id first = rewriter_name_start(g->m->r, x->key - 1);
  if (x->is_constant && !(fits && listing_is(s, x->separator, "]"))) {
    rules_name(g->m, x->key, "a constant select outside its range");
  } else if (!fits) {
    extent e = extent_of(g, x);
    uint32_t number = rules_watch(g->m, x->key, "an index that went outside its range");
    surround(
        g, x->key + 1, "taro$watch(real'(", x->separator - 1,
        arena_printf(s->arena, "), %s, %s, %s, %s, %u)", e.back, e.count, e.low, e.high, number));
  } else if (x->is_written) {
    surround(g, first, arena_printf(s->arena, "begin if %s", condition_of(g, x)),
             listing_seek(s, x->last + 1, ";"), "end");
  } else {
    surround(g, first, arena_printf(s->arena, "(%s ?", condition_of(g, x)), x->last, ": 1'sb0)");
  }
}

/* An stb_ds map. */
static select_site *find_selects(const model_rules *m) {
  const bool *warned = select_find_warned(m->r);
  select_site *selects = NULL;
  array_each (x, m->r->sites) {
    dimension d;
    if (!select_dimension(m->r, x, &d) || is_enum_table(x->node))
      continue;
    if (hmgeti(selects, x->token) < 0)
      hmputs(selects, ((select_site){x->token, select_separator(m->text, x->token), .range = d,
                                     .may_leave = warned[x->token]}));
    survey(m, x, d, hmgetp(selects, x->token));
  }
  return selects;
}

void rules_guard_selects(const model_rules *m) {
  listing *s = m->text;
  uint32_t count = array_count(s->tokens);
  select_site *selects = find_selects(m);
  guards g = {m, s, arena_new(s->arena, const char *, count),
              arena_new(s->arena, const char *, count)};
  /* From the last, so that the selects within an index come before it. */
  for (token_id t = count; selects && t-- > 1;) {
    ptrdiff_t i = s->tokens[t].partner > t ? hmgeti(selects, t) : -1;
    if (i >= 0 && selects[i].may_leave)
      guard(&g, &selects[i]);
  }
  for (token_id t = 1; t < count; t++) {
    if (g.before[t])
      listing_insert_before(s, t, g.before[t]);
    if (g.after[t])
      listing_insert_after(s, t, g.after[t]);
  }
  hmfree(selects);
}
