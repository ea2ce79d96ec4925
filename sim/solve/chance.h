/* The solver's random numbers: SplitMix64. Results that users store depend on it. */
#ifndef TARO_SOLVE_CHANCE_H
#define TARO_SOLVE_CHANCE_H

#include <stdint.h>

typedef struct {
  uint64_t state;
} chance;

static inline uint64_t chance_word(chance *c) {
  uint64_t x = c->state += UINT64_C(0x9e3779b97f4a7c15);
  x = (x ^ x >> 30) * UINT64_C(0xbf58476d1ce4e5b9);
  x = (x ^ x >> 27) * UINT64_C(0x94d049bb133111eb);
  return x ^ x >> 31;
}

static inline uint64_t chance_below(chance *c, uint64_t bound) {
  return (uint64_t)((__uint128_t)chance_word(c) * bound >> 64);
}

/* Seeds that are close together give unrelated streams. */
static inline chance chance_start(uint64_t seed, uint64_t stream) {
  chance c = {chance_word(&(chance){seed}) ^ stream};
  return (chance){chance_word(&c)};
}

#endif
