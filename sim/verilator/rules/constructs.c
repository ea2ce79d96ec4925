/* Names the constructs on which Verilator departs from IEEE 1800, and which no rule rewrites. Each
 * finder says whether a node is one. docs/compare.md has the same list. */
#include <ctype.h>
#include <string.h>

#include "sim/frontend/rewrite/interval.h"
#include "sim/verilator/rules/rules.h"

static interval operand_of(const model_rules *m, const site *x, ast_list slot) {
  return interval_of(m->r, ast_child(x->node, slot));
}

static uint64_t width_of(const model_rules *m, const ast *a) {
  return rewriter_type(m->r, a)->width;
}

static bool is_zero_delay(const model_rules *m, const site *x) {
  if (x->node->kind != AST_DELAY || !x->procedural || !listing_is(m->text, x->token, "#"))
    return false;
  interval length = interval_of(m->r, x->node->child);
  return length.least == 0 && length.most == 0;
}

static bool is_held_z(const model_rules *m, const site *x) {
  const ast *a = x->node, *v = rewriter_variable(m->r, a);
  const ast *value = v && ast_has(v, FLAG_isParam) ? ast_child(v, LIST_valuep) : a;
  if (!value || value->kind != AST_CONST || strchr("\"\\", *value->name) ||
      !strchr(value->name, 'z'))
    return false;
  do
    a = rules_parent(m, a);
  while (a->kind == AST_COND || a->kind == AST_CONCAT || a->kind == AST_REPLICATE ||
         a->kind == AST_EXTEND || a->kind == AST_EXTENDS || a->kind == AST_SEL);
  return a->kind == AST_ASSIGN || a->kind == AST_ASSIGNDLY || rewriter_is(a, "ARG");
}

static bool is_concurrent_assertion(const model_rules *m, const site *x) {
  return listing_is(m->text, x->token, "assert assume cover") &&
         listing_is(m->text, x->token + 1, "property sequence");
}

static bool uses_variables(const model_rules *m, const ast *a) {
  const ast *v = rewriter_variable(m->r, a);
  bool uses = (v && !ast_has(v, FLAG_isParam)) || rewriter_is(a, "TASKREF");
  ast_each_child (child, a)
    uses = uses || (a->kind != AST_SAMPLED && uses_variables(m, child));
  return uses;
}

static bool has_action(const model_rules *m, const site *x) {
  bool has = false;
  if (is_concurrent_assertion(m, x))
    ast_each_child (child, x->node)
      has |= (child->list == LIST_passsp || child->list == LIST_failsp) && uses_variables(m, child);
  return has;
}

/* The tree has no `begin` of the user's between the `disable` and its fork. */
static bool is_disabling_branch(const model_rules *m, const site *x) {
  if (!listing_is(m->text, x->token, "disable") || listing_is(m->text, x->token + 1, "fork iff"))
    return false;
  const ast *a = x->node;
  while (a && a->kind != AST_FORK && !listing_is(m->text, rewriter_token(m->r, a), "begin"))
    a = rules_parent(m, a);
  return a && a->kind == AST_FORK;
}

static bool is_narrow_output(const model_rules *m, const site *x) {
  return rewriter_is(x->node, "RESIZELVALUE") && rewriter_type(m->r, x->node->child)->is_signed &&
         width_of(m, x->node->child) < width_of(m, x->node);
}

static bool has_inout_argument(const model_rules *m, const site *x) {
  bool has = false;
  if (rewriter_is(x->node, "FUNCREF"))
    ast_each (formal, tree_follow(m->r->tree, x->node, FIELD_taskp), LIST_stmtsp)
      has |= ast_text_is(formal, FIELD_direction, "INOUT");
  return has;
}

/* Whether the format has a conversion that starts with `start`, has a width and ends in `end`. */
static bool has_conversion(const ast *format, const char *start, const char *end) {
  for (const char *at = format->name; format->kind == AST_SFORMATF && (at = strstr(at, start));) {
    at += strlen(start);
    if (isdigit((unsigned char)*at) && strchr(end, tolower(at[strspn(at, "0123456789")])))
      return true;
  }
  return false;
}

static bool pads_negative(const model_rules *m, const site *x) {
  return x->node->kind == AST_SFORMATARG && ast_text_is(x->node, FIELD_formatAttr, "~") &&
         has_conversion(x->parent, "%0", "d") && interval_of(m->r, x->node->child).least < 0;
}

static bool justifies_left(const model_rules *m, const site *x) {
  (void)m;
  return has_conversion(x->node, "%-", "bodhxs") && strchr(strstr(x->node->name, "%-") + 1, '%');
}

