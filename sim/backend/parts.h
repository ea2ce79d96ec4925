/* Finds the states and memories of a step that hold the limbs of a design's. */
#ifndef TARO_BACKEND_PARTS_H
#define TARO_BACKEND_PARTS_H

#include "sim/step/step.h"

/* Those of the design's item i are parts[first[i]] up to parts[first[i + 1]]. The optimiser may
 * have left none. */
typedef struct {
  uint32_t *first, *parts;
} part_index;

/* `roles` are a step's, for `items` states or memories of the design. */
static inline part_index parts_index(arena *a, const role *roles, uint32_t items) {
  part_index index = {arena_new(a, uint32_t, items + 1),
                      arena_new(a, uint32_t, array_count(roles))};
  array_each (r, roles)
    if (r->kind == ROLE_DESIGN)
      index.first[r->index]++;
  for (uint32_t i = 0; i < items; i++)
    index.first[i + 1] += index.first[i];
  for (uint32_t i = array_count(roles); i-- > 0;)
    if (roles[i].kind == ROLE_DESIGN)
      index.parts[--index.first[roles[i].index]] = i;
  return index;
}

#endif
