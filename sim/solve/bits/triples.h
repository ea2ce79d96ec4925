/* A table of distinct if-then-else nodes, which gates and decision diagrams both are. */
#ifndef TARO_SOLVE_BITS_TRIPLES_H
#define TARO_SOLVE_BITS_TRIPLES_H

#include "sim/base/array.h"

/* Twice a node's index, plus one if it is inverted. Node 0 is the constant zero. */
typedef uint32_t bit_ref;
enum { BIT_ZERO, BIT_ONE };

typedef struct {
  uint32_t test;
  bit_ref high, low;
} triple;

typedef struct {
  triple *nodes;     /* stb_ds */
  uint32_t *buckets; /* open addressing, and at most half full */
  uint32_t mask;
} triple_table;

static inline uint32_t triple_hash(triple x) {
  uint64_t sum = x.test * UINT64_C(0x9e3779b97f4a7c15) + x.high * UINT64_C(0xbf58476d1ce4e5b9) +
                 x.low * UINT64_C(0x94d049bb133111eb);
  return (uint32_t)(sum >> 32);
}

/* Node 0 has a test of UINT32_MAX. */
triple_table triples_create(void);
void triples_destroy(triple_table *t);

/* Finds or adds the node. A stored one's `low` is never inverted. */
bit_ref triples_intern(triple_table *t, triple x);

/* With its arms inverted if the reference is. */
static inline triple triples_get(const triple_table *t, bit_ref ref) {
  triple x = t->nodes[ref >> 1];
  return (triple){x.test, x.high ^ (ref & 1), x.low ^ (ref & 1)};
}

#endif
