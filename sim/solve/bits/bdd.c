#include "sim/solve/bits/bdd.h"

#include <stdlib.h>

#include "sim/base/arena.h"

enum { FIRST_CACHE = 512, LARGEST_CACHE = 1 << 18 };

/* The key of a projection has BIT_ONE as its test. */
struct bdd_result {
  triple key;
  bit_ref value;
};

static void resize_cache(bdd_store *b, uint32_t size) {
  free(b->cache);
  b->cache = memory_checked(calloc(size, sizeof *b->cache));
  b->cache_mask = size - 1;
}

bdd_store bdd_create(int64_t effort) {
  bdd_store b = {triples_create(), .effort = effort};
  resize_cache(&b, FIRST_CACHE);
  return b;
}

void bdd_destroy(bdd_store *b) {
  triples_destroy(&b->table);
  free(b->cache);
}

static bool recall(const bdd_store *b, triple key, bit_ref *value) {
  const struct bdd_result *r = &b->cache[triple_hash(key) & b->cache_mask];
  *value = r->value;
  return r->key.test == key.test && r->key.high == key.high && r->key.low == key.low;
}

static bit_ref remember(bdd_store *b, triple key, bit_ref value) {
  if (b->cache_mask < b->table.mask && b->cache_mask + 1 < LARGEST_CACHE)
    resize_cache(b, 2 * (b->cache_mask + 1));
  b->cache[triple_hash(key) & b->cache_mask] = (struct bdd_result){key, value};
  return value;
}

static bit_ref decide(bdd_store *b, uint32_t level, bit_ref high, bit_ref low) {
  return high == low ? low : triples_intern(&b->table, (triple){level, high, low});
}

bit_ref bdd_variable(bdd_store *b, uint32_t level) {
  return decide(b, level, BIT_ONE, BIT_ZERO);
}

bit_ref bdd_choose(bdd_store *b, bit_ref test, bit_ref high, bit_ref low) {
  if (test <= BIT_ONE)
    return test ? high : low;
  triple key = test & 1 ? (triple){test ^ 1, low, high} : (triple){test, high, low};
  key.high = key.high >> 1 == test >> 1 ? key.high == key.test : key.high;
  key.low = key.low >> 1 == test >> 1 ? key.low != key.test : key.low;
  if (key.high == key.low)
    return key.low;
  if (key.high <= BIT_ONE && key.low <= BIT_ONE)
    return key.test ^ key.low;
  uint32_t flip = key.low & 1;
  key.high ^= flip;
  key.low ^= flip;
  bit_ref result;
  if (recall(b, key, &result))
    return result ^ flip;
  if (--b->effort < 0)
    return BIT_ZERO;
  uint32_t level = bdd_node(b, key.test).test;
  level = bdd_node(b, key.high).test < level ? bdd_node(b, key.high).test : level;
  level = bdd_node(b, key.low).test < level ? bdd_node(b, key.low).test : level;
  bit_ref arms[2];
  for (int value = 0; value < 2; value++)
    arms[value] =
        bdd_choose(b, bdd_follow(b, key.test, level, value), bdd_follow(b, key.high, level, value),
                   bdd_follow(b, key.low, level, value));
  return remember(b, key, decide(b, level, arms[1], arms[0])) ^ flip;
}

static bit_ref project(bdd_store *b, bit_ref f, const bool *is_dropped) {
  triple key = {BIT_ONE, f, b->projections}, x = bdd_node(b, f);
  bit_ref result;
  if (f <= BIT_ONE)
    return f;
  if (recall(b, key, &result))
    return result;
  if (--b->effort < 0)
    return BIT_ZERO;
  bit_ref low = project(b, x.low, is_dropped);
  if (is_dropped[x.test] && low == BIT_ONE)
    return remember(b, key, low);
  bit_ref high = project(b, x.high, is_dropped);
  return remember(b, key,
                  is_dropped[x.test] ? bdd_choose(b, low, BIT_ONE, high)
                                     : decide(b, x.test, high, low));
}

bit_ref bdd_project(bdd_store *b, bit_ref f, const bool *is_dropped) {
  b->projections++;
  return project(b, f, is_dropped);
}
