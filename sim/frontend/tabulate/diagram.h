/* A diagram says which node a value equals, for each row of a table. It is a binary tree over the
 * rows, and a leaf covers all rows below it. Diagrams share their parts, so one more arm in a chain
 * of multiplexers costs only a path from the root. */
#ifndef TARO_FRONTEND_TABULATE_DIAGRAM_H
#define TARO_FRONTEND_TABULATE_DIAGRAM_H

#include "sim/netlist/build.h"

/* An index into diagram_pool.parts; 0 for none. */
typedef uint32_t diagram;

typedef struct {
  diagram low, high;   /* 0 in a leaf */
  node_id first, last; /* in its first and its last row */
  uint32_t changes;    /* from one row to the next */
  bool is_constant;    /* in every row */
} diagram_part;

typedef struct {
  netlist *netlist;
  uint32_t levels; /* there are 2^levels rows */
  diagram_part *parts;
  struct diagram_result *results;
  uint64_t effort;
} diagram_pool;

/* The rows from `start` up to `end`. */
typedef struct {
  uint32_t start, end;
  node_id value;
} row_span;

void diagram_pool_free(diagram_pool *pool);
diagram diagram_leaf(diagram_pool *pool, node_id value);

/* `d`, with another value in these rows. */
diagram diagram_put(diagram_pool *pool, diagram d, row_span span);

/* The operator of `x`, on diagrams. */
diagram diagram_apply(diagram_pool *pool, node x, diagram a, diagram b, diagram c);

diagram_part diagram_whole(const diagram_pool *pool, diagram d);
node_id diagram_at(const diagram_pool *pool, diagram d, uint32_t row);

/* An stb_ds array, in order, which the caller frees. */
row_span *diagram_spans(const diagram_pool *pool, diagram d);

#endif
