/* Disjoint sets of the numbers below a count. Each set is known by its least member. */
#ifndef TARO_SOLVE_SETS_H
#define TARO_SOLVE_SETS_H

#include <stdint.h>
#include <stdlib.h>

#include "sim/base/arena.h"

/* From malloc. Each number starts alone. */
static inline uint32_t *sets_create(uint32_t count) {
  uint32_t *sets = memory_checked(malloc(((size_t)count + 1) * sizeof *sets));
  for (uint32_t i = 0; i < count; i++)
    sets[i] = i;
  return sets;
}

static inline uint32_t sets_find(uint32_t *sets, uint32_t member) {
  while (sets[member] != member)
    member = sets[member] = sets[sets[member]];
  return member;
}

static inline void sets_join(uint32_t *sets, uint32_t a, uint32_t b) {
  a = sets_find(sets, a);
  b = sets_find(sets, b);
  sets[a > b ? a : b] = a > b ? b : a;
}

#endif
