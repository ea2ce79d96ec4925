#include "sim/frontend/covergroup/values.h"

#include <sys/param.h>

#include "sim/base/text.h"
#include "sim/frontend/execute/execution.h"

enum {
  MOST_BOXES = 4096,    /* of a conjunction */
  MOST_STEPS = 1 << 16, /* through the values of wildcards */
};

static const value_span all_values = {.high = UINT64_MAX};

static bool names_temporary(lowering *l, const ast *a, const char *prefix) {
  const variable *v = variable_named(l, a);
  return v && v->type->kind == TYPE_BITS && starts_with(v->declaration->name, prefix);
}

static bool is_now(lowering *l, const ast *a) {
  return names_temporary(l, a, "__VcpValue_");
}

static bool is_sampled(lowering *l, const ast *a) {
  return is_now(l, a) || names_temporary(l, a, "__Vprev_");
}

bool values_look_back(lowering *l, const ast *condition) {
  return names_temporary(l, condition, "__Vprev_") ||
         ast_any_child(child, condition, values_look_back(l, child));
}

static uint64_t highest_of(uint64_t width) {
  return UINT64_MAX >> (64 - width);
}

static bool meet_spans(value_span a, value_span b, value_span *both_of) {
  value_span s = {MAX(a.low, b.low), MIN(a.high, b.high), a.mask | b.mask, a.bits | b.bits};
  *both_of = s;
  return s.low <= s.high && !((a.bits ^ b.bits) & a.mask & b.mask) &&
         (s.low < s.high || (s.low & s.mask) == s.bits);
}

/* False if they have no values in common. */
static bool meet(const value_box *a, const value_box *b, value_box *both_of) {
  *both_of = (value_box){.value = a->value ?: b->value,
                         .guard = a->guard ?: b->guard,
                         .is_exact = a->is_exact && b->is_exact};
  return meet_spans(a->now, b->now, &both_of->now) &&
         meet_spans(a->before, b->before, &both_of->before);
}

static value_box *everything(const ast *guard) {
  value_box *boxes = NULL;
  arrput(boxes, ((value_box){all_values, all_values, .guard = guard, .is_exact = guard != NULL}));
  return boxes;
}

static void add_span(lowering *l, value_box **boxes, const ast *value, value_span s) {
  value_box box = {all_values, all_values, is_now(l, value) ? value : NULL, .is_exact = true};
  *(box.value ? &box.now : &box.before) = s;
  if (s.low <= s.high)
    arrput(*boxes, box);
}

static bool is_narrow(lowering *l, const ast *value) {
  return is_sampled(l, value) && lowering_type(l, value)->width <= 64;
}

/* `constant OP value`. Flipping the sign bit puts signed values in order, so a range of those is
 * one of unsigned values on each side of that bit. */
static value_box *compare_values(lowering *l, ast_kind kind, uint64_t constant, const ast *value) {
  uint64_t highest = highest_of(lowering_type(l, value)->width);
  uint64_t sign = kind == AST_LTES || kind == AST_GTES ? highest / 2 + 1 : 0;
  uint64_t low = kind == AST_GTE || kind == AST_GTES ? 0 : constant ^ sign;
  uint64_t high = MIN(highest, kind == AST_LTE || kind == AST_LTES ? highest : constant ^ sign);
  value_box *boxes = NULL;
  if (low < sign)
    add_span(l, &boxes, value, (value_span){.low = low ^ sign, .high = MIN(high, sign - 1) ^ sign});
  if (high >= sign && low <= high)
    add_span(l, &boxes, value, (value_span){.low = MAX(low, sign) ^ sign, .high = high ^ sign});
  return boxes;
}

static const ast *without_extension(const ast *a) {
  return a && a->kind == AST_EXTEND ? a->child : a;
}

static value_box *values_of_comparison(lowering *l, const ast *a) {
  const ast *operand = ast_child(a, LIST_rhsp), *right = without_extension(operand);
  uint64_t constant, mask;
  if (!right || !constant_as_u64(l, ast_child(a, LIST_lhsp), &constant))
    return everything(NULL);
  if (is_narrow(l, right) && (a->kind == AST_EQ || right == operand))
    return compare_values(l, a->kind, constant, right);
  const ast *masked = without_extension(ast_child(right, LIST_rhsp));
  if (a->kind != AST_EQ || right->kind != AST_AND || !is_narrow(l, masked) ||
      !constant_as_u64(l, ast_child(right, LIST_lhsp), &mask) || constant & ~mask)
    return everything(NULL);
  value_box *boxes = NULL;
  add_span(l, &boxes, masked,
           (value_span){0, highest_of(lowering_type(l, masked)->width), mask, constant});
  return boxes;
}

