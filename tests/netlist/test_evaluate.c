/* evaluate.c against the compiler's own integers, at every width that they can hold. */
#include <inttypes.h>

#include "sim/netlist/evaluate.h"
#include "tests/netlist/dice.h"
#include "tests/netlist/support.h"

typedef unsigned __int128 wide;

static __int128 as_signed(uint64_t value, uint32_t width) {
  return (__int128)value - (value >> (width - 1) ? (__int128)1 << width : 0);
}

static uint64_t power(uint64_t base, uint64_t exponent) {
  uint64_t result = 1;
  for (; exponent; exponent >>= 1, base *= base)
    result *= exponent & 1 ? base : 1;
  return result;
}

/* Before it is cut to the node's width. */
static wide expected(const node *x, uint32_t width, uint64_t a, uint64_t b) {
  __int128 sa = as_signed(a, width);
  __int128 sb = as_signed(b, width);
  switch (x->op) {
  case OP_NOT:
    return ~a;
  case OP_AND:
    return a & b;
  case OP_OR:
    return a | b;
  case OP_XOR:
    return a ^ b;
  case OP_ADD:
    return a + b;
  case OP_SUB:
    return a - b;
  case OP_MUL:
    return (wide)a * b;
  case OP_MULHI:
    return (wide)a * b >> width;
  case OP_DIVU:
    return b ? a / b : 0;
  case OP_MODU:
    return b ? a % b : 0;
  case OP_DIVS:
    return (wide)(sb ? sa / sb : 0);
  case OP_MODS:
    return (wide)(sb ? sa % sb : 0);
  case OP_POW:
    return power(a, b);
  case OP_SHL:
    return b < width ? a << b : 0;
  case OP_SHR:
    return b < width ? a >> b : 0;
  case OP_SAR:
    return (wide)(sa >> (b < width ? b : width));
  case OP_EQ:
    return a == b;
  case OP_LTU:
    return a < b;
  case OP_LTS:
    return sa < sb;
  case OP_PARITY:
    return (wide)__builtin_parityll(a);
  case OP_POPCOUNT:
    return (wide)__builtin_popcountll(a);
  case OP_CONCAT:
    return (wide)a << width | b;
  case OP_SLICE:
    return a >> x->index;
  case OP_ZEXT:
    return a;
  case OP_SEXT:
    return (wide)sa;
  default:
    fail_msg("no native form of %s", op_table[x->op].name);
  }
  return 0;
}

static node shape_node(dice *d, op_code op, node_id leaf, uint32_t width) {
  node x = {op, width, {leaf, op_table[op].arity == 2 ? leaf : NO_NODE}, 0};
  op_shape shape = op_table[op].shape;
  if (shape == SHAPE_COMPARE || shape == SHAPE_REDUCE)
    x.width = 1;
  if (shape == SHAPE_CONCAT || shape == SHAPE_EXTEND)
    x.width += shape == SHAPE_CONCAT ? width : dice_below(d, 65);
  if (shape == SHAPE_SLICE) {
    x.index = dice_below(d, width);
    x.width = dice_between(d, 1, width - x.index);
  }
  return x;
}

static uint64_t draw(dice *d, mpz_ptr value, uint32_t width) {
  uint32_t limbs[2] = {0};
  dice_value(d, limbs, width);
  evaluate_from_limbs(value, limbs, width);
  return limbs[0] | (uint64_t)limbs[1] << 32;
}

static void check_operator(dice *d, const netlist *n, node x) {
  uint32_t width = netlist_width(n, x.args[0]);
  mpz_t result, left, right;
  mpz_inits(result, left, right, NULL);
  uint64_t a = draw(d, left, width);
  uint64_t b = draw(d, right, width);
  evaluate_operator(n, &x, result, (mpz_srcptr[]){left, right, NULL});
  uint32_t limbs[4] = {0};
  evaluate_to_limbs(limbs, x.width, result);
  wide want = expected(&x, width, a, b) & ~(wide)0 >> (128 - x.width);
  for (int i = 0; i < 4; i++)
    if (limbs[i] != (uint32_t)(want >> 32 * i))
      fail_msg("%s(%" PRIx64 ", %" PRIx64 ") at width %u", op_table[x.op].name, a, b, width);
  mpz_clears(result, left, right, NULL);
}

static void operators_agree_with_native_integers(void **unused) {
  (void)unused;
  seed_range seeds = dice_seeds(300);
  for (uint32_t width = 1; width <= 64; width++) {
    dice d = {seeds.first, (uint64_t)width << 32};
    netlist *n = netlist_create();
    node_id leaf = add_input(n, "a", width);
    for (op_code op = OP_NOT; op < OP_COUNT; op++)
      for (uint64_t i = 0; op != OP_MUX && i < seeds.count; i++)
        check_operator(&d, n, shape_node(&d, op, leaf, width));
    netlist_destroy(n);
  }
}

int main(void) {
  const struct CMUnitTest tests[] = {cmocka_unit_test(operators_agree_with_native_integers)};
  return cmocka_run_group_tests(tests, NULL, NULL);
}
