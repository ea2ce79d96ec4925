#include "sim/netlist/build.h"

#include <assert.h>
#include <string.h>

#include "sim/netlist/evaluate.h"
#include "sim/netlist/simplify.h"
#include "sim/netlist/table.h"

/* 0 if the leaf names nothing. */
static uint32_t leaf_width(const netlist *n, op_code op, uint32_t index) {
  switch (op) {
  case OP_INPUT:
    return index < array_count(n->inputs) ? n->inputs[index].width : 0;
  case OP_STATE:
    return index < array_count(n->states) ? n->states[index].width : 0;
  case OP_SEED:
  case OP_TIME:
    return index == 0 ? 64 : 0;
  default:
    return 0;
  }
}

static bool widths_fit(const netlist *n, const node *x) {
  uint32_t a = netlist_width(n, x->args[0]);
  uint32_t b = netlist_width(n, x->args[1]);
  uint32_t c = netlist_width(n, x->args[2]);
  switch (op_table[x->op].shape) {
  case SHAPE_LEAF:
    return x->op == OP_CONST || x->width == leaf_width(n, x->op, x->index);
  case SHAPE_READ:
    return x->index < array_count(n->memories) && x->width == n->memories[x->index].width;
  case SHAPE_SAME:
    return x->width == a && (b == 0 || b == a);
  case SHAPE_SHIFT:
    return x->width == a;
  case SHAPE_COMPARE:
    return x->width == 1 && a == b;
  case SHAPE_REDUCE:
    return x->width == 1;
  case SHAPE_MUX:
    return a == 1 && x->width == b && b == c;
  case SHAPE_CONCAT:
    return x->width == a + b;
  case SHAPE_SLICE:
    return (uint64_t)x->index + x->width <= a;
  case SHAPE_EXTEND:
    return x->width >= a;
  }
  return false;
}

const char *netlist_check_node(const netlist *n, const node *x) {
  if ((uint32_t)x->op >= OP_COUNT)
    return "its operator is unknown";
  if (x->width == 0 || x->width > NETLIST_MAX_WIDTH)
    return "its width is not from 1 to 2^20";
  const op_info *info = &op_table[x->op];
  for (uint32_t i = 0; i < 3; i++) {
    if ((x->args[i] != NO_NODE) != (i < info->arity))
      return "it has the wrong number of arguments";
    if (x->args[i] >= array_count(n->nodes))
      return "an argument is not an earlier node";
  }
  if (x->index && info->shape != SHAPE_LEAF && x->op != OP_READ && x->op != OP_SLICE)
    return "its operator takes no index";
  return widths_fit(n, x) ? NULL : "its width does not fit its arguments or what it names";
}

node_id netlist_add_exact(netlist *n, node x) {
  assert(x.op != OP_CONST && !netlist_check_node(n, &x));
  return table_intern(n, x);
}

static bool excuse(netlist *n, const char *fault) {
  if (n->is_lenient && !n->fault)
    n->fault = fault;
  return n->is_lenient && fault;
}

static uint32_t usable_width(netlist *n, uint32_t width) {
  bool fits = width > 0 && width <= NETLIST_MAX_WIDTH;
  return excuse(n, fits ? NULL : "its width is not from 1 to 2^20") ? 1 : width;
}

/* Room for a constant's limbs, zeroed, at the end of the pool. */
static uint32_t *begin_constant(netlist *n, uint32_t width) {
  assert(width > 0 && width <= NETLIST_MAX_WIDTH);
  uint32_t count = limb_count(width);
  return memset(arraddnptr(n->limbs, count), 0, count * sizeof *n->limbs);
}

static node_id end_constant(netlist *n, uint32_t width) {
  arrlast(n->limbs) &= (uint32_t)low_mask((width - 1) % 32 + 1);
  uint32_t index = width <= 32 ? arrpop(n->limbs) : array_count(n->limbs) - limb_count(width);
  return table_intern(n, (node){.op = OP_CONST, .width = width, .index = index});
}