static bool prints_character(const model_rules *m, const site *x) {
  (void)m;
  const char *at = x->node->kind == AST_SFORMATF ? strstr(x->node->name, "%c") : NULL;
  return at && at[2];
}

static bool prints_signed_part(const model_rules *m, const site *x) {
  const ast *a = x->node->child;
  if (x->node->kind != AST_SFORMATARG || !ast_text_is(x->node, FIELD_formatAttr, "~"))
    return false;
  return a->kind == AST_SEL && width_of(m, a) < width_of(m, ast_child(a, LIST_fromp));
}

static bool omits_time_format(const model_rules *m, const site *x) {
  return x->node->kind == AST_TIMEFORMAT && listing_is(m->text, x->token, "$timeformat") &&
         !(ast_child(x->node, LIST_unitsp) && ast_child(x->node, LIST_precisionp) &&
           ast_child(x->node, LIST_suffixp) && ast_child(x->node, LIST_widthp));
}

static bool has_wildcard_keys(const model_rules *m, const site *x) {
  return x->node->kind == AST_VAR && rewriter_type(m->r, x->node)->is_wildcard;
}

static bool orders_signed(const model_rules *m, const site *x) {
  const ast *from = x->node->kind == AST_CMETHODHARD ? ast_child(x->node, LIST_fromp) : NULL;
  const char *name = from ? arena_printf(m->r->arena, " %s ", x->node->name) : NULL;
  if (from && strstr(" first last ", name)) {
    const ast *key = ast_child(x->node, LIST_pinsp);
    return key && rewriter_type(m->r, key)->is_signed;
  }
  if (!from || !strstr(" sort rsort min max ", name))
    return false;
  const type *element = rewriter_type(m->r, from)->element;
  return !element || element->is_signed;
}

static bool may_overflow_division(const model_rules *m, const site *x) {
  if (x->node->kind != AST_DIVS || (width_of(m, x->node) != 32 && width_of(m, x->node) != 64))
    return false;
  interval divisor = operand_of(m, x, LIST_rhsp);
  return divisor.least < 0 && divisor.most >= -1 && !interval_of(m->r, x->node).is_constant;
}

static bool shifts_everything_out(const model_rules *m, const site *x) {
  return x->node->kind == AST_SHIFTRS &&
         operand_of(m, x, LIST_rhsp).least >= (__int128)width_of(m, x->node);
}

static bool has_wide_base(const model_rules *m, const site *x) {
  return (x->node->kind == AST_POWSS || x->node->kind == AST_POWUS) && width_of(m, x->node) > 64 &&
         operand_of(m, x, LIST_rhsp).least < 0;
}

static bool has_negative_base(const model_rules *m, const site *x) {
  return x->node->kind == AST_POWSS && operand_of(m, x, LIST_lhsp).least < 0 &&
         operand_of(m, x, LIST_rhsp).least < 0;
}

static bool has_negative_bound(const model_rules *m, const site *x) {
  return x->node->kind == AST_INSIDERANGE && x->parent->kind == AST_CASEITEM &&
         operand_of(m, x, LIST_lhsp).least < 0;
}

static bool cuts_sought(const model_rules *m, const site *x) {
  return set_cuts_sought(m->r, x);
}

static bool is_doubtful_cast(const model_rules *m, const site *x) {
  return cast_is_doubtful(m->r, x);
}

static bool averages_coverage(const model_rules *m, const site *x) {
  return rewriter_builtin(m->r, x->node, "get_coverage") != NULL;
}

static bool stops_sampling(const model_rules *m, const site *x) {
  return rewriter_builtin(m->r, x->node, "stop") != NULL;
}

static bool may_leave_semaphore(const model_rules *m, const site *x) {
  const ast *called = rewriter_builtin(m->r, x->node, "get");
  return called && ast_any_child(formal, called, !strcmp(formal->name, "keyCount")) &&
         strstr(m->text->text, "disable");
}

/* `q <= #1 d;` is left out: with a delay of one unit, the next assignment cannot overtake it. */
static bool is_delayed_update(const model_rules *m, const site *x) {
  return x->node->kind == AST_DELAY && x->parent->kind == AST_ASSIGNDLY &&
         interval_of(m->r, x->node->child).most > 1;
}

static bool is_signed_delay(const model_rules *m, const site *x) {
  return x->node->kind == AST_DELAY && listing_is(m->text, x->token, "#") &&
         delay_may_be_negative(m->r, x->node);
}

