/* The builder makes nodes. It checks widths, folds constants, simplifies, and shares
 * equal nodes, so what it returns may be an older node or have another operator. A width that
 * does not fit the operator is the caller's bug, and an assertion. */
#ifndef TARO_NETLIST_BUILD_H
#define TARO_NETLIST_BUILD_H

#include "sim/netlist/netlist.h"

static inline uint32_t min_u32(uint32_t a, uint32_t b) {
  return a < b ? a : b;
}
static inline uint32_t max_u32(uint32_t a, uint32_t b) {
  return a > b ? a : b;
}

/* Why `x` cannot be a node of `n`, or NULL if it can. For readers of files. */
const char *netlist_check_node(const netlist *n, const node *x);

/* Any node but a constant. */
node_id netlist_add(netlist *n, node x);

/* As netlist_add, but only shares: it keeps a stored netlist as it was written. */
node_id netlist_add_exact(netlist *n, node x);

/* Bits above `width` are ignored. */
node_id netlist_add_limbs(netlist *n, uint32_t width, const uint32_t *limbs);
node_id netlist_add_const(netlist *n, uint32_t width, uint64_t value);
node_id netlist_add_ones(netlist *n, uint32_t width);

/* OP_INPUT, OP_STATE, OP_SEED or OP_TIME. The input or state must exist. */
node_id netlist_add_leaf(netlist *n, op_code op, uint32_t index);
node_id netlist_add_read(netlist *n, uint32_t memory_index, node_id address);

/* Operators whose width follows from their arguments. */
node_id netlist_add_unary(netlist *n, op_code op, node_id a);
node_id netlist_add_binary(netlist *n, op_code op, node_id a, node_id b);
node_id netlist_add_mux(netlist *n, node_id select, node_id if_true, node_id if_false);
node_id netlist_add_slice(netlist *n, node_id a, uint32_t lsb, uint32_t width);

/* Truncates, or extends with zeros or with the top bit. */
node_id netlist_add_resize(netlist *n, node_id a, uint32_t width, bool is_signed);

/* `whole`, with `part` in the place of its bits from `lsb` up. */
node_id netlist_add_insert(netlist *n, node_id whole, uint32_t lsb, node_id part);

/* One bit: a != 0. */
node_id netlist_add_any(netlist *n, node_id a);

/* One bit: a < bound, whatever the width of a. */
node_id netlist_add_below(netlist *n, node_id a, uint64_t bound);

/* Each bit from one value or the other, as the mask's bit says. */
node_id netlist_add_blend(netlist *n, node_id mask, node_id where_set, node_id where_clear);

static inline node_id netlist_add_top_bit(netlist *n, node_id a) {
  return netlist_add_slice(n, a, netlist_width(n, a) - 1, 1);
}
static inline node_id netlist_add_not(netlist *n, node_id a) {
  return netlist_add_unary(n, OP_NOT, a);
}
static inline node_id netlist_add_and(netlist *n, node_id a, node_id b) {
  return netlist_add_binary(n, OP_AND, a, b);
}
static inline node_id netlist_add_or(netlist *n, node_id a, node_id b) {
  return netlist_add_binary(n, OP_OR, a, b);
}
static inline node_id netlist_add_eq(netlist *n, node_id a, node_id b) {
  return netlist_add_binary(n, OP_EQ, a, b);
}
static inline node_id netlist_add_concat(netlist *n, node_id high, node_id low) {
  return netlist_add_binary(n, OP_CONCAT, high, low);
}

/* What a memory's word reads as once `write` is made, if it read as `before` at `address`. */
node_id netlist_add_bypass(netlist *n, const memory_write *write, node_id address, node_id before);

bool netlist_is_zero(const netlist *n, node_id id);
bool netlist_is_ones(const netlist *n, node_id id);

/* Whether the node is a constant below 2^64, and which. */
bool netlist_as_u64(const netlist *n, node_id id, uint64_t *value);

#endif
