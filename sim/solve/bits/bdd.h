/* Binary decision diagrams. A node's test is a level, and level 0 is at the top. Nothing is freed
 * before the whole is, which the bound on the effort allows. */
#ifndef TARO_SOLVE_BITS_BDD_H
#define TARO_SOLVE_BITS_BDD_H

#include <stdbool.h>

#include "sim/solve/bits/triples.h"

/* Operations recurse once for each level, on a coroutine's stack. */
enum { BDD_MOST_LEVELS = 4096 };

typedef struct {
  triple_table table;
  struct bdd_result *cache;
  uint32_t cache_mask;
  uint32_t projections;
  int64_t effort; /* steps that are left, each of which makes at most one node */
} bdd_store;

bdd_store bdd_create(int64_t effort);
void bdd_destroy(bdd_store *b);

/* From then on, results mean nothing. */
static inline bool bdd_gave_up(const bdd_store *b) {
  return b->effort < 0;
}

/* A constant's test is UINT32_MAX. */
static inline triple bdd_node(const bdd_store *b, bit_ref f) {
  return triples_get(&b->table, f);
}

/* What `f` is where the variable has this value. `f` tests nothing above that level. */
static inline bit_ref bdd_follow(const bdd_store *b, bit_ref f, uint32_t level, bool value) {
  triple x = bdd_node(b, f);
  return x.test != level ? f : value ? x.high : x.low;
}

bit_ref bdd_variable(bdd_store *b, uint32_t level);
bit_ref bdd_choose(bdd_store *b, bit_ref test, bit_ref high, bit_ref low);

static inline bit_ref bdd_and(bdd_store *b, bit_ref f, bit_ref g) {
  return bdd_choose(b, f, g, BIT_ZERO);
}

/* Whether some values of the levels that have their flags satisfy `f`. */
bit_ref bdd_project(bdd_store *b, bit_ref f, const bool *is_dropped);

#endif