static value_box *values_of_pair(lowering *l, const ast *a) {
  value_box *left = values_of(l, ast_child(a, LIST_lhsp));
  value_box *right = values_of(l, ast_child(a, LIST_rhsp)), *boxes = NULL, common;
  if (a->kind == AST_OR) {
    array_each (box, right)
      arrput(left, *box);
    arrfree(right);
    return left;
  }
  bool is_large = arrlenu(left) * arrlenu(right) > MOST_BOXES;
  array_each (one, is_large ? NULL : left)
    array_each (other, right)
      if (meet(one, other, &common))
        arrput(boxes, common);
  arrfree(left);
  arrfree(right);
  return is_large ? everything(NULL) : boxes;
}

/* Verilator has put each constant on the left, and has made `1 == bit` just `bit`. */
value_box *values_of(lowering *l, const ast *condition) {
  if (!condition || lowering_type(l, condition)->width != 1)
    return everything(NULL);
  switch (condition->kind) {
  case AST_AND:
  case AST_OR:
    return values_of_pair(l, condition);
  case AST_EQ:
  case AST_LTE:
  case AST_GTE:
  case AST_LTES:
  case AST_GTES:
    return values_of_comparison(l, condition);
  case AST_NOT:
    return is_narrow(l, condition->child) ? compare_values(l, AST_EQ, 0, condition->child)
                                          : everything(NULL);
  default:
    return is_narrow(l, condition)
               ? compare_values(l, AST_EQ, 1, condition)
               : everything(names_temporary(l, condition, "__VcpIff_") ? condition : NULL);
  }
}

bool values_overlap(const value_box *some, const value_box *others) {
  value_box common;
  array_each (one, some)
    array_each (other, others)
      if (meet(one, other, &common))
        return true;
  return false;
}

static bool span_has(value_span s, uint64_t value) {
  return s.low <= value && value <= s.high && (value & s.mask) == s.bits;
}

/* The first of the others that has this value after all that `box` allows before it, or NULL. */
static const value_box *find_holder(const value_box *box, uint64_t value, const value_box *others) {
  array_each (other, others)
    if (other->is_exact && span_has(other->now, value) &&
        !memcmp(&other->before, &box->before, sizeof box->before))
      return other;
  return NULL;
}

static bool box_lies_within(const value_box *box, const value_box *others) {
  uint64_t value = box->now.low;
  for (uint32_t steps = 0; steps < MOST_STEPS; steps++, value++) {
    const value_box *holder = find_holder(box, value, others);
    if (!holder && span_has(box->now, value))
      return false;
    value = holder && !holder->now.mask ? holder->now.high : value;
    if (value >= box->now.high)
      return true;
  }
  return false;
}

bool values_lie_within(const value_box *some, const value_box *others) {
  array_each (box, some)
    if (!box_lies_within(box, others))
      return false;
  return true;
}

bool values_are_range(const value_box *boxes) {
  return arrlen(boxes) == 1 && boxes->is_exact && boxes->value && !boxes->now.mask &&
         !memcmp(&boxes->before, &all_values, sizeof all_values);
}

/* In `bins b = {-1}` of a signed byte, the constant has 32 bits. Verilator never hits that bin. */
static void cut_negative(maker *m, ast *a, const ast *value) {
  const type *t = make_type(m, value);
  uint64_t constant, width = make_type(m, a)->width;
  if (is_sampled(m->l, value) && t->is_signed && t->width < width && width <= 64 &&
      constant_as_u64(m->l, a, &constant) &&
      (constant | highest_of(t->width) / 2) == highest_of(width))
    make_replace(m, a, make_constant(m, t, constant & highest_of(t->width)));
}

static void widen(maker *m, ast *a, uint64_t width) {
  uint64_t constant;
  if (make_type(m, a)->width == width)
    return;
  const type *t = make_vector_type(m, width);
  make_replace(m, a,
               constant_as_u64(m->l, a, &constant)
                   ? make_constant(m, t, constant)
                   : make_operator(m, AST_EXTEND, t, make_displace(m, a, AST_BEGIN), NULL));
}

/* Returns whether it is a sampled value, or that under a wildcard's mask. */
static bool fit(maker *m, ast *a) {
  bool has_value = false;
  ast_each_child (child, a)
    has_value |= fit(m, child);
  ast *left = ast_child(a, LIST_lhsp), *right = ast_child(a, LIST_rhsp);
  if (!has_value || !left || !right ||
      (a->kind != AST_AND && a->kind != AST_EQ && a->kind != AST_NEQ) ||
      make_type(m, left)->kind != TYPE_BITS || make_type(m, right)->kind != TYPE_BITS)
    return is_sampled(m->l, a);
  m->at = a;
  if (a->kind != AST_AND)
    cut_negative(m, left, right);
  uint64_t width = MAX(make_type(m, left)->width, make_type(m, right)->width);
  widen(m, left, width);
  widen(m, right, width);
  if (a->kind == AST_AND)
    a->type_id = make_vector_type(m, width)->id;
  return a->kind == AST_AND;
}

void values_fit_widths(maker *m, ast *condition) {
  fit(m, condition);
}