/* `assign #(3, 5) y = a;`, or the same on an instance of a UDP, whose delay the tree has lost. */
static bool has_fall_delay(const model_rules *m, const site *x) {
  const listing *s = m->text;
  bool is_cell = rewriter_is(x->node, "CELL") &&
                 rewriter_is(tree_follow(m->r->tree, x->node, FIELD_modp), "PRIMITIVE");
  if (!is_cell && (x->node->kind != AST_DELAY || x->procedural))
    return false;
  token_id open = is_cell ? s->tokens[x->token - 1].partner : x->token + 1;
  return open && listing_is(s, open - 1, "#") && listing_is(s, open, "(") &&
         listing_is(s, listing_seek(s, open + 1, ", )"), ",") &&
         !ast_text_is(x->module, FIELD_timeunit, ast_text(m->r->tree->root, FIELD_timeprecision));
}

static bool writes_at_own_index(const model_rules *m, const site *x) {
  const ast *a = x->node;
  const ast *v = a->kind == AST_ARRAYSEL ? rewriter_variable(m->r, ast_child(a, LIST_fromp)) : NULL;
  return v && a->list == LIST_lhsp && x->parent->kind == AST_ASSIGN && width_of(m, a) > 64 &&
         rules_mentions(m, ast_child(a, LIST_bitp), v);
}

static const struct {
  bool (*finds)(const model_rules *m, const site *x);
  const char *what;
} finders[] = {
    {is_zero_delay, "#0, which Verilator ends before the blocks that an edge has woken"},
    {is_held_z, "a variable that holds z"},
    {has_action, "an assertion's action, which Verilator runs before the non-blocking updates"},
    {is_disabling_branch, "a `disable` that is a whole branch of a fork"},
    {is_narrow_output, "a signed `output` argument that is copied to a wider variable"},
    {has_inout_argument, "a function's `inout` argument, whose update Verilator may lose"},
    {pads_negative, "zeros that pad a number which may be negative, as in %05d"},
    {justifies_left, "a `-` in a format, which Verilator applies to later conversions too"},
    {prints_character, "a %c, after whose zero byte Verilator prints no more"},
    {prints_signed_part, "%d of a signed part of a wider value"},
    {omits_time_format, "a $timeformat with arguments left out"},
    {has_wildcard_keys, "an associative array with wildcard keys"},
    {orders_signed, "signed keys or elements, which Verilator orders as unsigned"},
    {may_overflow_division, "a signed division, if it is of the most negative value by -1"},
    {shifts_everything_out, ">>> by a constant that is not below the width"},
    {has_wide_base, "a base of more than 64 bits, to a power that may be negative"},
    {has_negative_base, "-1 to a negative power, if only the result's low bits are used"},
    {has_negative_bound, "a range of `case inside` with a negative bound"},
    {cuts_sought, "`inside` an array, to whose elements Verilator cuts a wider value"},
    {is_doubtful_cast, "a $cast that Verilator makes 0, though an interface class may allow it"},
    {averages_coverage, "get_coverage(), which is always 0 in Verilator"},
    {stops_sampling, "a covergroup's stop(), which Verilator ignores"},
    {may_leave_semaphore, "a semaphore's get, if it is disabled while it waits"},
    {is_delayed_update, "`<=` with a delay, if it is made again before the last has landed"},
    {is_signed_delay, "a delay, if it is negative, which turns Verilator's time back"},
    {has_fall_delay, "rise and fall delays, which Verilator scales twice by the time unit"},
    {writes_at_own_index, "a wide write to an array element whose index reads that array"},
};

void rules_name_constructs(const model_rules *m) {
  array_each (x, m->r->sites)
    for (size_t i = 0; x->token && x->parent && i < sizeof finders / sizeof *finders; i++)
      if (finders[i].finds(m, x))
        rules_name(m, x->token, finders[i].what);
  const listing *s = m->text;
  for (token_id t = 1; t < array_count(s->tokens); t++) {
    if (listing_is(s, t, "disable") && listing_is(s, t + 1, "iff"))
      rules_name(m, t, "`disable iff`, which Verilator looks at only on clock edges");
    if (listing_is(s, t, "bins illegal_bins") && listing_is(s, listing_seek(s, t, "= ;") + 1, "("))
      rules_name(m, t, "a transition, if it starts from 0, which Verilator has before any sample");
    if (listing_is(s, t, "ignore_bins"))
      rules_name(m, t, "an ignored value, if another bin lists it, where Verilator counts it too");
    if (bin_is_illegal_default(s, t))
      rules_name(m, t, "an illegal bin of `default`, which Verilator never hits");
  }
}
