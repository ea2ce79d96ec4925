/* Rules for operators that only move bits. A shift by a constant becomes a slice. */
#include "sim/netlist/simplify.h"

static node_id zeros(netlist *n, uint32_t width) {
  return netlist_add_const(n, width, 0);
}

static node_id slice_of_concat(netlist *n, node x) {
  node_id from = x.args[0];
  uint32_t lsb = x.index;
  while (n->nodes[from].op == OP_CONCAT && x.width < netlist_width(n, from)) {
    node_id high = n->nodes[from].args[0];
    node_id low = n->nodes[from].args[1];
    uint32_t border = netlist_width(n, low);
    if (lsb >= border) {
      from = high;
      lsb -= border;
    } else if (lsb + x.width <= border) {
      from = low;
    } else {
      node_id below = netlist_add_slice(n, low, lsb, border - lsb);
      return netlist_add_concat(n, netlist_add_slice(n, high, 0, lsb + x.width - border), below);
    }
  }
  return netlist_add_slice(n, from, lsb, x.width);
}

static node_id slice_of_extension(netlist *n, node x, node from) {
  node_id inner = from.args[0];
  uint32_t width = netlist_width(n, inner);
  bool is_signed = from.op == OP_SEXT;
  if (x.index >= width)
    return is_signed ? netlist_add_resize(n, netlist_add_top_bit(n, inner), x.width, true)
                     : zeros(n, x.width);
  uint32_t inside = width - x.index < x.width ? width - x.index : x.width;
  return netlist_add_resize(n, netlist_add_slice(n, inner, x.index, inside), x.width, is_signed);
}

static node_id simplify_slice(netlist *n, node x) {
  node from = n->nodes[x.args[0]];
  if (x.width == from.width)
    return x.args[0];
  switch (from.op) {
  case OP_SLICE:
    return netlist_add_slice(n, from.args[0], from.index + x.index, x.width);
  case OP_CONCAT:
    return slice_of_concat(n, x);
  case OP_ZEXT:
  case OP_SEXT:
    return slice_of_extension(n, x, from);
  case OP_NOT:
    return netlist_add_not(n, netlist_add_slice(n, from.args[0], x.index, x.width));
  case OP_MUX:
    if (netlist_constant(n, from.args[1]) && netlist_constant(n, from.args[2])) {
      node_id if_true = netlist_add_slice(n, from.args[1], x.index, x.width);
      node_id if_false = netlist_add_slice(n, from.args[2], x.index, x.width);
      return netlist_add_mux(n, from.args[0], if_true, if_false);
    }
    return NO_NODE;
  default:
    return NO_NODE;
  }
}

/* A bit of a node, traced to where it is made. */
typedef struct {
  node_id source;
  uint32_t bit;
} wire;

static wire trace_top_bit(const netlist *n, node_id id) {
  while (n->nodes[id].op == OP_SEXT || n->nodes[id].op == OP_CONCAT)
    id = n->nodes[id].args[0];
  const node *x = &n->nodes[id];
  return x->op == OP_SLICE ? (wire){x->args[0], x->index + x->width - 1} : (wire){id, x->width - 1};
}

static bool repeats_one_bit(const netlist *n, const node *x) {
  return x->width == 1 || (x->op == OP_SEXT && netlist_width(n, x->args[0]) == 1);
}

/* {high, low} without a concatenation between them, or NO_NODE. */
static node_id join(netlist *n, node_id high_id, node_id low_id) {
  node high = n->nodes[high_id];
  node low = n->nodes[low_id];
  uint32_t width = high.width + low.width;
  if (high.op == OP_CONST && low.op == OP_CONST)
    return netlist_add_concat(n, high_id, low_id);
  if (high.op == OP_SLICE && low.op == OP_SLICE && high.args[0] == low.args[0] &&
      high.index == low.index + low.width)
    return netlist_add_slice(n, low.args[0], low.index, width);
  if (!repeats_one_bit(n, &high))
    return NO_NODE;
  wire repeated = trace_top_bit(n, high_id);
  wire top = trace_top_bit(n, low_id);
  bool extends = repeated.source == top.source && repeated.bit == top.bit;
  return extends ? netlist_add_resize(n, low_id, width, true) : NO_NODE;
}

static node_id simplify_concat(netlist *n, node x) {
  node high = n->nodes[x.args[0]];
  node low = n->nodes[x.args[1]];
  if (netlist_is_zero(n, x.args[0]))
    return netlist_add_resize(n, x.args[1], x.width, false);
  node_id joined = join(n, x.args[0], x.args[1]);
  if (joined)
    return joined;
  if (high.op == OP_ZEXT)
    return netlist_add_resize(n, netlist_add_concat(n, high.args[0], x.args[1]), x.width, false);
  joined = low.op == OP_CONCAT ? join(n, x.args[0], low.args[0]) : NO_NODE;
  if (joined)
    return netlist_add_concat(n, joined, low.args[1]);
  joined = high.op == OP_CONCAT ? join(n, high.args[1], x.args[1]) : NO_NODE;
  return joined ? netlist_add_concat(n, high.args[0], joined) : NO_NODE;
}

static node_id simplify_extension(netlist *n, node x) {
  node from = n->nodes[x.args[0]];
  if (from.width == x.width)
    return x.args[0];
  if (from.op == x.op || (from.op == OP_ZEXT && netlist_width(n, from.args[0]) < from.width))
    return netlist_add_resize(n, from.args[0], x.width, from.op == OP_SEXT);
  return NO_NODE;
}

static node_id shift_by(netlist *n, node x, uint32_t amount) {
  node_id a = x.args[0];
  if (amount == 0)
    return a;
  if (amount == x.width)
    return x.op == OP_SAR ? netlist_add_resize(n, netlist_add_top_bit(n, a), x.width, true)
                          : zeros(n, x.width);
  if (x.op == OP_SHL) {
    node_id kept = netlist_add_slice(n, a, 0, x.width - amount);
    return netlist_add_concat(n, kept, zeros(n, amount));
  }
  node_id kept = netlist_add_slice(n, a, amount, x.width - amount);
  return netlist_add_resize(n, kept, x.width, x.op == OP_SAR);
}

static node_id simplify_shift(netlist *n, node x) {
  uint64_t amount = x.width;
  if (netlist_is_zero(n, x.args[0]))
    return x.args[0];
  if (n->nodes[x.args[1]].op == OP_ZEXT)
    return netlist_add_binary(n, x.op, x.args[0], n->nodes[x.args[1]].args[0]);
  if (!netlist_constant(n, x.args[1]))
    return NO_NODE;
  netlist_as_u64(n, x.args[1], &amount);
  return shift_by(n, x, amount < x.width ? (uint32_t)amount : x.width);
}

node_id simplify_wiring(netlist *n, node x) {
  switch (x.op) {
  case OP_SLICE:
    return simplify_slice(n, x);
  case OP_CONCAT:
    return simplify_concat(n, x);
  case OP_ZEXT:
  case OP_SEXT:
    return simplify_extension(n, x);
  default:
    return simplify_shift(n, x);
  }
}
