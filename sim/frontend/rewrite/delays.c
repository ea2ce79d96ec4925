/* The rules for time. Verilator has one precision for the whole design, takes every delay as
 * unsigned, and ignores the delay of a UDP's instance. */
#include <math.h>
#include <stdlib.h>
#include <string.h>

#include "sim/frontend/rewrite/interval.h"
#include "sim/frontend/rewrite/rules.h"
#include "sim/frontend/tree/source.h"

/* Where the sources name no precision. */
enum { NO_PRECISION = -100 };

#define UNIT_STARTS "module macromodule interface program package checker"
#define UNIT_ENDS "endmodule endinterface endprogram endpackage endchecker"

/* `1ns` or `1 ns`, as a power of ten of a second. Moves `*t` past it. */
static int take_time(const listing *s, token_id *t) {
  token_id first = *t;
  *t += listing_is(s, first + 1, "s ms us ns ps fs") ? 2 : 1;
  char *text = arena_strdup(s->arena, listing_copy(s, first, *t - 1));
  char *space = strchr(text, ' ');
  memmove(space, space + 1, strlen(space));
  return parse_time_unit(text);
}

/* By token: the precision that applies there. */
static int8_t *find_precisions(rewriter *r) {
  const listing *s = r->text;
  int8_t *precisions = arena_new(r->arena, int8_t, array_count(s->tokens));
  int outer = NO_PRECISION, inner = NO_PRECISION;
  bool inside = false;
  for (token_id t = 1; t + 4 < array_count(s->tokens); t++) {
    token_id next = t + 1;
    bool has_unit = listing_is(s, t, "`timescale timeunit");
    if (has_unit)
      take_time(s, &next);
    if (has_unit ? listing_is(s, next++, "/") : listing_is(s, t, "timeprecision")) {
      bool is_own = inside && !listing_is(s, t, "`timescale");
      *(is_own ? &inner : &outer) = take_time(s, &next);
    } else if (listing_is(s, t, UNIT_ENDS)) {
      inside = false;
    } else if (!inside && listing_is(s, t, UNIT_STARTS)) {
      inside = true;
      inner = outer;
    }
    for (; has_unit && t + 1 < next; t++)
      precisions[t] = NO_PRECISION;
    precisions[t] = (int8_t)(inside ? inner : NO_PRECISION);
  }
  return precisions;
}

/* Text to put around a length of time. */
typedef struct {
  const char *before, *after;
} wrapping;

/* Rounds to the module's precision. It is empty where the design's own precision does that. */
static wrapping rounding_at(rewriter *r, const site *x, int precision) {
  int unit = parse_time_unit(ast_text(x->module, FIELD_timeunit));
  if (precision <= parse_time_unit(ast_text(r->tree->root, FIELD_timeprecision)) ||
      precision > unit)
    return (wrapping){"", ""};
  return (wrapping){"($floor((", arena_printf(r->arena, ") * 1e%d + 0.5) / 1e%d)", unit - precision,
                                              unit - precision)};
}

/* `#2.4`, `#pkg::T` or `#(rise, min:typ:max)`. */
static void wrap_delay(rewriter *r, token_id hash, wrapping how) {
  listing *s = r->text;
  if (!listing_is(s, hash + 1, "(")) {
    token_id last = hash + 1;
    while (listing_is(s, last + 1, ":: ."))
      last += 2;
    listing_insert_after(s, hash, how.before);
    listing_insert_after(s, last, how.after);
    return;
  }
  for (token_id t = hash + 1; t < s->tokens[hash + 1].partner;) {
    listing_insert_after(s, t, how.before);
    t = listing_seek(s, t + 1, ", )");
    listing_insert_before(s, t, how.after);
  }
}

/* IEEE 1800 rounds `0.5ps` itself, wherever it stands. Verilator does not, and its `1ns` is
 * 1000.0000000000001 in a module of picoseconds. */
static void round_literal(rewriter *r, const site *x, int precision) {
  char *suffix;
  double value = strtod(listing_copy(r->text, x->token, x->token), &suffix);
  if (!strstr(suffix, "s ") || strlen(suffix) > 3 || rewriter_type(r, x->node)->kind != TYPE_REAL)
    return;
  int unit = parse_time_unit(ast_text(x->module, FIELD_timeunit));
  if (precision == NO_PRECISION || precision > unit)
    precision = parse_time_unit(ast_text(r->tree->root, FIELD_timeprecision));
  double steps =
      round(value * pow(10, parse_time_unit(arena_printf(r->arena, "1%s", suffix)) - precision));
  double exact = steps / pow(10, unit - precision);
  /* A parameter's value may come from another module, with another unit. */
  if (exact != strtod(x->node->name, NULL) && x->parent->kind != AST_VAR &&
      rewriter_claim(r, x->token))
    listing_replace(r->text, x->token, x->token, arena_printf(r->arena, "%.17e", exact));
}