node_id netlist_add_limbs(netlist *n, uint32_t width, const uint32_t *limbs) {
  /* `limbs` may lie in the pool, which is about to move. */
  uint32_t *copy = NULL;
  size_t bytes = limb_count(width) * sizeof *limbs;
  memcpy(arraddnptr(copy, limb_count(width)), limbs, bytes);
  memcpy(begin_constant(n, width), copy, bytes);
  arrfree(copy);
  return end_constant(n, width);
}

node_id netlist_add_const(netlist *n, uint32_t width, uint64_t value) {
  width = usable_width(n, width);
  uint32_t *limbs = begin_constant(n, width);
  limbs[0] = (uint32_t)value;
  if (width > 32)
    limbs[1] = (uint32_t)(value >> 32);
  return end_constant(n, width);
}

node_id netlist_add_ones(netlist *n, uint32_t width) {
  width = usable_width(n, width);
  memset(begin_constant(n, width), 0xff, limb_count(width) * sizeof *n->limbs);
  return end_constant(n, width);
}

/* NO_NODE unless every argument is a constant. */
static node_id fold(netlist *n, const node *x) {
  uint32_t arity = op_table[x->op].arity;
  for (uint32_t i = 0; i < arity; i++)
    if (!netlist_constant(n, x->args[i]))
      return NO_NODE;
  mpz_t result;
  mpz_t args[3];
  mpz_inits(result, args[0], args[1], args[2], NULL);
  for (uint32_t i = 0; i < arity; i++)
    evaluate_from_limbs(args[i], netlist_constant(n, x->args[i]), netlist_width(n, x->args[i]));
  evaluate_operator(n, x, result, (mpz_srcptr[]){args[0], args[1], args[2]});
  evaluate_to_limbs(begin_constant(n, x->width), x->width, result);
  mpz_clears(result, args[0], args[1], args[2], NULL);
  return end_constant(n, x->width);
}

/* A constant goes last, and otherwise the older node first. */
static void order_arguments(const netlist *n, node *x) {
  node_id a = x->args[0];
  node_id b = x->args[1];
  if (op_table[x->op].commutes && !netlist_constant(n, b) && (netlist_constant(n, a) || a > b)) {
    x->args[0] = b;
    x->args[1] = a;
  }
}

node_id netlist_add(netlist *n, node x) {
  bool is_full = array_count(n->nodes) > NETLIST_MAX_NODES;
  if (n->is_lenient && excuse(n, is_full ? "it is one too many" : netlist_check_node(n, &x)))
    return netlist_add_const(n, x.width, 0);
  assert(x.op != OP_CONST && !netlist_check_node(n, &x));
  if (op_table[x.op].shape == SHAPE_LEAF || x.op == OP_READ)
    return table_intern(n, x);
  known_bits known = known_derive(n, &x, n->table->known);
  if (known.must == known.may)
    return netlist_add_const(n, x.width, known.must);
  order_arguments(n, &x);
  node_id simpler = fold(n, &x);
  if (!simpler)
    simpler = simplify_node(n, x);
  assert(!simpler || netlist_width(n, simpler) == x.width);
  return simpler ? simpler : table_intern(n, x);
}

node_id netlist_add_leaf(netlist *n, op_code op, uint32_t index) {
  return netlist_add(n, (node){.op = op, .width = leaf_width(n, op, index), .index = index});
}

node_id netlist_add_read(netlist *n, uint32_t memory_index, node_id address) {
  return netlist_add(n, (node){OP_READ, n->memories[memory_index].width, {address}, memory_index});
}

node_id netlist_add_unary(netlist *n, op_code op, node_id a) {
  return netlist_add(n, (node){op, op == OP_PARITY ? 1 : netlist_width(n, a), {a}, 0});
}

