/* Expressions. Verilator has sized every operand, and signedness lies in the operator. */
#include <stdlib.h>
#include <string.h>

#include "sim/frontend/builtin/builtin_loop.h"
#include "sim/frontend/builtin/real.h"
#include "sim/frontend/builtin/text.h"
#include "sim/frontend/constraint/randomize.h"
#include "sim/frontend/draft/prove.h"
#include "sim/frontend/execute/index.h"
#include "sim/frontend/execute/place.h"
#include "sim/frontend/host/harness_tree.h"
#include "sim/frontend/mutate/selector.h"
#include "sim/frontend/objects/objects.h"
#include "sim/frontend/process/thread.h"

uint32_t width_of(lowering *l, const ast *a) {
  uint64_t width = lowering_type(l, a)->width;
  return width <= NETLIST_MAX_WIDTH ? (uint32_t)width : 1;
}

node_id refused_value(lowering *l, const ast *a) {
  lowering_refuse_node(l, a);
  return number(l, width_of(l, a), 0);
}

node_id evaluate_child(lowering *l, const ast *a, ast_list list) {
  return evaluate(l, ast_child(a, list));
}

node_id evaluate_condition(lowering *l, ast *a) {
  return any(l, evaluate(l, a));
}

node_id evaluate_as(lowering *l, ast *a, const type *t) {
  node_id value = evaluate(l, a);
  if (t->kind == TYPE_STRING)
    return text_fit(l, value, a);
  if (t->width > NETLIST_MAX_WIDTH || t->kind == TYPE_UNSUPPORTED)
    return value;
  if (a && (a->kind == AST_STREAML || a->kind == AST_STREAMR) && bits(l, value) < t->width)
    value = join(l, value, number(l, (uint32_t)t->width - bits(l, value), 0));
  value = resize(l, value, (uint32_t)t->width);
  return aggregate_convert(l, value, lowering_type(l, a), t);
}

static node_id count_ones(lowering *l, node_id a) {
  return netlist_add_unary(l->draft, OP_POPCOUNT, a);
}

/* Every `unique case` is checked by $onehot, and most of them cannot fail. */
static node_id unless_proven(lowering *l, node_id condition) {
  return prove_always(l, condition) ? l->one : condition;
}

static node_id at_most_one(lowering *l, node_id a) {
  return invert(l, any(l, both(l, a, apply_number(l, OP_SUB, a, 1))));
}

static node_id ceiling_log2(lowering *l, node_id a) {
  node_id below = apply_number(l, OP_SUB, a, 1);
  for (uint32_t shift = 1; shift < bits(l, a); shift *= 2)
    below = either(l, below, apply_number(l, OP_SHR, below, shift));
  return choose(l, any(l, a), count_ones(l, below), a);
}

static node_id count_bits(lowering *l, const ast *a, node_id value) {
  static const ast_list controls[] = {LIST_rhsp, LIST_thsp, LIST_fhsp};
  node_id want[2] = {l->zero, l->zero};
  for (size_t i = 0; i < sizeof controls / sizeof *controls; i++) {
    ast *control = ast_child(a, controls[i]);
    node_id known = invert(l, constant_mask(l, control, 1, "xz"));
    node_id bit = resize(l, evaluate(l, control), 1);
    want[0] = either(l, want[0], both(l, known, invert(l, bit)));
    want[1] = either(l, want[1], both(l, known, bit));
  }
  uint32_t width = bits(l, value);
  return count_ones(l, netlist_add_blend(l->draft, value, resize_signed(l, want[1], width),
                                         resize_signed(l, want[0], width)));
}

static node_id evaluate_unary(lowering *l, ast *a) {
  node_id x = evaluate_child(l, a, LIST_lhsp);
  switch (a->kind) {
  case AST_NOT:
    return invert(l, resize(l, x, width_of(l, a)));
  case AST_NEGATE:
    return negate(l, resize(l, x, width_of(l, a)));
  case AST_LOGNOT:
    return invert(l, any(l, x));
  case AST_REDAND:
    return apply(l, OP_EQ, x, ones(l, bits(l, x)));
  case AST_REDOR:
    return any(l, x);
  case AST_REDXOR:
    return netlist_add_unary(l->draft, OP_PARITY, x);
  case AST_EXTENDS:
    return resize_signed(l, x, width_of(l, a));
  case AST_ONEHOT:
    return both(l, unless_proven(l, any(l, x)), unless_proven(l, at_most_one(l, x)));
  case AST_ONEHOT0:
    return unless_proven(l, at_most_one(l, x));
  case AST_COUNTONES:
    return count_ones(l, x);
  case AST_COUNTBITS:
    return count_bits(l, a, x);
  case AST_CLOG2:
    return ceiling_log2(l, x);
  case AST_ISUNKNOWN:
    return l->zero;
  default:
    return x;
  }
}

