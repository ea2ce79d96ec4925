#include "sim/netlist/evaluate.h"

#include <assert.h>
#include <string.h>

void evaluate_from_limbs(mpz_ptr value, const uint32_t *limbs, uint32_t width) {
  if (width <= 32)
    mpz_set_ui(value, limbs[0]);
  else
    mpz_import(value, limb_count(width), -1, sizeof *limbs, 0, 0, limbs);
}

void evaluate_to_limbs(uint32_t *limbs, uint32_t width, mpz_srcptr value) {
  assert(mpz_sgn(value) >= 0 && mpz_sizeinbase(value, 2) <= width);
  memset(limbs, 0, limb_count(width) * sizeof *limbs);
  mpz_export(limbs, NULL, -1, sizeof *limbs, 0, 0, value);
}

/* `result` is the two's complement reading of `value`. */
static void to_signed(mpz_ptr result, mpz_srcptr value, uint32_t width) {
  if (mpz_tstbit(value, width - 1))
    mpz_cdiv_r_2exp(result, value, width);
  else
    mpz_set(result, value);
}

static void divide(mpz_ptr result, op_code op, mpz_srcptr a, mpz_srcptr b) {
  if (mpz_sgn(b) == 0)
    mpz_set_ui(result, 0);
  else if (op == OP_DIVU || op == OP_DIVS)
    mpz_tdiv_q(result, a, b);
  else
    mpz_tdiv_r(result, a, b);
}

static void signed_binary(mpz_ptr result, op_code op, mpz_srcptr a, mpz_srcptr b, uint32_t width) {
  mpz_t right;
  mpz_init(right);
  to_signed(result, a, width);
  to_signed(right, b, width);
  if (op == OP_LTS)
    mpz_set_ui(result, mpz_cmp(result, right) < 0);
  else
    divide(result, op, result, right);
  mpz_clear(right);
}

static void power(mpz_ptr result, mpz_srcptr base, mpz_srcptr exponent, uint32_t width) {
  mpz_t modulus;
  mpz_init(modulus);
  mpz_setbit(modulus, width);
  mpz_powm(result, base, exponent, modulus);
  mpz_clear(modulus);
}

static mp_bitcnt_t shift_amount(mpz_srcptr amount, uint32_t width) {
  return mpz_cmp_ui(amount, width) < 0 ? mpz_get_ui(amount) : width;
}

void evaluate_operator(const netlist *n, const node *x, mpz_ptr result, const mpz_srcptr args[3]) {
  mpz_srcptr a = args[0];
  mpz_srcptr b = args[1];
  uint32_t a_width = netlist_width(n, x->args[0]);
  switch (x->op) {
  case OP_NOT:
    mpz_com(result, a);
    break;
  case OP_AND:
    mpz_and(result, a, b);
    return;
  case OP_OR:
    mpz_ior(result, a, b);
    return;
  case OP_XOR:
    mpz_xor(result, a, b);
    return;
  case OP_ADD:
    mpz_add(result, a, b);
    break;
  case OP_SUB:
    mpz_sub(result, a, b);
    break;
  case OP_MUL:
    mpz_mul(result, a, b);
    break;
  case OP_MULHI:
    mpz_mul(result, a, b);
    mpz_fdiv_q_2exp(result, result, x->width);
    break;
  case OP_DIVU:
  case OP_MODU:
    divide(result, x->op, a, b);
    break;
  case OP_DIVS:
  case OP_MODS:
  case OP_LTS:
    signed_binary(result, x->op, a, b, a_width);
    break;
  case OP_POW:
    power(result, a, b, x->width);
    break;
  case OP_SHL:
    mpz_mul_2exp(result, a, shift_amount(b, x->width));
    break;
  case OP_SHR:
    mpz_fdiv_q_2exp(result, a, shift_amount(b, x->width));
    break;
  case OP_SAR:
    to_signed(result, a, a_width);
    mpz_fdiv_q_2exp(result, result, shift_amount(b, x->width));
    break;
  case OP_EQ:
    mpz_set_ui(result, mpz_cmp(a, b) == 0);
    return;
  case OP_LTU:
    mpz_set_ui(result, mpz_cmp(a, b) < 0);
    return;
  case OP_PARITY:
  case OP_POPCOUNT:
    mpz_set_ui(result, mpz_popcount(a));
    break;
  case OP_MUX:
    mpz_set(result, mpz_sgn(a) ? b : args[2]);
    return;
  case OP_CONCAT:
    mpz_mul_2exp(result, a, netlist_width(n, x->args[1]));
    mpz_ior(result, result, b);
    return;
  case OP_SLICE:
    mpz_fdiv_q_2exp(result, a, x->index);
    break;
  case OP_ZEXT:
    mpz_set(result, a);
    return;
  case OP_SEXT:
    to_signed(result, a, a_width);
    break;
  default:
    assert(!"a leaf or a read has no arithmetic");
  }
  mpz_fdiv_r_2exp(result, result, x->width);
}
