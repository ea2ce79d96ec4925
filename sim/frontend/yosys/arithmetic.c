#include "sim/frontend/yosys/arithmetic.h"

static uint32_t operand_width(const cell *x, uint32_t least) {
  return max_u32(least, max_u32(cell_width(x, "A"), cell_width(x, "B")));
}

node_id arithmetic_compare(circuit *c, const cell *x, uint32_t width) {
  (void)width;
  bool is_signed = cell_is_signed(x);
  bool swapped = cell_is(x, "$gt $le");
  node_id a = cell_input(c, x, swapped ? "B" : "A", operand_width(x, 1), is_signed);
  node_id b = cell_input(c, x, swapped ? "A" : "B", operand_width(x, 1), is_signed);
  bool ordered = cell_is(x, "$lt $le $gt $ge");
  node_id holds = netlist_add_binary(c->n, !ordered ? OP_EQ : is_signed ? OP_LTS : OP_LTU, a, b);
  return cell_is(x, "$ne $nex $le $ge") ? netlist_add_not(c->n, holds) : holds;
}

node_id arithmetic_shift(circuit *c, const cell *x, uint32_t width) {
  netlist *n = c->n;
  bool is_signed = cell_flag(x, "A_SIGNED") && !cell_is(x, "$shiftx");
  node_id a = cell_input(c, x, "A", max_u32(width, cell_width(x, "A")), is_signed);
  node_id b = cell_input(c, x, "B", max_u32(1, cell_width(x, "B")), false);
  if (cell_is(x, "$shl $sshl"))
    return netlist_add_binary(n, OP_SHL, a, b);
  node_id right = netlist_add_binary(n, cell_is(x, "$sshr") && is_signed ? OP_SAR : OP_SHR, a, b);
  if (cell_is(x, "$shr $sshr") || !cell_flag(x, "B_SIGNED"))
    return right;
  node_id negated = netlist_add_binary(n, OP_SUB, netlist_add_const(n, netlist_width(n, b), 0), b);
  node_id left = netlist_add_binary(n, OP_SHL, a, negated);
  return netlist_add_mux(n, netlist_add_top_bit(n, b), left, right);
}

node_id arithmetic_divide(circuit *c, const cell *x, uint32_t width) {
  netlist *n = c->n;
  bool is_signed = cell_is_signed(x);
  bool is_quotient = cell_is(x, "$div $divfloor");
  width = operand_width(x, width);
  node_id a = cell_input(c, x, "A", width, is_signed);
  node_id b = cell_input(c, x, "B", width, is_signed);
  node_id quotient = netlist_add_binary(n, is_signed ? OP_DIVS : OP_DIVU, a, b);
  node_id remainder = netlist_add_binary(n, is_signed ? OP_MODS : OP_MODU, a, b);
  node_id truncated = is_quotient ? quotient : remainder;
  if (!is_signed || cell_is(x, "$div $mod"))
    return truncated;
  node_id opposed = netlist_add_top_bit(n, netlist_add_binary(n, OP_XOR, a, b));
  node_id rounded_up = netlist_add_and(n, opposed, netlist_add_any(n, remainder));
  node_id floored =
      netlist_add_binary(n, OP_ADD, truncated, is_quotient ? netlist_add_ones(n, width) : b);
  return netlist_add_mux(n, rounded_up, floored, truncated);
}

/* A negative exponent gives 0 unless the base is 1 or -1, and for those it can be read as unsigned.
 */
node_id arithmetic_power(circuit *c, const cell *x, uint32_t width) {
  netlist *n = c->n;
  width = max_u32(width, cell_width(x, "A"));
  node_id base = cell_input(c, x, "A", width, cell_flag(x, "A_SIGNED"));
  node_id exponent = cell_input(c, x, "B", max_u32(1, cell_width(x, "B")), false);
  node_id power = netlist_add_binary(n, OP_POW, base, exponent);
  if (!cell_flag(x, "B_SIGNED"))
    return power;
  node_id unit = netlist_add_eq(n, base, netlist_add_const(n, width, 1));
  if (cell_flag(x, "A_SIGNED"))
    unit = netlist_add_or(n, unit, netlist_add_eq(n, base, netlist_add_ones(n, width)));
  node_id negative = netlist_add_top_bit(n, exponent);
  node_id vanishes = netlist_add_and(n, negative, netlist_add_not(n, unit));
  return netlist_add_mux(n, vanishes, netlist_add_const(n, width, 0), power);
}

static node_id sum_with_carry(netlist *n, node_id a, node_id b, node_id carry) {
  node_id sum = netlist_add_binary(n, OP_ADD, a, b);
  return netlist_add_binary(n, OP_ADD, sum,
                            netlist_add_resize(n, carry, netlist_width(n, a), false));
}

