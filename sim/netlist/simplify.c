/* Rules for arithmetic and comparisons, which narrow an operation to the bits that can be set. */
#include "sim/netlist/simplify.h"

#include "sim/netlist/table.h"

/* How many low bits of the node can be set, where cutting off the rest costs nothing. */
static uint32_t used_width(const netlist *n, node_id id) {
  const node *x = &n->nodes[id];
  uint64_t value = 0;
  if (netlist_as_u64(n, id, &value))
    return value ? bit_length(value) : 1;
  return x->op == OP_ZEXT ? netlist_width(n, x->args[0]) : x->width;
}

/* `x` done at `width` bits, if that is fewer. */
static node_id narrowed(netlist *n, node x, uint32_t width) {
  if (width >= netlist_width(n, x.args[0]))
    return NO_NODE;
  node_id a = netlist_add_slice(n, x.args[0], 0, width);
  node_id b = netlist_add_slice(n, x.args[1], 0, width);
  return netlist_add_resize(n, netlist_add_binary(n, x.op, a, b), x.width, false);
}

static uint32_t used_by_both(const netlist *n, node x) {
  return max_u32(used_width(n, x.args[0]), used_width(n, x.args[1]));
}

/* As in `$time + 5`, which is never `$time`. */
static bool is_offset_from(const netlist *n, node_id id, node_id base) {
  const node *x = &n->nodes[id];
  return x->op == OP_ADD && x->args[0] == base && netlist_constant(n, x->args[1]) &&
         !netlist_is_zero(n, x->args[1]);
}

static node_id simplify_eq(netlist *n, node x) {
  node a = n->nodes[x.args[0]];
  node_id b = x.args[1];
  if (x.args[0] == b)
    return netlist_add_const(n, 1, 1);
  if (is_offset_from(n, x.args[0], b) || is_offset_from(n, b, x.args[0]))
    return netlist_add_const(n, 1, 0);
  if (a.width == 1)
    return netlist_add_not(n, netlist_add_binary(n, OP_XOR, x.args[0], b));
  if (netlist_constant(n, b) && a.op == OP_NOT)
    return netlist_add_eq(n, a.args[0], netlist_add_not(n, b));
  if (netlist_constant(n, b) && a.op == OP_MUX && netlist_constant(n, a.args[1]) &&
      netlist_constant(n, a.args[2])) {
    node_id if_true = netlist_add_eq(n, a.args[1], b);
    return netlist_add_mux(n, a.args[0], if_true, netlist_add_eq(n, a.args[2], b));
  }
  return narrowed(n, x, used_by_both(n, x));
}

static node_id simplify_less(netlist *n, node x) {
  node_id a = x.args[0];
  node_id b = x.args[1];
  uint32_t width = netlist_width(n, a);
  if (a == b)
    return netlist_add_const(n, 1, 0);
  if (width == 1)
    return x.op == OP_LTU ? netlist_add_and(n, netlist_add_not(n, a), b)
                          : netlist_add_and(n, a, netlist_add_not(n, b));
  if (x.op == OP_LTS && netlist_is_zero(n, b))
    return netlist_add_slice(n, a, width - 1, 1);
  if (x.op == OP_LTS)
    return used_by_both(n, x) < width ? netlist_add_binary(n, OP_LTU, a, b) : NO_NODE;
  if (netlist_is_zero(n, b))
    return netlist_add_const(n, 1, 0);
  return netlist_is_zero(n, a) ? netlist_add_any(n, b) : narrowed(n, x, used_by_both(n, x));
}

static node_id simplify_sum(netlist *n, node x) {
  node a = n->nodes[x.args[0]];
  node_id b = x.args[1];
  if (netlist_is_zero(n, b))
    return x.args[0];
  if (x.width == 1)
    return netlist_add_binary(n, OP_XOR, x.args[0], b);
  if (x.op == OP_SUB)
    return x.args[0] == b ? netlist_add_const(n, x.width, 0) : NO_NODE;
  if (a.op == OP_ADD && netlist_constant(n, a.args[1]) && netlist_constant(n, b))
    return netlist_add_binary(n, OP_ADD, a.args[0], netlist_add_binary(n, OP_ADD, a.args[1], b));
  return narrowed(n, x, used_by_both(n, x) + 1);
}

/* Multiplying or dividing by a power of two only moves bits. */
static node_id simplify_product(netlist *n, node x) {
  uint64_t factor = 0;
  if (netlist_is_zero(n, x.args[1]))
    return x.args[1];
  if (!netlist_as_u64(n, x.args[1], &factor) || (factor & (factor - 1)))
    return narrowed(n, x,
                    x.op == OP_MUL ? used_width(n, x.args[0]) + used_width(n, x.args[1])
                                   : used_by_both(n, x));
  if (x.op == OP_MODU)
    return netlist_add_and(n, x.args[0], netlist_add_const(n, x.width, factor - 1));
  node_id amount = netlist_add_const(n, 32, bit_length(factor) - 1);
  return netlist_add_binary(n, x.op == OP_MUL ? OP_SHL : OP_SHR, x.args[0], amount);
}

node_id simplify_node(netlist *n, node x) {
  switch (x.op) {
  case OP_NOT:
  case OP_AND:
  case OP_OR:
  case OP_XOR:
  case OP_MUX:
    return simplify_logic(n, x);
  case OP_SLICE:
  case OP_CONCAT:
  case OP_ZEXT:
  case OP_SEXT:
  case OP_SHL:
  case OP_SHR:
  case OP_SAR:
    return simplify_wiring(n, x);
  case OP_EQ:
    return simplify_eq(n, x);
  case OP_LTU:
  case OP_LTS:
    return simplify_less(n, x);
  case OP_ADD:
  case OP_SUB:
    return simplify_sum(n, x);
  case OP_MUL:
  case OP_DIVU:
  case OP_MODU:
    return simplify_product(n, x);
  case OP_DIVS:
  case OP_MODS:
    if (used_by_both(n, x) == x.width)
      return NO_NODE;
    return netlist_add_binary(n, x.op == OP_DIVS ? OP_DIVU : OP_MODU, x.args[0], x.args[1]);
  case OP_PARITY:
  case OP_POPCOUNT:
    return netlist_width(n, x.args[0]) == 1 ? x.args[0] : NO_NODE;
  default:
    return NO_NODE;
  }
}
