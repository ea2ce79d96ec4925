/* The table of one selector, and the logic that picks a value by its rows. */
#ifndef TARO_FRONTEND_TABULATE_TABLE_H
#define TARO_FRONTEND_TABULATE_TABLE_H

#include "sim/frontend/tabulate/diagram.h"

/* The contents of a memory: a constant for each word, or NO_NODE for 0. */
typedef struct {
  uint32_t memory;
  node_id *words; /* stb_ds */
} table_memory;

typedef struct {
  netlist *netlist;
  location at;
  uint32_t rows;
  node_id row; /* the present one */
  table_memory *memories;
  struct table_column *columns;
  uint32_t packed, packed_bits; /* narrow columns share this one of `memories`; none if no bits */
} table;

/* Takes `words`, which has one for each row, and returns the memory's index in the netlist. */
uint32_t table_add_memory(table *t, uint32_t width, node_id *words);

/* `spans` is an stb_ds array, in order. In any other row, the result may be anything. */
node_id table_pick(table *t, const row_span *spans);

/* Roughly the operations that table_pick would add. It stops counting above `most`. */
uint32_t table_cost(table *t, const row_span *spans, uint32_t most);

/* Appends the statements that fill its memories to an stb_ds array, and frees it. */
void table_finish(table *t, statement **fills);

#endif