/* The names of a primitive's ports, after a comma each. The first is the output. */
static const char *list_ports(const rewriter *r, token_id name, const char *before) {
  const listing *s = r->text;
  const char *list = "";
  for (token_id t = name + 1; t < s->tokens[name + 1].partner;) {
    token_id end = listing_seek(s, t + 1, "= , )");
    if (t > name + 1)
      list = arena_printf(r->arena, "%s, %s%s", list, before, listing_quote(s, end - 1, end - 1));
    t = listing_seek(s, end, ", )");
  }
  return list;
}

/* `flip #4 u(y, a)` becomes an instance of a module that holds the UDP and a delayed assignment. */
static void delay_primitive(rewriter *r, const site *x, token_id primitive, int precision) {
  listing *s = r->text;
  token_id type_name = x->token;
  while (type_name > 1 && !(listing_is(s, type_name + 1, "#") || listing_is(s, type_name, ";")))
    type_name = (listing_is(s, type_name, ") ]") ? s->tokens[type_name].partner : type_name) - 1;
  const char *name = listing_copy(s, primitive, primitive);
  if (strcmp(listing_copy(s, type_name, type_name), name) != 0 || !rewriter_claim(r, type_name))
    return;
  bool has_list = listing_is(s, type_name + 2, "(");
  bool has_fall = has_list && listing_is(s, listing_seek(s, type_name + 3, ", )"), ",");
  listing_replace(s, type_name, type_name, arena_printf(r->arena, "taro$delayed%u", type_name));

  wrapping how = rounding_at(r, x, precision);
  const char *unit = ast_text(x->module, FIELD_timeunit);
  const char *fall = has_fall ? arena_printf(r->arena, ", %sfall%s", how.before, how.after) : "";
  listing_insert_after(
      s, listing_seek(s, primitive, "endprimitive"),
      arena_printf(r->arena,
                   "module taro$delayed%u #(real rise = 0, fall = 0) (output wire taro$out%s); "
                   "timeunit %s; wire taro$now; %s udp(taro$now%s); "
                   "assign #(%srise%s%s) taro$out = taro$now; endmodule",
                   type_name, list_ports(r, primitive, "input wire "), unit, name,
                   list_ports(r, primitive, ""), how.before, how.after, fall));
}

static bool has_real_length(rewriter *r, const ast *delay) {
  return ast_any_child(length, delay,
                       length->list != LIST_stmtsp && rewriter_type(r, length)->kind == TYPE_REAL);
}

static const ast *as_written(const ast *length) {
  return length->kind == AST_EXTEND ? length->child : length;
}

static bool is_signed(rewriter *r, const ast *length) {
  const type *t = rewriter_type(r, as_written(length));
  return t->kind == TYPE_BITS && t->is_signed;
}

static bool may_be_negative(rewriter *r, const ast *length) {
  return is_signed(r, length) && interval_of(r, as_written(length)).least < 0;
}

bool delay_may_be_negative(rewriter *r, const ast *delay) {
  return ast_any_child(length, delay, length->list != LIST_stmtsp && may_be_negative(r, length));
}

/* Both lengths of a delay get the same text, so both must be signed. */
static bool needs_sign(rewriter *r, const ast *delay) {
  return delay_may_be_negative(r, delay) &&
         !ast_any_child(length, delay, length->list != LIST_stmtsp && !is_signed(r, length));
}

void rewrite_delays(rewriter *r) {
  const int8_t *precisions = find_precisions(r);
  array_each (x, r->sites) {
    const ast *a = x->node;
    const ast *inside = rewriter_is(a, "CELL") ? tree_follow(r->tree, a, FIELD_modp) : NULL;
    if (!x->token)
      continue;
    if (rewriter_is(inside, "PRIMITIVE") && rewriter_token(r, inside))
      delay_primitive(r, x, rewriter_token(r, inside), precisions[x->token]);
    if (a->kind == AST_CONST && r->text->tokens[x->token].kind == TOKEN_NUMBER)
      round_literal(r, x, precisions[x->token]);
    if (a->kind != AST_DELAY || !listing_is(r->text, x->token, "#"))
      continue;
    wrapping how = has_real_length(r, a) ? rounding_at(r, x, precisions[x->token])
                   : needs_sign(r, a)    ? (wrapping){"(longint'($signed(", ")))"}
                                         : (wrapping){"", ""};
    if (*how.before && rewriter_claim(r, x->token))
      wrap_delay(r, x->token, how);
  }
}