/* The carry out of each bit of a + b + carry. */
static node_id carries(netlist *n, node_id a, node_id b, node_id carry) {
  node_id sum = sum_with_carry(n, a, b, carry);
  node_id both = netlist_add_and(n, a, b);
  node_id either = netlist_add_or(n, a, b);
  return netlist_add_or(n, both, netlist_add_and(n, either, netlist_add_not(n, sum)));
}

node_id arithmetic_carries(circuit *c, const cell *x, uint32_t width) {
  node_id generate = cell_input(c, x, "G", width, false);
  node_id either = netlist_add_or(c->n, generate, cell_input(c, x, "P", width, false));
  return carries(c->n, either, generate, cell_input(c, x, "CI", 1, false));
}

node_id arithmetic_alu(circuit *c, const cell *x, uint32_t width) {
  netlist *n = c->n;
  node_id a = cell_input(c, x, "A", width, cell_is_signed(x));
  node_id b = cell_input(c, x, "B", width, cell_is_signed(x));
  node_id carry = cell_input(c, x, "CI", 1, false);
  b = netlist_add_binary(n, OP_XOR, b, cell_input(c, x, "BI", width, true));
  cell_output(c, x, "X", netlist_add_binary(n, OP_XOR, a, b));
  cell_output(c, x, "CO", carries(n, a, b, carry));
  return sum_with_carry(n, a, b, carry);
}

/* Reads a port that is the concatenation of several operands. */
typedef struct {
  const char *port;
  uint64_t lsb;
} cursor;

static node_id next_operand(circuit *c, const cell *x, cursor *at, uint32_t bits, uint32_t width,
                            bool is_signed) {
  node_id operand = bits ? cell_bits(c, x, at->port, at->lsb, bits) : netlist_add_const(c->n, 1, 0);
  at->lsb += bits;
  return netlist_add_resize(c->n, operand, width, is_signed);
}

node_id arithmetic_macc(circuit *c, const cell *x, uint32_t width) {
  netlist *n = c->n;
  parameter config = cell_parameter(x, "CONFIG");
  uint32_t field = max_u32(1, parameter_field(config, 0, 4));
  node_id sum = netlist_add_const(n, width, 0);
  cursor operands = {"A", 0};
  for (uint64_t at = 4; at + 2 + 2 * field <= config.length; at += 2 + 2 * field) {
    bool is_signed = parameter_bit(config, at);
    uint32_t factor_bits = parameter_field(config, at + 2 + field, field);
    node_id term =
        next_operand(c, x, &operands, parameter_field(config, at + 2, field), width, is_signed);
    if (factor_bits)
      term = netlist_add_binary(n, OP_MUL, term,
                                next_operand(c, x, &operands, factor_bits, width, is_signed));
    sum = netlist_add_binary(n, parameter_bit(config, at + 1) ? OP_SUB : OP_ADD, sum, term);
  }
  for (cursor bits = {"B", 0}; bits.lsb < cell_width(x, "B");)
    sum = netlist_add_binary(n, OP_ADD, sum, next_operand(c, x, &bits, 1, width, false));
  return sum;
}

/* Operand `index` of port A, B or C of a $macc_v2. */
static node_id listed_operand(circuit *c, const cell *x, cursor *at, uint32_t index,
                              uint32_t width) {
  parameter widths = cell_parameter(x, arena_printf(&c->arena, "%s_WIDTHS", at->port));
  parameter signs = cell_parameter(x, arena_printf(&c->arena, "%s_SIGNED", at->port));
  return next_operand(c, x, at, parameter_field(widths, 16 * (uint64_t)index, 16), width,
                      parameter_bit(signs, index));
}

node_id arithmetic_macc_v2(circuit *c, const cell *x, uint32_t width) {
  netlist *n = c->n;
  node_id sum = netlist_add_const(n, width, 0);
  cursor left = {"A", 0};
  cursor right = {"B", 0};
  cursor addends = {"C", 0};
  for (uint32_t i = 0; i < (uint16_t)cell_number(x, "NPRODUCTS"); i++) {
    node_id factor = listed_operand(c, x, &left, i, width);
    node_id term = netlist_add_binary(n, OP_MUL, factor, listed_operand(c, x, &right, i, width));
    bool negated = parameter_bit(cell_parameter(x, "PRODUCT_NEGATED"), i);
    sum = netlist_add_binary(n, negated ? OP_SUB : OP_ADD, sum, term);
  }
  for (uint32_t i = 0; i < (uint16_t)cell_number(x, "NADDENDS"); i++) {
    bool negated = parameter_bit(cell_parameter(x, "ADDEND_NEGATED"), i);
    sum = netlist_add_binary(n, negated ? OP_SUB : OP_ADD, sum,
                             listed_operand(c, x, &addends, i, width));
  }
  return sum;
}
