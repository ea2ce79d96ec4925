/* Constraints, from their tokens to marks. Verilator has accepted the text by now. */
#include "sim/frontend/constraint/marks.h"
#include "sim/frontend/rewrite/constraints.h"

#define OPEN(mark) "$c32(\"" mark "\""

static void put(constraint_rewriter *c, token_id t, const char *text) {
  listing_replace(c->text, t, t, text);
}

static bool is_at(const constraint_rewriter *c, token_id t, const char *words) {
  return listing_is(c->text, t, words);
}

static token_id partner(const constraint_rewriter *c, token_id t) {
  return c->text->tokens[t].partner;
}

static bool touches_next(const listing *s, token_id t) {
  return s->tokens[t].start + s->tokens[t].length == s->tokens[t + 1].start;
}

token_id constraint_expression_end(const constraint_rewriter *c, token_id t, bool finds_arrow) {
  for (;; t++) {
    t = listing_seek(c->text, t, finds_arrow ? "; dist -" : "; dist");
    if (!is_at(c, t, "-") ||
        (is_at(c, t + 1, ">") && touches_next(c->text, t) && !is_at(c, t - 1, "< -")))
      return t;
  }
}

bool constraint_is_block(const constraint_rewriter *c, token_id t) {
  token_id inner = t + 1;
  while (is_at(c, t, "{") && inner < partner(c, t) && !is_at(c, inner, "; if foreach"))
    inner++;
  return is_at(c, t, "{") && (inner < partner(c, t) || inner == t + 1);
}

const char *constraint_quote(constraint_rewriter *c, token_id first, token_id end) {
  const listing *s = c->text;
  const char *text = "";
  for (token_id t = first; t < end; t++) {
    const char *own = arena_copy(c->r->arena, s->text + s->tokens[t].start, s->tokens[t].length);
    text = arena_printf(c->r->arena, "%s%s%s", text, constraint_name(c, t) ?: own,
                        touches_next(s, t) ? "" : " ");
  }
  return text;
}

static void rewrite_bound(constraint_rewriter *c, token_id first, token_id end) {
  if (end == first + 1 && is_at(c, first, "$"))
    put(c, first, OPEN(MARK_OPEN) ")");
  else
    rewrite_constraint_names(c, first, end);
}

token_id constraint_weight(const constraint_rewriter *c, token_id t) {
  for (;; t++) {
    t = listing_seek(c->text, t, ", } :");
    if (!is_at(c, t, ":") || is_at(c, t + 1, "= /"))
      return t;
  }
}

/* Returns the `,` or the `}` after it. */
static token_id rewrite_dist_item(constraint_rewriter *c, token_id t) {
  token_id weight = constraint_weight(c, t), end = listing_seek(c->text, t, ", }");
  bool is_range = is_at(c, t, "["), is_shared = weight < end && is_at(c, weight + 1, "/");
  token_id colon = is_range ? listing_seek(c->text, t + 1, ": ]") : NO_TOKEN;
  if (is_at(c, t, "default") || is_at(c, colon, "]"))
    rewriter_refuse(c->r, t, "`default` or a tolerance in a `dist`");
  listing_insert_before(c->text, t, is_shared ? OPEN(MARK_SHARED) ", " : OPEN(MARK_ITEM) ", ");
  if (is_range) {
    put(c, t, "");
    rewrite_bound(c, t + 1, colon);
    put(c, colon, ",");
    rewrite_bound(c, colon + 1, partner(c, t));
    put(c, partner(c, t), "");
  } else {
    rewrite_constraint_names(c, t, weight);
  }
  if (weight < end) {
    listing_replace(c->text, weight, weight + 1, ",");
    rewrite_constraint_names(c, weight + 2, end);
  }
  listing_insert_before(c->text, end, weight < end ? ")" : ", 1)");
  return end;
}

/* The choice between the expression and a first value gives it their common width. */
static token_id rewrite_dist(constraint_rewriter *c, token_id first, token_id dist,
                             const char *opening) {
  token_id value = dist + 2 + is_at(c, dist + 2, "[");
  const char *like = is_at(c, value, "$")
                         ? "1'sb0"
                         : constraint_quote(c, value,
                                            value > dist + 2 ? listing_seek(c->text, value, ": ]")
                                                             : constraint_weight(c, value));
  listing_insert_before(c->text, first,
                        arena_printf(c->r->arena, "%s, 1'b0 ? (%s) : (", opening, like));
  rewrite_constraint_names(c, first, dist);
  listing_replace(c->text, dist, dist + 1, "), ");
  for (token_id t = dist + 1; t < partner(c, dist + 1);)
    t = rewrite_dist_item(c, t + 1);
  listing_replace(c->text, partner(c, dist + 1), partner(c, dist + 1) + 1, ")");
  return partner(c, dist + 1) + 1;
}

static token_id rewrite_expression(constraint_rewriter *c, token_id t) {
  bool is_soft = is_at(c, t, "soft");
  if (is_soft)
    put(c, t++, "");
  token_id end = constraint_expression_end(c, t, !is_soft);
  if (is_at(c, end, "dist"))
    return rewrite_dist(c, t, end, is_soft ? OPEN(MARK_SOFT_DIST) : OPEN(MARK_DIST));
  bool implies = is_at(c, end, "-");
  listing_insert_before(c->text, t,
                        implies   ? OPEN(MARK_IF) ", ("
                        : is_soft ? OPEN(MARK_SOFT) ", ("
                                  : OPEN(MARK_HARD) ", (");
  rewrite_constraint_names(c, t, end);
  listing_replace(c->text, end, end + implies, implies ? "), " : "))");
  if (implies) {
    end = rewrite_constraint_set(c, end + 2);
    listing_insert_after(c->text, end, ")");
  }
  return end;
}