/* IEEE 1800's table for a negative exponent. Zero to such a power is x, and so 0. */
static node_id power(lowering *l, const ast *a, node_id base, node_id exponent) {
  node_id result = apply(l, OP_POW, base, exponent);
  if (a->kind == AST_POW || a->kind == AST_POWSU)
    return result;
  node_id one = number(l, bits(l, base), 1);
  node_id tiny = choose(l, apply(l, OP_EQ, base, one), one, number(l, bits(l, base), 0));
  if (a->kind == AST_POWSS)
    tiny = choose(l, apply(l, OP_EQ, base, ones(l, bits(l, base))),
                  choose(l, slice(l, exponent, 0, 1), base, one), tiny);
  return choose(l, top_bit(l, exponent), tiny, result);
}

static node_id equality(lowering *l, const ast *a, node_id x, node_id y) {
  const ast *left = ast_child(a, LIST_lhsp);
  const ast *right = ast_child(a, LIST_rhsp);
  uint32_t width = bits(l, x);
  y = aggregate_convert(l, y, lowering_type(l, right), lowering_type(l, left));
  node_id unknown = constant_mask(l, right, width, "xz");
  if (a->kind == AST_EQWILD || a->kind == AST_NEQWILD)
    return apply(l, OP_EQ, both(l, x, invert(l, unknown)), both(l, y, invert(l, unknown)));
  /* No two-state value is identical to an x. */
  if ((a->kind == AST_EQCASE || a->kind == AST_NEQCASE) &&
      unknown != constant_mask(l, left, width, "xz"))
    return l->zero;
  return apply(l, OP_EQ, x, y);
}

/* How a binary node maps to an operator. */
typedef struct {
  op_code op;
  bool is_signed, swapped, inverted;
} binary_rule;

static const binary_rule binary_rules[AST_KIND_COUNT] = {
    [AST_AND] = {OP_AND},
    [AST_OR] = {OP_OR},
    [AST_XOR] = {OP_XOR},
    [AST_ADD] = {OP_ADD},
    [AST_SUB] = {OP_SUB},
    [AST_MUL] = {OP_MUL},
    [AST_MULS] = {OP_MUL, .is_signed = true},
    [AST_DIV] = {OP_DIVU},
    [AST_DIVS] = {OP_DIVS, .is_signed = true},
    [AST_MODDIV] = {OP_MODU},
    [AST_MODDIVS] = {OP_MODS, .is_signed = true},
    [AST_POW] = {OP_POW},
    [AST_POWUS] = {OP_POW},
    [AST_POWSU] = {OP_POW, .is_signed = true},
    [AST_POWSS] = {OP_POW, .is_signed = true},
    [AST_SHIFTL] = {OP_SHL},
    [AST_SHIFTLOVR] = {OP_SHL},
    [AST_SHIFTR] = {OP_SHR},
    [AST_SHIFTROVR] = {OP_SHR},
    [AST_SHIFTRS] = {OP_SAR, .is_signed = true},
    [AST_SHIFTRSOVR] = {OP_SAR, .is_signed = true},
    [AST_EQ] = {OP_EQ},
    [AST_EQCASE] = {OP_EQ},
    [AST_EQWILD] = {OP_EQ},
    [AST_NEQ] = {OP_EQ, .inverted = true},
    [AST_NEQCASE] = {OP_EQ, .inverted = true},
    [AST_NEQWILD] = {OP_EQ, .inverted = true},
    [AST_LT] = {OP_LTU},
    [AST_GT] = {OP_LTU, .swapped = true},
    [AST_GTE] = {OP_LTU, .inverted = true},
    [AST_LTE] = {OP_LTU, .swapped = true, .inverted = true},
    [AST_LTS] = {OP_LTS, .is_signed = true},
    [AST_GTS] = {OP_LTS, .is_signed = true, .swapped = true},
    [AST_GTES] = {OP_LTS, .is_signed = true, .inverted = true},
    [AST_LTES] = {OP_LTS, .is_signed = true, .swapped = true, .inverted = true},
};

