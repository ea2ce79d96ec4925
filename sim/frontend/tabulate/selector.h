/* A selector is a value that many *tests* compare with constants. The tests cut its range into
 * intervals, and each interval has a row of the table. */
#ifndef TARO_FRONTEND_TABULATE_SELECTOR_H
#define TARO_FRONTEND_TABULATE_SELECTOR_H

#include "sim/frontend/tabulate/table.h"

typedef struct {
  node_id value;
  uint64_t *starts; /* stb_ds: of the intervals, in order */
  bool is_dense;    /* a value is its own row, up to the last start; otherwise rows are searched */
  bool is_point;    /* of a thread */
  uint32_t rows;
} selector;

/* The values that have enough tests, in an stb_ds array. */
node_id *selector_find_all(const netlist *n, uint32_t most_plain_arms);

/* `uses` has an entry for each node, which is 0 if the node is dead. The caller frees `starts`. */
selector selector_make(const netlist *n, node_id value, const uint32_t *uses, uint32_t count);

/* The diagram of a node that is one of the tests, or else 0. */
diagram selector_test(const selector *s, diagram_pool *pool, node_id id);

/* The logic that finds the row. */
node_id selector_row(const selector *s, table *t);

#endif
