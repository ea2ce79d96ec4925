/* The state of the pass for one selector, which tabulate.c and merge.c share. */
#ifndef TARO_FRONTEND_TABULATE_TABULATOR_H
#define TARO_FRONTEND_TABULATE_TABULATOR_H

#include "sim/frontend/tabulate/selector.h"

typedef struct {
  diagram diagram; /* 0 if it has none */
  uint32_t tests;  /* how many the diagram stands for */
  node_id plain;   /* the same logic as before, on the new arguments */
  node_id value;   /* what its readers get; NO_NODE until one asks */
} node_facts;

typedef struct {
  netlist *netlist;
  selector selector;
  diagram_pool pool;
  table table;
  uint64_t allowance; /* of pool.effort */
  uint32_t *uses;
  node_facts *facts;
} tabulator;

/* The new node for an old one. */
node_id tabulator_value(tabulator *t, node_id id);

/* As table_pick. */
node_id tabulator_pick(tabulator *t, const row_span *spans);

/* merge.c. Gives the effects and the writes their new nodes. */
void merge_effects(tabulator *t);
void merge_writes(tabulator *t);

#endif
