#include "tests/netlist/random_logic.h"

random_logic logic_start(netlist *n, dice *d, uint32_t max_width) {
  static const uint32_t edges[] = {8, 16, 31, 32, 33, 63, 64, 65, 96};
  random_logic l = {.netlist = n, .dice = d};
  uint32_t edge = dice_pick(d, edges);
  l.widths[0] = 1;
  l.widths[1] = dice_between(d, 2, 6);
  l.widths[2] = edge < max_width ? edge : max_width;
  l.widths[3] = dice_between(d, 1, max_width);
  return l;
}

uint32_t logic_width(random_logic *l) {
  return dice_pick(l->dice, l->widths);
}

node_id logic_constant(random_logic *l, uint32_t width) {
  uint32_t limbs[LOGIC_MAX_WIDTH / 32];
  dice_value(l->dice, limbs, width);
  return netlist_add_limbs(l->netlist, width, limbs);
}

/* Recent nodes are the likeliest, which makes deep terms. */
static node_id pick_any(random_logic *l) {
  uint32_t count = array_count(l->pool);
  uint32_t reach = count > 6 && !dice_one_in(l->dice, 3) ? 6 : count;
  return l->pool[count - 1 - dice_below(l->dice, reach)];
}

static node_id add(random_logic *l, op_code op, uint32_t width, node_id a, node_id b) {
  return netlist_add_exact(l->netlist, (node){op, width, {a, b}, 0});
}

static node_id add_slice(random_logic *l, node_id a, uint32_t width) {
  uint32_t spare = netlist_width(l->netlist, a) - width;
  uint32_t ends[] = {0, spare, dice_below(l->dice, spare + 1)};
  return netlist_add_exact(l->netlist, (node){OP_SLICE, width, {a}, dice_pick(l->dice, ends)});
}

static node_id pick_operand(random_logic *l, uint32_t width) {
  return dice_one_in(l->dice, 5) ? logic_constant(l, width) : logic_pick(l, width);
}

node_id logic_pick(random_logic *l, uint32_t width) {
  node_id a = pick_any(l);
  for (int tries = 0; tries < 4 && netlist_width(l->netlist, a) != width; tries++)
    a = pick_any(l);
  uint32_t has = netlist_width(l->netlist, a);
  if (has >= width)
    return has == width ? a : add_slice(l, a, width);
  if (dice_one_in(l->dice, 2))
    return add(l, dice_one_in(l->dice, 2) ? OP_ZEXT : OP_SEXT, width, a, NO_NODE);
  node_id rest = pick_operand(l, width - has);
  return dice_one_in(l->dice, 2) ? add(l, OP_CONCAT, width, a, rest)
                                 : add(l, OP_CONCAT, width, rest, a);
}

static op_code pick_operator(random_logic *l) {
  static const op_code common[] = {OP_NOT, OP_AND, OP_OR,  OP_XOR,    OP_ADD,   OP_SUB,
                                   OP_EQ,  OP_MUX, OP_MUX, OP_CONCAT, OP_SLICE, OP_SLICE};
  if (dice_one_in(l->dice, 3))
    return dice_between(l->dice, OP_NOT, OP_COUNT - 1);
  return dice_pick(l->dice, common);
}

static bool is_costly(op_code op) {
  return op == OP_DIVU || op == OP_MODU || op == OP_DIVS || op == OP_MODS || op == OP_POW;
}

static node_id make_mux(random_logic *l, node_id a) {
  uint32_t width = netlist_width(l->netlist, a);
  node x = {OP_MUX, width, {logic_pick(l, 1)}, 0};
  uint32_t side = dice_between(l->dice, 1, 2);
  x.args[side] = dice_one_in(l->dice, 6) ? logic_constant(l, width) : a;
  x.args[3 - side] = pick_operand(l, width);
  return netlist_add_exact(l->netlist, x);
}

static node_id make_operator(random_logic *l) {
  dice *d = l->dice;
  op_code op = pick_operator(l);
  node_id a = dice_one_in(d, 3) ? pick_operand(l, logic_width(l)) : pick_any(l);
  if (l->cheap && is_costly(op) && netlist_width(l->netlist, a) > 32)
    a = add_slice(l, a, dice_between(d, 1, 32));
  uint32_t width = netlist_width(l->netlist, a);
  uint32_t other = logic_width(l);
  switch (op_table[op].shape) {
  case SHAPE_SHIFT:
    other = dice_one_in(d, 3) && !(l->cheap && op == OP_POW) ? other : dice_between(d, 1, 7);
    return add(l, op, width, a, pick_operand(l, other));
  case SHAPE_COMPARE:
    return add(l, op, 1, a, pick_operand(l, width));
  case SHAPE_REDUCE:
    return add(l, op, 1, a, NO_NODE);
  case SHAPE_MUX:
    return make_mux(l, a);
  case SHAPE_CONCAT:
    return width > l->widths[2] + l->widths[3] || width + other > LOGIC_MAX_WIDTH
               ? add_slice(l, a, dice_between(d, 1, width))
               : add(l, op, width + other, a, pick_operand(l, other));
  case SHAPE_SLICE:
    return add_slice(l, a, other <= width ? other : dice_between(d, 1, width));
  case SHAPE_EXTEND:
    return add(l, op, other > width ? other : width, a, NO_NODE);
  default:
    return add(l, op, width, a, op_table[op].arity == 2 ? pick_operand(l, width) : NO_NODE);
  }
}

void logic_grow(random_logic *l, uint32_t count) {
  for (uint32_t i = 0; i < count; i++) {
    node_id id = make_operator(l);
    arrput(l->pool, id);
  }
}
