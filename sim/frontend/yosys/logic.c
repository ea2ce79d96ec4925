/* Yosys's combinational cells, word-level and gate-level. */
#include "sim/frontend/yosys/arithmetic.h"

/* A formula is in postfix. A capital is a port, extended to the width of Y, and a small letter is
 * that port as one bit. "ABs?" is S ? B : A. */
typedef struct {
  const char *names, *formula;
  node_id (*lower)(circuit *c, const cell *x, uint32_t width);
} cell_type;

static node_id apply(netlist *n, char symbol, node_id a, node_id b) {
  static const op_code codes[] = {OP_AND, OP_OR, OP_XOR, OP_ADD, OP_SUB, OP_MUL};
  static const char symbols[] = "&|^+-*";
  return netlist_add_binary(n, codes[strchr(symbols, symbol) - symbols], a, b);
}

static node_id follow_formula(circuit *c, const cell *x, const char *formula, uint32_t width) {
  node_id stack[8] = {0};
  node_id *top = stack;
  for (const char *s = formula; *s; s++) {
    if (*s >= 'A' && *s <= 'Z') {
      *++top = cell_input(c, x, (char[]){*s, '\0'}, width, cell_is_signed(x));
    } else if (*s >= 'a' && *s <= 'z') {
      *++top = cell_input(c, x, (char[]){(char)(*s - 'a' + 'A'), '\0'}, 1, false);
    } else if (*s == '0') {
      *++top = netlist_add_const(c->n, width, 0);
    } else if (*s == '~') {
      *top = netlist_add_not(c->n, *top);
    } else if (*s == '?') {
      top -= 2;
      *top = netlist_add_mux(c->n, top[2], top[1], top[0]);
    } else {
      top--;
      *top = apply(c->n, *s, top[0], top[1]);
    }
  }
  return *top;
}

static node_id whole(circuit *c, const cell *x, const char *name) {
  return cell_input(c, x, name, max_u32(cell_width(x, name), 1), false);
}

static node_id lower_any(circuit *c, const cell *x, uint32_t width) {
  (void)width;
  node_id a = netlist_add_any(c->n, whole(c, x, "A"));
  if (cell_is(x, "$logic_and $logic_or"))
    return netlist_add_binary(c->n, cell_is(x, "$logic_or") ? OP_OR : OP_AND, a,
                              netlist_add_any(c->n, whole(c, x, "B")));
  return cell_is(x, "$logic_not") ? netlist_add_not(c->n, a) : a;
}

static node_id lower_all(circuit *c, const cell *x, uint32_t width) {
  (void)width;
  uint32_t bits = cell_width(x, "A");
  node_id ones = netlist_add_ones(c->n, max_u32(bits, 1));
  return bits ? netlist_add_eq(c->n, whole(c, x, "A"), ones) : ones;
}

static node_id lower_parity(circuit *c, const cell *x, uint32_t width) {
  (void)width;
  node_id odd = netlist_add_unary(c->n, OP_PARITY, whole(c, x, "A"));
  return cell_is(x, "$reduce_xnor") ? netlist_add_not(c->n, odd) : odd;
}

static node_id lower_tribuf(circuit *c, const cell *x, uint32_t width) {
  node_id enable = cell_input(c, x, "EN", 1, false);
  node_id a = cell_input(c, x, "A", width, false);
  return netlist_add_mux(c->n, enable, a, netlist_add_const(c->n, width, 0));
}

static node_id lower_pmux(circuit *c, const cell *x, uint32_t width) {
  node_id value = cell_input(c, x, "A", width, false);
  for (uint32_t i = cell_width(x, "S"); i-- > 0;) {
    node_id select = cell_bits(c, x, "S", i, 1);
    value = netlist_add_mux(c->n, select, cell_bits(c, x, "B", (uint64_t)i * width, width), value);
  }
  return value;
}

/* Whether 2^selects words of `width` bits are `total` bits. */
static bool is_table(circuit *c, const cell *x, uint32_t selects, uint32_t width, uint32_t total) {
  if (selects < 32 && (uint64_t)width << selects == total)
    return true;
  circuit_refuse(c, x, "the widths of this %s do not fit", x->type);
  return false;
}

