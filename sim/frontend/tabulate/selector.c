#include "sim/frontend/tabulate/selector.h"

#include <stdlib.h>

#include "sim/frontend/tabulate/tabulate.h"
#include "sim/netlist/known.h"

/* Each wildcard above a bit that matters doubles the intervals of a test. */
enum { MOST_INNER_WILDCARDS = 4, MOST_ROWS_PER_INTERVAL = 4 };

/* It holds from `least` to `most`, and there with any of the bits of `free` set too. */
typedef struct {
  node_id value; /* NO_NODE if the node is no test */
  uint64_t least, most, free;
} test;

static test test_of(const netlist *n, node_id id) {
  const node *x = &n->nodes[id];
  uint32_t width = netlist_width(n, x->args[0]);
  uint64_t bound = 0, mask = 0;
  if ((x->op != OP_EQ && x->op != OP_LTU) || width > 64)
    return (test){0};
  if (x->op == OP_LTU && netlist_as_u64(n, x->args[0], &bound))
    return (test){bound < low_mask(width) ? x->args[1] : NO_NODE, bound + 1, low_mask(width), 0};
  if (!netlist_as_u64(n, x->args[1], &bound))
    return (test){0};
  if (x->op == OP_LTU)
    return (test){bound ? x->args[0] : NO_NODE, 0, bound - 1, 0};
  const node *masked = &n->nodes[x->args[0]];
  if (masked->op != OP_AND || !netlist_as_u64(n, masked->args[1], &mask) || !mask || bound & ~mask)
    return (test){x->args[0], bound, bound, 0};
  uint64_t below = (mask & -mask) - 1;
  uint64_t free = low_mask(width) & ~mask & ~below;
  bool is_small = __builtin_popcountll(free) <= MOST_INNER_WILDCARDS;
  return (test){is_small ? masked->args[0] : x->args[0], bound, is_small ? bound | below : bound,
                is_small ? free : 0};
}

/* Goes through the subsets of a mask, and returns 0 after the last. */
static uint64_t next_subset(uint64_t subset, uint64_t mask) {
  return (subset - mask) & mask;
}

static bool is_point(const netlist *n, node_id id) {
  const node *x = &n->nodes[id];
  while (x->op == OP_MUX) /* the parent of a fork may have just started it */
    x = &n->nodes[x->args[2]];
  return x->op == OP_STATE && n->states[x->index].origin == ORIGIN_THREAD;
}

node_id *selector_find_all(const netlist *n, uint32_t most_plain_arms) {
  arena scratch = {0};
  uint32_t *tests = arena_new(&scratch, uint32_t, array_count(n->nodes));
  node_id *found = NULL;
  for (node_id id = 1; id < array_count(n->nodes); id++)
    tests[test_of(n, id).value]++;
  for (node_id id = 1; id < array_count(n->nodes); id++)
    if (tests[id] > most_plain_arms || (tests[id] > MOST_PLAIN_POINTS && is_point(n, id)))
      arrput(found, id);
  arena_free(&scratch);
  return found;
}

selector selector_make(const netlist *n, node_id value, const uint32_t *uses, uint32_t count) {
  selector s = {.value = value, .is_point = is_point(n, value)};
  uint64_t top = low_mask(netlist_width(n, value));
  arrput(s.starts, 0);
  for (node_id id = value + 1; id < count; id++) {
    test t = uses[id] ? test_of(n, id) : (test){0};
    for (uint64_t set = 0, more = t.value == value; more; more = set = next_subset(set, t.free)) {
      arrput(s.starts, t.least | set);
      arrput(s.starts, ((t.most | set) + 1) & top);
    }
  }
  qsort(s.starts, arrlenu(s.starts), sizeof *s.starts, array_compare_64);
  uint32_t kept = 1;
  array_each (start, s.starts)
    if (*start != s.starts[kept - 1])
      s.starts[kept++] = *start;
  arrsetlen(s.starts, kept);
  s.is_dense = arrlast(s.starts) < (uint64_t)MOST_ROWS_PER_INTERVAL * kept;
  s.rows = s.is_dense ? (uint32_t)arrlast(s.starts) + 1 : 1U << bit_length(kept - 1);
  return s;
}

/* The first row of the interval that starts at this value. */
static uint32_t row_at(const selector *s, uint64_t value) {
  const uint64_t *start =
      bsearch(&value, s->starts, arrlenu(s->starts), sizeof value, array_compare_64);
  return (uint32_t)(s->is_dense ? value : (uint64_t)(start - s->starts));
}

diagram selector_test(const selector *s, diagram_pool *pool, node_id id) {
  netlist *n = pool->netlist;
  test t = test_of(n, id);
  if (t.value != s->value)
    return 0;
  uint64_t top = low_mask(netlist_width(n, s->value));
  diagram d = diagram_leaf(pool, netlist_add_const(n, 1, 0));
  for (uint64_t set = 0, more = 1; more; more = set = next_subset(set, t.free)) {
    uint32_t end = (t.most | set) == top ? 1U << pool->levels : row_at(s, (t.most | set) + 1);
    d = diagram_put(pool, d, (row_span){row_at(s, t.least | set), end, netlist_add_const(n, 1, 1)});
  }
  return d;
}

/* A binary search, which takes a read and a comparison for each bit of the row. The rows past the
 * last interval repeat it. */
static node_id search_row(const selector *s, table *t, uint32_t levels) {
  netlist *n = t->netlist;
  uint32_t width = netlist_width(n, s->value);
  node_id *words = NULL;
  for (uint32_t row = 0; row < s->rows; row++)
    arrput(words, netlist_add_const(n, width, s->starts[min_u32(row, array_count(s->starts) - 1)]));
  uint32_t starts = table_add_memory(t, width, words);
  node_id row = netlist_add_const(n, levels, 0);
  for (uint32_t level = levels; level-- > 0;) {
    node_id probe = netlist_add_or(n, row, netlist_add_const(n, levels, 1U << level));
    node_id is_before = netlist_add_binary(n, OP_LTU, s->value, netlist_add_read(n, starts, probe));
    row = netlist_add_mux(n, is_before, row, probe);
  }
  return row;
}

node_id selector_row(const selector *s, table *t) {
  netlist *n = t->netlist;
  uint32_t levels = bit_length((s->rows - 1) | 1);
  if (!s->is_dense)
    return search_row(s, t, levels);
  return netlist_add_mux(n, netlist_add_below(n, s->value, s->rows),
                         netlist_add_resize(n, s->value, levels, false),
                         netlist_add_const(n, levels, s->rows - 1));
}