static node_id evaluate_binary(lowering *l, ast *a) {
  binary_rule rule = binary_rules[a->kind];
  op_shape shape = op_table[rule.op].shape;
  node_id x = evaluate_child(l, a, LIST_lhsp);
  node_id y = evaluate_child(l, a, LIST_rhsp);
  uint32_t width = max_u32(bits(l, x), shape == SHAPE_SHIFT ? 1 : bits(l, y));
  if (shape != SHAPE_COMPARE)
    width = max_u32(width, width_of(l, a));
  x = netlist_add_resize(l->draft, x, width, rule.is_signed);
  if (shape != SHAPE_SHIFT)
    y = netlist_add_resize(l->draft, y, width, rule.is_signed);
  node_id result = rule.op == OP_POW  ? power(l, a, x, y)
                   : rule.op == OP_EQ ? equality(l, a, x, y)
                   : rule.swapped     ? apply(l, rule.op, y, x)
                                      : apply(l, rule.op, x, y);
  return rule.inverted ? invert(l, result) : result;
}

/* An operand that is not needed has no side effects. */
static node_id evaluate_logical(lowering *l, ast *a) {
  node_id x = evaluate_condition(l, ast_child(a, LIST_lhsp));
  if (a->kind == AST_LOGEQ)
    return apply(l, OP_EQ, x, evaluate_condition(l, ast_child(a, LIST_rhsp)));
  node_id needed = a->kind == AST_LOGOR ? invert(l, x) : x;
  branch b = branch_begin(l, needed);
  node_id y = is_reached(l) ? evaluate_condition(l, ast_child(a, LIST_rhsp)) : l->zero;
  branch_end(l, &b);
  return a->kind == AST_LOGAND ? both(l, x, y) : either(l, invert(l, needed), y);
}

static node_id evaluate_choice(lowering *l, ast *a) {
  const type *t = lowering_type(l, a);
  node_id condition = evaluate_condition(l, ast_child(a, LIST_condp));
  branch b = branch_begin(l, condition);
  node_id first = is_reached(l) ? evaluate_as(l, ast_child(a, LIST_thenp), t) : NO_NODE;
  branch_else(l, &b);
  node_id second = is_reached(l) ? evaluate_as(l, ast_child(a, LIST_elsep), t) : NO_NODE;
  branch_end(l, &b);
  if (!first || !second)
    return first ? first : second ? second : number(l, width_of(l, a), 0);
  uint32_t width = max_u32(bits(l, first), bits(l, second));
  return choose(l, condition, resize(l, first, width), resize(l, second, width));
}

static node_id too_wide(lowering *l, const ast *a) {
  lowering_refuse(l, a, "a value of more than %d bits", NETLIST_MAX_WIDTH);
  return l->zero;
}

static node_id repeat(lowering *l, node_id part, uint32_t count) {
  if (bits(l, part) == 1)
    return resize_signed(l, part, count);
  if (count == 1)
    return part;
  node_id half = repeat(l, part, count / 2);
  return count % 2 ? join(l, part, join(l, half, half)) : join(l, half, half);
}

static node_id evaluate_replicate(lowering *l, ast *a) {
  node_id part = evaluate_child(l, a, LIST_srcp);
  uint64_t count;
  if (!netlist_as_u64(l->draft, evaluate_child(l, a, LIST_countp), &count) || count == 0)
    return refused_value(l, a);
  if (count > NETLIST_MAX_WIDTH / bits(l, part))
    return too_wide(l, a);
  return repeat(l, part, (uint32_t)count);
}

static node_id evaluate_concat(lowering *l, ast *a) {
  node_id high = evaluate_child(l, a, LIST_lhsp);
  node_id low = evaluate_child(l, a, LIST_rhsp);
  return bits(l, high) + bits(l, low) > NETLIST_MAX_WIDTH ? too_wide(l, a) : join(l, high, low);
}

static node_id evaluate_call(lowering *l, ast *a) {
  bool done = ast_has(a, FLAG_HOISTED);
  if (!done && ast_has(a, FLAG_WAITS))
    refuse_unbounded_loop(l, a);
  else if (!done)
    execute_all(l, a, LIST_stmtsp);
  return evaluate_child(l, a, LIST_resultp);
}