static token_id rewrite_if(constraint_rewriter *c, token_id t) {
  token_id close = partner(c, t + 1);
  put(c, t, OPEN(MARK_IF) ", ");
  rewrite_constraint_names(c, t + 2, close);
  put(c, close, "), ");
  token_id last = rewrite_constraint_set(c, close + 1);
  if (is_at(c, last + 1, "else")) {
    put(c, last + 1, ", ");
    last = rewrite_constraint_set(c, last + 2);
  }
  listing_insert_after(c->text, last, ")");
  return last;
}

/* An index becomes a variable that nothing assigns, for which the expansion puts its own. */
static const char *declare_index(constraint_rewriter *c, token_id name) {
  const type *t = hmget(c->index_types, name);
  const char *kind = !t || t->kind == TYPE_UNSUPPORTED ? "int"
                     : t->kind == TYPE_STRING
                         ? "string"
                         : arena_printf(c->r->arena, "bit %s[%u:0]", t->is_signed ? "signed " : "",
                                        (uint32_t)t->width - 1);
  /* The enum of a key cannot be named here. Verilator has checked the user's own conversions. */
  bool is_enum = t && t->definition && t->definition->kind == AST_ENUMDTYPE;
  const char *declaration =
      arena_printf(c->r->arena, "%s%s " MARK_INDEX "%u;\n",
                   is_enum ? "/*verilator lint_off ENUMVALUE*/ " : "", kind, name);
  array_append(&c->declarations, declaration, strlen(declaration));
  return arena_printf(c->r->arena, MARK_INDEX "%u", name);
}

/* One mark for each dimension from `t` on. `array` selects in those before. */
static token_id rewrite_dimensions(constraint_rewriter *c, token_id start, token_id t,
                                   const char *array, const char *marks, uint32_t count) {
  if (is_at(c, t, ")")) {
    listing_replace(c->text, start, t, marks);
    token_id last = rewrite_constraint_set(c, t + 1);
    while (count-- > 0)
      listing_insert_after(c->text, last, ")");
    return last;
  }
  if (is_at(c, t, ", ]"))
    return rewrite_dimensions(
        c, start, t + 1, arena_printf(c->r->arena, "%s[$low(%s)]", array, array), marks, count);
  const char *index = declare_index(c, t);
  loop_index own = {c->indices, t};
  c->indices = &own;
  token_id last = rewrite_dimensions(
      c, start, t + 2, arena_printf(c->r->arena, "%s[%s]", array, index),
      arena_printf(c->r->arena, "%s" OPEN(MARK_EACH) ", %s, %s, ", marks, array, index), count + 1);
  c->indices = own.outer;
  return last;
}

static token_id rewrite_foreach(constraint_rewriter *c, token_id t) {
  token_id open = partner(c, partner(c, t + 1) - 1);
  return rewrite_dimensions(c, t, open + 1, constraint_quote(c, t + 2, open), "", 0);
}

/* `first` to `end` is a list of variables. Returns the `;`. */
static token_id rewrite_list(constraint_rewriter *c, token_id first, token_id end,
                             const char *closing) {
  token_id semicolon = listing_seek(c->text, end + is_at(c, end, "}"), ";");
  rewrite_constraint_names(c, first, end);
  listing_replace(c->text, end, semicolon, closing);
  return semicolon;
}

static token_id rewrite_solve(constraint_rewriter *c, token_id t) {
  token_id before = listing_seek(c->text, t, "before");
  put(c, t, OPEN(MARK_BEFORE) ", " OPEN(MARK_ALL) ", ");
  rewrite_constraint_names(c, t + 1, before);
  put(c, before, "), " OPEN(MARK_ALL) ", ");
  return rewrite_list(c, before + 1, listing_seek(c->text, before, ";"), "))");
}

static token_id rewrite_block(constraint_rewriter *c, token_id open) {
  put(c, open, OPEN(MARK_ALL));
  for (token_id t = open + 1; t < partner(c, open); t++)
    if (is_at(c, t, ";")) {
      put(c, t, "");
    } else {
      listing_insert_before(c->text, t, ", ");
      t = rewrite_constraint_set(c, t);
    }
  put(c, partner(c, open), ")");
  return partner(c, open);
}

token_id rewrite_constraint_set(constraint_rewriter *c, token_id t) {
  if (constraint_is_block(c, t))
    return rewrite_block(c, t);
  if (is_at(c, t, "if"))
    return rewrite_if(c, t);
  if (is_at(c, t, "foreach"))
    return rewrite_foreach(c, t);
  if (is_at(c, t, "solve"))
    return rewrite_solve(c, t);
  if (!is_at(c, t, "unique disable"))
    return rewrite_expression(c, t);
  bool is_unique = is_at(c, t, "unique");
  listing_replace(c->text, t, t + 1, is_unique ? OPEN(MARK_UNIQUE) ", " : OPEN(MARK_UNSOFT) ", ");
  return rewrite_list(c, t + 2, is_unique ? partner(c, t + 1) : listing_seek(c->text, t, ";"), ")");
}
