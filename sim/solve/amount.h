/* Floating point for counts of solutions, which reach 2^4096. It is done in integers, so that every
 * machine rounds alike. */
#ifndef TARO_SOLVE_AMOUNT_H
#define TARO_SOLVE_AMOUNT_H

#include <assert.h>
#include <math.h>
#include <stdbool.h>

#include "sim/netlist/known.h"
#include "sim/solve/chance.h"

/* mantissa * 2^exponent. The mantissa is 0, or has exactly 63 bits. */
typedef struct {
  uint64_t mantissa;
  int64_t exponent;
} amount;

static inline amount amount_make(__uint128_t value, int64_t exponent) {
  int excess = (int)(value >> 64 ? 64 + bit_length(value >> 64) : bit_length(value)) - 63;
  return (amount){(uint64_t)(excess > 0 ? value >> excess : value << -excess), exponent + excess};
}

/* The mantissa that `a` has at an exponent that is not below its own. */
static inline uint64_t amount_aligned(amount a, int64_t exponent) {
  return a.mantissa && exponent - a.exponent < 64 ? a.mantissa >> (exponent - a.exponent) : 0;
}

static inline amount amount_add(amount a, amount b) {
  if (!a.mantissa || !b.mantissa)
    return a.mantissa ? a : b;
  int64_t exponent = a.exponent > b.exponent ? a.exponent : b.exponent;
  return amount_make(amount_aligned(a, exponent) + amount_aligned(b, exponent), exponent);
}

static inline amount amount_mean(amount a, amount b) {
  amount sum = amount_add(a, b);
  return (amount){sum.mantissa, sum.exponent - 1};
}

static inline amount amount_times(amount a, amount b) {
  return amount_make((__uint128_t)a.mantissa * b.mantissa, a.exponent + b.exponent);
}

static inline amount amount_over(amount a, amount b) {
  assert(b.mantissa);
  return amount_make(((__uint128_t)a.mantissa << 64) / b.mantissa, a.exponent - b.exponent - 64);
}

/* a / (a + b), which are not both zero. */
static inline double amount_share(amount a, amount b) {
  amount share = amount_over(a, amount_add(a, b));
  return ldexp((double)share.mantissa, share.exponent < -1000 ? -1000 : (int)share.exponent);
}

/* True with that probability. */
static inline bool amount_wins(chance *c, amount a, amount b) {
  amount sum = amount_add(a, b);
  return chance_below(c, sum.mantissa) < amount_aligned(a, sum.exponent);
}

#endif
