/* Which variables a part of the tree reads and writes. */
#ifndef TARO_FRONTEND_DRAFT_USES_H
#define TARO_FRONTEND_DRAFT_USES_H

#include "sim/frontend/draft/variable.h"

enum {
  USE_READ = 1,
  USE_WRITTEN = 2,
  USE_BLOCKING = 4, /* written other than by `<=` */
  USE_EXPOSED = 8,  /* read where no `=` is sure to have come before */
  USE_COUNTED = 16, /* read in that way by an assignment to itself, as in `n = n + 1` */
  USE_COVERED = 32, /* used during the walk: a `=` is sure to have come */
};

/* An stb_ds map from a variable's index to how it is used. The caller frees it. */
typedef struct {
  uint32_t key;
  uint32_t value;
} use;
use *find_uses(lowering *l, const ast *a);

/* Whether it uses one of the variables of the set, which is by index, in one of these ways. */
bool uses_any(lowering *l, const ast *a, const bool *set, uint32_t ways);

/* Adds to the set those that it uses in one of these ways. Returns whether any is new. */
bool uses_collect(lowering *l, const ast *a, bool *set, uint32_t ways);

typedef struct {
  uint64_t lsb, width;
} bit_range;

/* The bits of its variable in which a selection lies. False if an index varies: then they are all
 * that the index can reach. */
bool uses_find_bits(lowering *l, const ast *a, bit_range *range);

#endif
