#include "sim/solve/bits/triples.h"

#include <stdlib.h>

#include "sim/base/arena.h"

static uint32_t *find_bucket(const triple_table *t, triple x) {
  for (uint32_t at = triple_hash(x);; at++) {
    uint32_t *bucket = &t->buckets[at & t->mask];
    const triple *there = &t->nodes[*bucket];
    if (!*bucket || (there->test == x.test && there->high == x.high && there->low == x.low))
      return bucket;
  }
}

static void resize(triple_table *t, uint32_t size) {
  free(t->buckets);
  t->buckets = memory_checked(calloc(size, sizeof *t->buckets));
  t->mask = size - 1;
  for (uint32_t i = 1; i < array_count(t->nodes); i++)
    *find_bucket(t, t->nodes[i]) = i;
}

triple_table triples_create(void) {
  triple_table t = {0};
  arrsetcap(t.nodes, 256);
  arrput(t.nodes, ((triple){.test = UINT32_MAX}));
  resize(&t, 512);
  return t;
}

void triples_destroy(triple_table *t) {
  arrfree(t->nodes);
  free(t->buckets);
}

bit_ref triples_intern(triple_table *t, triple x) {
  uint32_t flip = x.low & 1;
  x.high ^= flip;
  x.low ^= flip;
  if (2 * array_count(t->nodes) > t->mask)
    resize(t, 4 * (t->mask + 1));
  uint32_t *bucket = find_bucket(t, x);
  if (!*bucket) {
    *bucket = array_count(t->nodes);
    arrput(t->nodes, x);
  }
  return 2 * *bucket + flip;
}