static node_id choose(circuit *c, const cell *x, uint32_t selects, uint32_t lsb, uint32_t width) {
  if (selects-- == 0)
    return cell_bits(c, x, "A", lsb, width);
  node_id low = choose(c, x, selects, lsb, width);
  node_id high = choose(c, x, selects, lsb + (width << selects), width);
  return netlist_add_mux(c->n, cell_bits(c, x, "S", selects, 1), high, low);
}

static node_id lower_bmux(circuit *c, const cell *x, uint32_t width) {
  uint32_t selects = cell_width(x, "S");
  return choose(c, x, is_table(c, x, selects, width, cell_width(x, "A")) ? selects : 0, 0, width);
}

static node_id lower_demux(circuit *c, const cell *x, uint32_t width) {
  netlist *n = c->n;
  node_id value = whole(c, x, "A");
  if (!is_table(c, x, cell_width(x, "S"), cell_width(x, "A"), width))
    return value;
  for (uint32_t i = 0; i < cell_width(x, "S"); i++) {
    node_id select = cell_bits(c, x, "S", i, 1);
    node_id zero = netlist_add_const(n, netlist_width(n, value), 0);
    node_id high = netlist_add_mux(n, select, value, zero);
    value = netlist_add_concat(n, high, netlist_add_mux(n, select, zero, value));
  }
  return value;
}

static node_id lower_lut(circuit *c, const cell *x, uint32_t width) {
  (void)width;
  uint32_t inputs = cell_width(x, "A");
  uint32_t size = inputs <= 16 ? 1U << inputs : 1;
  is_table(c, x, inputs, 1, size);
  node_id table = cell_constant(c, x, "LUT", size);
  return netlist_add_slice(c->n, netlist_add_binary(c->n, OP_SHR, table, whole(c, x, "A")), 0, 1);
}

/* A term has two bits for each input: one if it must be clear, one if it must be set. */
static node_id lower_sop(circuit *c, const cell *x, uint32_t width) {
  (void)width;
  netlist *n = c->n;
  parameter table = cell_parameter(x, "TABLE");
  uint32_t inputs = cell_width(x, "A");
  node_id sum = netlist_add_const(n, 1, 0);
  for (int64_t term = 0; term < cell_number(x, "DEPTH") && !netlist_is_ones(n, sum); term++) {
    node_id product = netlist_add_ones(n, 1);
    for (uint32_t i = 0; i < 2 * inputs; i++) {
      node_id bit = cell_bits(c, x, "A", i / 2, 1);
      if (parameter_bit(table, (uint64_t)term * 2 * inputs + i))
        product = netlist_add_and(n, product, i % 2 ? bit : netlist_add_not(n, bit));
    }
    sum = netlist_add_or(n, sum, product);
  }
  return sum;
}

static node_id lower_slice(circuit *c, const cell *x, uint32_t width) {
  return cell_bits(c, x, "A", (uint32_t)cell_number(x, "OFFSET"), width);
}

static node_id lower_concat(circuit *c, const cell *x, uint32_t width) {
  (void)width;
  node_id high = whole(c, x, "B");
  return cell_width(x, "A") ? netlist_add_concat(c->n, high, whole(c, x, "A")) : high;
}

static node_id lower_full_adder(circuit *c, const cell *x, uint32_t width) {
  cell_output(c, x, "X", follow_formula(c, x, "AB&AB^C&|", width));
  return follow_formula(c, x, "AB^C^", width);
}

