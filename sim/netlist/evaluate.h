/* What each operator computes, on GMP's integers. Generated code shares none of this. */
#ifndef TARO_NETLIST_EVALUATE_H
#define TARO_NETLIST_EVALUATE_H

#include <gmp.h>

#include "sim/netlist/netlist.h"

/* The value of `x`, which is neither a leaf nor a read, from its arguments' values. `result` must
 * not be one of them. */
void evaluate_operator(const netlist *n, const node *x, mpz_ptr result, const mpz_srcptr args[3]);

void evaluate_from_limbs(mpz_ptr value, const uint32_t *limbs, uint32_t width);
void evaluate_to_limbs(uint32_t *limbs, uint32_t width, mpz_srcptr value);

/* ---- The same on machine words, for speed. evaluate_operator is their definition. ---- */

/* A node that, like its arguments, has at most 64 bits. */
typedef struct {
  uint8_t op, width;
  uint8_t a_width, b_width;
  uint32_t index;
} word_operator;

static inline bool word_operator_fits(const netlist *n, const node *x) {
  return x->width <= 64 && netlist_width(n, x->args[0]) <= 64 &&
         netlist_width(n, x->args[1]) <= 64 && x->op != OP_POW;
}

static inline word_operator word_operator_of(const netlist *n, const node *x) {
  return (word_operator){x->op, x->width, netlist_width(n, x->args[0]),
                         netlist_width(n, x->args[1]), x->index};
}

static inline int64_t word_signed(uint64_t value, uint32_t width) {
  return (int64_t)(value << (64 - width)) >> (64 - width);
}

/* For any but a leaf, a read and a multiplexer. The result may have bits above its width. */
static inline __attribute__((always_inline)) uint64_t word_operate(word_operator x, uint64_t a,
                                                                   uint64_t b) {
  switch (x.op) {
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
    return a * b;
  case OP_MULHI:
    return (uint64_t)((__uint128_t)a * b >> x.width);
  case OP_DIVU:
    return b ? a / b : 0;
  case OP_MODU:
    return b ? a % b : 0;
  case OP_DIVS:
    return b ? (uint64_t)((__int128_t)word_signed(a, x.width) / word_signed(b, x.width)) : 0;
  case OP_MODS:
    return b ? (uint64_t)((__int128_t)word_signed(a, x.width) % word_signed(b, x.width)) : 0;
  case OP_SHL:
    return b < 64 ? a << b : 0;
  case OP_SHR:
    return b < 64 ? a >> b : 0;
  case OP_SAR:
    return (uint64_t)(word_signed(a, x.width) >> (b < 64 ? b : 63));
  case OP_EQ:
    return a == b;
  case OP_LTU:
    return a < b;
  case OP_LTS:
    return word_signed(a, x.a_width) < word_signed(b, x.a_width);
  case OP_PARITY:
  case OP_POPCOUNT:
    return (uint64_t)__builtin_popcountll(a);
  case OP_CONCAT:
    return a << x.b_width | b;
  case OP_SLICE:
    return a >> x.index;
  case OP_SEXT:
    return (uint64_t)word_signed(a, x.a_width);
  default:
    return a;
  }
}

#endif
