/* Which bits of a node are the same whatever the inputs are. */
#ifndef TARO_NETLIST_KNOWN_H
#define TARO_NETLIST_KNOWN_H

#include "sim/netlist/netlist.h"

/* Bounds on a value of at most 64 bits. Of a wider one nothing is known. */
typedef struct {
  uint64_t must; /* bits that are always set */
  uint64_t may;  /* bits that are sometimes set */
} known_bits;

static inline uint64_t low_mask(uint32_t width) {
  return width >= 64 ? UINT64_MAX : (UINT64_C(1) << width) - 1;
}

static inline uint32_t bit_length(uint64_t value) {
  return value ? 64 - (uint32_t)__builtin_clzll(value) : 0;
}

static inline known_bits known_nothing(uint32_t width) {
  return (known_bits){0, low_mask(width)};
}

static inline known_bits known_either(known_bits a, known_bits b) {
  return (known_bits){a.must & b.must, a.may | b.may};
}

/* For `x`, from `known`, which has an entry for each node that `x` may name. */
known_bits known_derive(const netlist *n, const node *x, const known_bits *known);

#endif
