#include "sim/verilator/rules/checks.h"

#include <string.h>

#define PURE_NAMES                                                                                 \
  "inside with size num exists sum product and or xor $countones $onehot $onehot0 $clog2 "         \
  "$signed $unsigned $bits $size"

typedef struct {
  constraint_rewriter names;
  bool is_expression;
  token_id next; /* to be read */
} checker;

#define text_of(...) arena_printf(c->names.r->arena, __VA_ARGS__)

static const char *nothing(const checker *c) {
  return c->is_expression ? "1'b1" : ";";
}

static bool is_pure(const listing *s, token_id first, token_id end) {
  for (token_id t = first; t < end; t++)
    if (listing_is(s, t, "$urandom $random") ||
        (s->tokens[t].kind == TOKEN_WORD && listing_is(s, t + 1, "(") &&
         !listing_is(s, t, PURE_NAMES)))
      return false;
  return true;
}

static const char *check_set(checker *c);

static const char *check_block(checker *c) {
  token_id close = c->names.text->tokens[c->next++].partner;
  const char *all = nothing(c);
  while (c->next < close) {
    const char *one = check_set(c);
    all = text_of("%s %s%s", all, c->is_expression ? "&& " : "", one);
  }
  c->next = close + 1;
  return c->is_expression ? text_of("(%s)", all) : text_of("begin %s end", all);
}

/* The condition lies from `first` up to `end`, and c->next is at what it guards. */
static const char *check_guarded(checker *c, token_id first, token_id end, bool may_have_else) {
  const char *condition = constraint_quote(&c->names, first, end);
  const char *then = check_set(c), *otherwise = nothing(c);
  if (may_have_else && listing_is(c->names.text, c->next, "else")) {
    c->next++;
    otherwise = check_set(c);
  }
  if (!is_pure(c->names.text, first, end))
    return nothing(c);
  return c->is_expression ? text_of("((%s) ? %s : %s)", condition, then, otherwise)
                          : text_of("if (%s) %s else %s", condition, then, otherwise);
}

static const char *values_of_dist(checker *c, token_id open) {
  const listing *s = c->names.text;
  const char *values = "";
  for (token_id t = open; t < s->tokens[open].partner; t = listing_seek(s, t + 1, ", }"))
    values = text_of("%s%s%s", values, t == open ? "" : ", ",
                     constraint_quote(&c->names, t + 1, constraint_weight(&c->names, t + 1)));
  return values;
}

static const char *check_expression(checker *c) {
  const listing *s = c->names.text;
  token_id first = c->next, end = constraint_expression_end(&c->names, first, true);
  if (listing_is(s, end, "-")) {
    c->next = end + 2;
    return check_guarded(c, first, end, false);
  }
  c->next = listing_seek(s, end, ";") + 1;
  if (!is_pure(s, first, c->next))
    return nothing(c);
  const char *term = text_of("(%s)", constraint_quote(&c->names, first, end));
  if (listing_is(s, end, "dist"))
    term = text_of("(%s inside {%s})", term, values_of_dist(c, end + 1));
  location at = listing_locate(s, first);
  term = text_of("taro$holds(%s ? 1'b1 : 1'b0, \"%s:%u\")", term, basename(at.file), at.line);
  return c->is_expression ? term : text_of("void'(%s);", term);
}

static const char *check_set(checker *c) {
  const listing *s = c->names.text;
  token_id t = c->next;
  if (constraint_is_block(&c->names, t))
    return check_block(c);
  if (listing_is(s, t, "; soft solve unique disable")) {
    c->next = listing_seek(s, t, ";") + 1;
    return nothing(c);
  }
  if (!listing_is(s, t, "if foreach"))
    return check_expression(c);
  token_id close = s->tokens[t + 1].partner;
  c->next = close + 1;
  if (listing_is(s, t, "if"))
    return check_guarded(c, t + 2, close, true);
  const char *each = check_set(c);
  return c->is_expression ? nothing(c)
                          : text_of("%s begin %s end", listing_copy(s, t, close), each);
}

const char *checks_of_block(rewriter *r, token_id open) {
  return check_set(&(checker){{r, .text = r->text}, .next = open});
}

const char *checks_of_call(rewriter *r, const random_call *call, const char *object) {
  checker c = {
      {r, r->text, .call = call->is_std ? NULL : call, .object = object}, true, call->block};
  return check_set(&c);
}
