#include "sim/netlist/table.h"

#include <string.h>
#include <xxhash.h>

static bool is_wide_constant(const node *x) {
  return x->op == OP_CONST && x->width > 32;
}

static size_t limb_bytes(const node *x) {
  return limb_count(x->width) * sizeof(uint32_t);
}

static bool equal(const netlist *n, const node *a, const node *b) {
  if (is_wide_constant(a) && b->op == OP_CONST && a->width == b->width)
    return memcmp(&n->limbs[a->index], &n->limbs[b->index], limb_bytes(a)) == 0;
  return memcmp(a, b, sizeof *a) == 0;
}

/* The bucket that holds `x`, or the empty one where it belongs. */
static node_id *find_bucket(const netlist *n, const node *x) {
  node_id *buckets = n->table->buckets;
  uint64_t at = is_wide_constant(x) ? XXH3_64bits(&n->limbs[x->index], limb_bytes(x))
                                    : XXH3_64bits(x, sizeof *x);
  for (;; at++) {
    node_id *bucket = &buckets[at & (arrlenu(buckets) - 1)];
    if (*bucket == NO_NODE || equal(n, x, &n->nodes[*bucket]))
      return bucket;
  }
}

static void grow(netlist *n) {
  size_t size = n->table->buckets ? 2 * arrlenu(n->table->buckets) : 1024;
  arrsetlen(n->table->buckets, size);
  memset(n->table->buckets, 0, size * sizeof(node_id));
  for (node_id id = 1; id < array_count(n->nodes); id++)
    *find_bucket(n, &n->nodes[id]) = id;
}

node_id table_intern(netlist *n, node x) {
  if (2 * arrlenu(n->nodes) > arrlenu(n->table->buckets))
    grow(n);
  node_id *bucket = find_bucket(n, &x);
  if (*bucket == NO_NODE) {
    known_bits known = known_derive(n, &x, n->table->known);
    *bucket = array_count(n->nodes);
    arrput(n->nodes, x);
    arrput(n->table->known, known);
  } else if (is_wide_constant(&x)) {
    arrsetlen(n->limbs, x.index);
  }
  return *bucket;
}