/* The assignments of one kind to one variable, inside `if` statements. */
typedef struct {
  uint64_t key;
  const char *timing; /* of the first */
  bool is_mixed;
} arm_timing;

static void mark_arms(rewriter *r, const ast *a, bool in_arm, bool marks, arm_timing **seen) {
  listing *s = r->text;
  ast_each_child (child, a)
    mark_arms(r, child, in_arm || a->kind == AST_IF, marks, seen);
  if (!in_arm || (a->kind != AST_ASSIGN && a->kind != AST_ASSIGNDLY))
    return;
  const ast *target = ast_child(a, LIST_lhsp), *control = ast_child(a, LIST_timingControlp);
  const ast *v = target ? rewriter_variable(r, ast_root(target)) : NULL;
  uint64_t key = (uint64_t)(v ? v->id : 0) << 1 | (a->kind == AST_ASSIGN);
  token_id t = rewriter_token(r, a);
  const ast *length = control ? ast_child(control, LIST_lhsp) : NULL;
  const char *timing = !control || !t ? ""
                       : length && length->kind == AST_CONST && !length->next
                           ? length->name
                           : listing_copy(s, t, listing_seek(s, t, ";"));
  if (hmgeti(*seen, key) < 0)
    hmputs(*seen, ((arm_timing){key, timing, false}));
  arm_timing *known = hmgetp(*seen, key);
  known->is_mixed |= strcmp(known->timing, timing) != 0;
  if (marks && control && known->is_mixed && t && listing_is(s, t, "= <") && rewriter_claim(r, t)) {
    listing_insert_before(s, rewriter_name_start(r, t - 1), "begin if (taro$true())");
    listing_insert_after(s, listing_seek(s, t, ";"), "end");
  }
}

/* Verilator makes one assignment of `if (rst) q <= 0; else q <= #1 d;`, with one arm's delay. */
void mark_mixed_delays(rewriter *r) {
  bool has_timing = false;
  array_each (x, r->sites)
    has_timing |= x->node->list == LIST_timingControlp;
  arm_timing *seen = NULL;
  for (int pass = 0; has_timing && pass < 2; pass++)
    mark_arms(r, r->tree->root, false, pass == 1, &seen);
  hmfree(seen);
}

/* The delay in `v[3:0] <= #2 x;`, "" if it has none, or NULL for any other kind of statement. */
static const char *delay_of_part(rewriter *r, const ast *s) {
  if (!s || (s->kind != AST_ASSIGN && s->kind != AST_ASSIGNDLY) ||
      ast_child(s, LIST_lhsp)->kind != AST_SEL)
    return NULL;
  const ast *control = ast_child(s, LIST_timingControlp);
  token_id t = rewriter_token(r, control);
  if (!t)
    return "";
  token_id last = listing_is(r->text, t + 1, "(") ? r->text->tokens[t + 1].partner
                                                  : rewriter_span(r, control).last;
  return listing_copy(r->text, t, last > t ? last : t + 1);
}

static token_id start_of_target(const rewriter *r, const ast *s) {
  return rewriter_name_start(r, rewriter_span(r, ast_child(s, LIST_lhsp)).first);
}

/* Verilator makes one assignment of `v[0] <= #2 a; v[1] <= #5 b;`, with the first's delay. */
void rewrite_neighbouring_delays(rewriter *r, const char *opaque_truth) {
  array_each (x, r->sites) {
    const char *own = x->token && x->procedural ? delay_of_part(r, x->node) : NULL;
    const char *next = own ? delay_of_part(r, ast_next(x->node)) : NULL;
    if (!next || ast_next(x->node)->kind != x->node->kind ||
        (!strcmp(own, next) && (x->node->kind == AST_ASSIGNDLY || !*own)))
      continue;
    token_id first = start_of_target(r, x->node);
    if (first && listing_same_word(r->text, first, start_of_target(r, ast_next(x->node))) &&
        rewriter_claim(r, x->token))
      listing_insert_before(r->text, first, arena_printf(r->arena, " if (%s)", opaque_truth));
  }
}

location find_specify_delay(const rewriter *r) {
  const listing *s = r->text;
  token_id first = NO_TOKEN;
  ast_each (module, r->tree->root, LIST_modulesp) {
    bool inside = false;
    for (token_id t = module->kind == AST_MODULE ? rewriter_token(r, module) : NO_TOKEN;
         t && t + 1 < array_count(s->tokens) && !listing_is(s, t, "endmodule"); t++) {
      inside = listing_is(s, t, "specify") || (inside && !listing_is(s, t, "endspecify"));
      if (inside && listing_is(s, t, "= *") && listing_is(s, t + 1, ">") && (!first || t < first))
        first = t;
    }
  }
  return first ? listing_locate(s, first) : (location){0};
}