static const cell_type types[] = {
    {"$and $_AND_", "AB&", NULL},
    {"$or $_OR_ $bus", "AB|", NULL}, /* $bus is our own: see order.c */
    {"$xor $_XOR_", "AB^", NULL},
    {"$xnor $_XNOR_ $bweqx", "AB^~", NULL},
    {"$not $_NOT_", "A~", NULL},
    {"$mux $_MUX_", "ABs?", NULL},
    {"$buf $_BUF_ $pos $equiv", "A", NULL},
    {"$_ANDNOT_", "AB~&", NULL},
    {"$_ORNOT_", "AB~|", NULL},
    {"$_NAND_", "AB&~", NULL},
    {"$_NOR_", "AB|~", NULL},
    {"$_NMUX_", "ABs?~", NULL},
    {"$_AOI3_", "AB&C|~", NULL},
    {"$_AOI4_", "AB&CD&|~", NULL},
    {"$_OAI3_", "AB|C&~", NULL},
    {"$_OAI4_", "AB|CD|&~", NULL},
    {"$_MUX4_", "ABs?CDs?t?", NULL},
    {"$_MUX8_", "ABs?CDs?t?EFs?GHs?t?u?", NULL},
    {"$_MUX16_", "ABs?CDs?t?EFs?GHs?t?u?IJs?KLs?t?MNs?OPs?t?u?v?", NULL},
    {"$_TBUF_", "0Ae?", NULL},
    {"$bwmux", "AS~&BS&|", NULL},
    {"$add", "AB+", NULL},
    {"$sub", "AB-", NULL},
    {"$neg", "0A-", NULL},
    {"$mul", "AB*", NULL},
    {"$eq $eqx $ne $nex $lt $le $gt $ge", NULL, arithmetic_compare},
    {"$shl $shr $sshl $sshr $shift $shiftx", NULL, arithmetic_shift},
    {"$div $divfloor $mod $modfloor", NULL, arithmetic_divide},
    {"$pow", NULL, arithmetic_power},
    {"$alu", NULL, arithmetic_alu},
    {"$lcu", NULL, arithmetic_carries},
    {"$macc", NULL, arithmetic_macc},
    {"$macc_v2", NULL, arithmetic_macc_v2},
    {"$fa", NULL, lower_full_adder},
    {"$logic_and $logic_or $logic_not $reduce_or $reduce_bool", NULL, lower_any},
    {"$reduce_and", NULL, lower_all},
    {"$reduce_xor $reduce_xnor", NULL, lower_parity},
    {"$pmux", NULL, lower_pmux},
    {"$bmux", NULL, lower_bmux},
    {"$demux", NULL, lower_demux},
    {"$tribuf", NULL, lower_tribuf},
    {"$lut", NULL, lower_lut},
    {"$sop", NULL, lower_sop},
    {"$slice", NULL, lower_slice},
    {"$concat", NULL, lower_concat},
};

static const cell_type *find_type(const char *name) {
  for (size_t i = 0; i < sizeof types / sizeof *types; i++)
    if (is_among(name, types[i].names))
      return &types[i];
  return NULL;
}

bool logic_knows(const char *type) {
  return find_type(type) != NULL;
}

void logic_lower(circuit *c, const cell *x) {
  const cell_type *type = find_type(x->type);
  uint32_t width = max_u32(cell_width(x, "Y"), max_u32(cell_width(x, "X"), cell_width(x, "CO")));
  if (width == 0)
    return;
  node_id value =
      type->formula ? follow_formula(c, x, type->formula, width) : type->lower(c, x, width);
  cell_output(c, x, cell_is(x, "$lcu") ? "CO" : "Y", value);
}

/* The part of a port that bit `bit` of the output depends on. */
static port port_of_bit(circuit *c, const cell *x, port p, uint32_t bit) {
  uint32_t width = cell_width(x, "Y");
  if (p.width == 0 || strcmp(p.name, "EN") == 0 ||
      (strcmp(p.name, "S") == 0 && !cell_is(x, "$bwmux")))
    return p;
  bool cases = cell_is(x, "$pmux") && strcmp(p.name, "B") == 0;
  port part = {p.name, arena_new(&c->arena, net_id, p.width / width + 1),
               cases ? p.width / width : 1};
  for (uint32_t i = 0; i < part.width; i++, bit += width)
    part.nets[i] = bit < p.width ? p.nets[bit] : cell_is_signed(x) ? p.nets[p.width - 1] : NET_ZERO;
  return part;
}

bool logic_split(circuit *c, const cell *x) {
  const cell_type *type = find_type(x->type);
  bool bitwise = type && (type->formula ? !strpbrk(type->formula, "+-*")
                                        : type->lower == lower_pmux || type->lower == lower_tribuf);
  if (!bitwise || cell_width(x, "Y") < 2)
    return false;
  for (uint32_t bit = 0; bit < cell_width(x, "Y"); bit++) {
    cell *part = circuit_add_cell(c, x, x->port_count);
    for (; part->port_count < x->port_count; part->port_count++)
      part->ports[part->port_count] = port_of_bit(c, x, x->ports[part->port_count], bit);
  }
  return true;
}