node_id netlist_add_binary(netlist *n, op_code op, node_id a, node_id b) {
  uint32_t width = netlist_width(n, a);
  if (op == OP_CONCAT)
    width += netlist_width(n, b);
  return netlist_add(n, (node){op, op_table[op].shape == SHAPE_COMPARE ? 1 : width, {a, b}, 0});
}

node_id netlist_add_mux(netlist *n, node_id select, node_id if_true, node_id if_false) {
  return netlist_add(n, (node){OP_MUX, netlist_width(n, if_true), {select, if_true, if_false}, 0});
}

node_id netlist_add_slice(netlist *n, node_id a, uint32_t lsb, uint32_t width) {
  return netlist_add(n, (node){OP_SLICE, width, {a}, lsb});
}

node_id netlist_add_resize(netlist *n, node_id a, uint32_t width, bool is_signed) {
  if (width <= netlist_width(n, a))
    return netlist_add_slice(n, a, 0, width);
  return netlist_add(n, (node){is_signed ? OP_SEXT : OP_ZEXT, width, {a}, 0});
}

node_id netlist_add_insert(netlist *n, node_id whole, uint32_t lsb, node_id part) {
  uint32_t width = netlist_width(n, whole);
  uint32_t top = lsb + netlist_width(n, part);
  assert(top <= width);
  if (lsb > 0)
    part = netlist_add_concat(n, part, netlist_add_slice(n, whole, 0, lsb));
  if (top < width)
    part = netlist_add_concat(n, netlist_add_slice(n, whole, top, width - top), part);
  return part;
}

node_id netlist_add_any(netlist *n, node_id a) {
  return netlist_add_not(n, netlist_add_eq(n, a, netlist_add_const(n, netlist_width(n, a), 0)));
}

node_id netlist_add_below(netlist *n, node_id a, uint64_t bound) {
  uint32_t width = netlist_width(n, a);
  if (bit_length(bound) > width)
    return netlist_add_const(n, 1, 1);
  return netlist_add_binary(n, OP_LTU, a, netlist_add_const(n, width, bound));
}

node_id netlist_add_blend(netlist *n, node_id mask, node_id where_set, node_id where_clear) {
  node_id kept = netlist_add_and(n, where_clear, netlist_add_not(n, mask));
  return netlist_add_or(n, kept, netlist_add_and(n, where_set, mask));
}

node_id netlist_add_bypass(netlist *n, const memory_write *write, node_id address, node_id before) {
  uint32_t width = netlist_width(n, address);
  if (width < netlist_width(n, write->address))
    width = netlist_width(n, write->address);
  node_id read_at = netlist_add_resize(n, address, width, false);
  node_id same = netlist_add_eq(n, read_at, netlist_add_resize(n, write->address, width, false));
  same = netlist_add_and(n, same, netlist_add_below(n, address, n->memories[write->memory].depth));
  node_id after = netlist_add_blend(n, write->mask, write->data, before);
  return netlist_add_mux(n, netlist_add_and(n, write->enable, same), after, before);
}

bool netlist_is_zero(const netlist *n, node_id id) {
  uint64_t value = 1;
  return netlist_as_u64(n, id, &value) && value == 0;
}

bool netlist_is_ones(const netlist *n, node_id id) {
  const uint32_t *limbs = netlist_constant(n, id);
  for (uint32_t bit = 0; limbs && bit < netlist_width(n, id); bit += 32)
    if (limbs[bit / 32] != (uint32_t)low_mask(netlist_width(n, id) - bit))
      return false;
  return limbs != NULL;
}

bool netlist_as_u64(const netlist *n, node_id id, uint64_t *value) {
  const uint32_t *limbs = netlist_constant(n, id);
  if (!limbs)
    return false;
  uint32_t count = limb_count(netlist_width(n, id));
  for (uint32_t i = 2; i < count; i++)
    if (limbs[i])
      return false;
  *value = limbs[0] | (count > 1 ? (uint64_t)limbs[1] << 32 : 0);
  return true;
}
