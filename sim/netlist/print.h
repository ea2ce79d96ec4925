/* A netlist as text, for people and for tests. Nothing reads it back. */
#ifndef TARO_NETLIST_PRINT_H
#define TARO_NETLIST_PRINT_H

#include <stdio.h>

#include "sim/netlist/netlist.h"

/* One line for each declaration, operator, update, write, effect, statement and signal. */
void netlist_print(const netlist *n, FILE *stream);

/* One node as a nested expression, such as "add(a, slice(b, 4, 8))". Operators more than `depth`
 * deep are named by their numbers. */
void netlist_print_expression(const netlist *n, node_id id, uint32_t depth, FILE *stream);

/* A value in hex, without leading zeros. */
void netlist_print_limbs(const uint32_t *limbs, uint32_t width, FILE *stream);

#endif
