/* Finds the states and memories of a step that hold the limbs of a design's. */
#ifndef TARO_BACKEND_PARTS_H
#define TARO_BACKEND_PARTS_H

#include "sim/backend/lane_layout.h"

/* Those of the design's item i are parts[first[i]] up to parts[first[i + 1]]. The optimiser may
 * have left none. */
typedef struct {
  uint32_t *first, *parts;
} part_index;

static inline uint32_t parts_count(const lane_layout *l, bool are_memories) {
  return are_memories ? array_count(l->memories) : array_count(l->states);
}

static inline role parts_role(const lane_layout *l, bool are_memories, uint32_t i) {
  return are_memories ? l->memories[i].role : l->states[i].role;
}

/* The design has `items` states or memories. */
static inline part_index parts_index(arena *a, const lane_layout *l, bool are_memories,
                                     uint32_t items) {
  uint32_t count = parts_count(l, are_memories);
  part_index index = {arena_new(a, uint32_t, items + 1), arena_new(a, uint32_t, count)};
  for (uint32_t i = 0; i < count; i++)
    if (parts_role(l, are_memories, i).kind == ROLE_DESIGN)
      index.first[parts_role(l, are_memories, i).index]++;
  for (uint32_t i = 0; i < items; i++)
    index.first[i + 1] += index.first[i];
  for (uint32_t i = count; i-- > 0;)
    if (parts_role(l, are_memories, i).kind == ROLE_DESIGN)
      index.parts[--index.first[parts_role(l, are_memories, i).index]] = i;
  return index;
}

#endif