/* $c, where it holds no C++ but a number or a Verilog expression, as a barrier to optimisation. */
static node_id evaluate_embedded(lowering *l, const ast *a) {
  ast *only = a->child && !a->child->next ? a->child : NULL;
  if (only && only->kind != AST_TEXT)
    return evaluate(l, only);
  const char *text = ast_text(only, FIELD_text);
  char *end;
  uint64_t value = strtoull(text, &end, 0);
  if (!strcmp(text, "true") || !strcmp(text, "false"))
    return number(l, 1, *text == 't');
  return *text && !*end ? number(l, 64, value) : refused_value(l, a);
}

static node_id constant_driven(lowering *l, const ast *a) {
  node_id value = constant_value(l, a);
  return l->run->floats_high ? either(l, value, constant_mask(l, a, bits(l, value), "xz")) : value;
}

static node_id evaluate_kind(lowering *l, ast *a) {
  if (is_place(a)) {
    place p = place_find(l, a);
    node_id value = place_read(l, &p);
    return value ? value : too_wide(l, a);
  }
  if (binary_rules[a->kind].op != OP_CONST)
    return evaluate_binary(l, a);
  switch (a->kind) {
  case AST_CONST:
    return constant_driven(l, a);
  case AST_INDEX:
  case AST_CUTINDEX:
    return evaluate_index(l, a);
  case AST_SLOT:
    return evaluate_slot(l, a);
  case AST_SOLVE:
    return evaluate_solve(l, a);
  case AST_UNKNOWN_VALUE:
    return evaluate_unknown(l, a);
  case AST_INEXACT:
    return number(l, 1, is_inexact(l, a));
  case AST_MUTANT:
    return selector_evaluate(l, a);
  case AST_CRESET:
    return aggregate_default(l, lowering_type(l, a));
  case AST_CCAST:
  case AST_NOT ... AST_ISUNKNOWN:
    return evaluate_unary(l, a);
  case AST_LOGAND ... AST_LOGEQ:
    return evaluate_logical(l, a);
  case AST_COND:
    return evaluate_choice(l, a);
  case AST_CONCAT:
    return evaluate_concat(l, a);
  case AST_REPLICATE:
    return evaluate_replicate(l, a);
  case AST_EXPRSTMT:
    return evaluate_call(l, a);
  case AST_SFORMATARG:
  case AST_DISABLING:
    return evaluate_child(l, a, LIST_exprp);
  case AST_CEXPR:
    return evaluate_guard(l, a);
  case AST_CEXPRUSER:
    return evaluate_embedded(l, a);
  case AST_LAMBDAARGREF:
    return strchr(a->name, '.') ? l->run->item_index : l->run->item;
  case AST_SAMPLED:
    return evaluate_sampled(l, a);
  case AST_TIME:
  case AST_TIMED:
    return evaluate_time(l, a);
  case AST_RAND:
  case AST_DISTUNIFORM:
  case AST_URANDOMRANGE:
    return evaluate_random(l, a);
  case AST_TESTPLUSARGS ... AST_FOPENMCD:
  case AST_TIMEPRECISION:
    return evaluate_system_function(l, a);
  case AST_IMPORT ... AST_RETURN:
    return evaluate_dpi(l, a);
  case AST_HARNESS:
    return evaluate_harness(l, a);
  case AST_CMETHODHARD:
    return evaluate_method(l, a);
  case AST_INITARRAY:
  case AST_CONSPACKUORSTRUCT:
  case AST_STREAML ... AST_CVTARRAYTOPACKED:
    return evaluate_aggregate(l, a);
  case AST_ADDD ... AST_HYPOTD:
    return evaluate_real(l, a);
  case AST_SFORMATF:
  case AST_CVTPACKSTRING ... AST_TOSTRINGN:
    return evaluate_text(l, a);
  default:
    return refused_value(l, a);
  }
}

node_id evaluate(lowering *l, ast *a) {
  if (!a)
    return refused_value(l, a);
  const type *t = lowering_type(l, a);
  node_id value =
      ast_has(a, FLAG_AHEAD) || is_builtin_loop(a) ? value_left_by(l, a) : evaluate_kind(l, a);
  if (t->kind != TYPE_BITS || (a->kind >= AST_STREAML && a->kind <= AST_CVTARRAYTOPACKED))
    return value;
  return t->width > NETLIST_MAX_WIDTH ? too_wide(l, a) : resize(l, value, (uint32_t)t->width);
}
