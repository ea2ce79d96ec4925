/* Memories, whether their ports are cells of their own or parts of one $mem. */
#include "sim/frontend/yosys/circuit.h"

uint32_t memories_declare(circuit *c, const cell *place, int64_t width, int64_t size,
                          int64_t offset) {
  if (width < 1 || width > PORT_MAX_WIDTH || size < 1) {
    circuit_refuse(c, place, "the memory's width or size is out of range");
    width = size = 1;
  }
  memory m = {arena_strdup(&c->n->arena, place->name), (uint32_t)width, (uint64_t)size, offset,
              .at = place->at};
  arrput(c->n->memories, m);
  return array_count(c->n->memories) - 1;
}

static void take_port(circuit *c, cell *x, bool reads) {
  x->role = !reads ? ROLE_WRITE : cell_flag(x, "CLK_ENABLE") ? ROLE_STORAGE : ROLE_LOGIC;
  if (cell_width(x, "DATA") % c->n->memories[x->memory].width)
    circuit_refuse(c, x, "the port is not as wide as a whole number of words");
  if (cell_width(x, "DATA") == 0)
    x->role = ROLE_NONE;
}

static void add_ports(circuit *c, const cell *whole, const char *prefix, int32_t count) {
  if (count > 0 && cell_width(whole, arena_printf(&c->arena, "%sDATA", prefix)) < (uint32_t)count) {
    circuit_refuse(c, whole, "%sDATA is too narrow for its ports", prefix);
    return;
  }
  for (int32_t i = 0; i < count; i++) {
    cell *x = circuit_add_cell(c, whole, whole->port_count);
    x->prefix = prefix;
    x->rank = x->part = (uint32_t)i;
    for (const port *p = whole->ports; p < whole->ports + whole->port_count; p++) {
      uint32_t width = p->width / (uint32_t)count;
      if (starts_with(p->name, prefix))
        x->ports[x->port_count++] = (port){p->name + strlen(prefix),
                                           width ? p->nets + (size_t)x->part * width : NULL, width};
    }
    take_port(c, x, *prefix == 'R');
  }
}

void memories_take_cell(circuit *c, cell *x) {
  if (cell_is(x, "$mem $mem_v2")) {
    x->memory = memories_declare(c, x, cell_number(x, "WIDTH"), cell_number(x, "SIZE"),
                                 cell_number(x, "OFFSET"));
    add_ports(c, x, "RD_", cell_number(x, "RD_PORTS"));
    add_ports(c, x, "WR_", cell_number(x, "WR_PORTS"));
    x->role = ROLE_FILL;
  } else if (x->memory == NO_INDEX) {
    circuit_refuse(c, x, "the module declares no memory %s", cell_text(c, x, "MEMID"));
  } else {
    take_port(c, x, starts_with(x->type, "$memrd"));
    x->role = starts_with(x->type, "$meminit") ? ROLE_FILL : x->role;
    x->rank = cell_number(x, cell_is(x, "$memwr_v2") ? "PORTID" : "PRIORITY");
  }
}

/* Of one word of a port, which may take several at once. Negative indices wrap in the port's own
 * width; otherwise, an index below the base must land past the depth. */
static node_id address_of(circuit *c, const cell *x, uint32_t word) {
  int64_t base = c->n->memories[x->memory].base;
  uint32_t width = cell_width(x, "ADDR");
  if (width == 0 || (width < 32 && (base > 0 || word > 0)))
    width = 32;
  node_id offset =
      netlist_add_resize(c->n, netlist_add_const(c->n, 64, (uint64_t)(word - base)), width, true);
  return netlist_add_binary(c->n, OP_ADD, cell_input(c, x, "ADDR", width, false), offset);
}

static uint32_t word_count(const circuit *c, const cell *x) {
  return cell_width(x, "DATA") / c->n->memories[x->memory].width;
}

static node_id clock_of(circuit *c, const cell *x) {
  node_id clock = cell_input(c, x, "CLK", 1, false);
  return cell_flag(x, "CLK_POLARITY") ? clock : netlist_add_not(c->n, clock);
}

/* A port without a clock writes whenever that would change the word. */
static node_id would_change(netlist *n, const memory_write *w) {
  node_id different =
      netlist_add_binary(n, OP_XOR, netlist_add_read(n, w->memory, w->address), w->data);
  node_id changes = netlist_add_any(n, netlist_add_and(n, different, w->mask));
  return netlist_add_and(n, changes,
                         netlist_add_below(n, w->address, n->memories[w->memory].depth));
}

static void lower_write(circuit *c, const cell *x) {
  netlist *n = c->n;
  uint32_t width = n->memories[x->memory].width;
  bool clocked = cell_flag(x, "CLK_ENABLE");
  for (uint32_t word = 0; word < word_count(c, x); word++) {
    memory_write w = {.region = clocked ? REGION_NBA : REGION_SETTLE, .memory = x->memory};
    w.address = address_of(c, x, word);
    w.data = cell_bits(c, x, "DATA", word * width, width);
    w.mask = cell_bits(c, x, "EN", word * width, width);
    node_id any = netlist_add_any(n, w.mask);
    const node *mask = &n->nodes[w.mask];
    if (width == 1 || (mask->op == OP_SEXT && netlist_width(n, mask->args[0]) == 1))
      w.mask = netlist_add_ones(n, width);
    node_id timing = clocked ? circuit_edge(c, clock_of(c, x)) : would_change(n, &w);
    w.enable = netlist_add_and(n, timing, any);
    arrput(n->writes, w);
    arrput(c->writers, x);
  }
}

static bool is_transparent(const cell *reader, const cell *writer) {
  uint64_t writers =
      reader->prefix ? (uint32_t)cell_number(&(cell){.parameters = reader->parameters}, "WR_PORTS")
                     : 0;
  return cell_flag(reader, "TRANSPARENT") ||
         parameter_bit(cell_parameter(reader, "TRANSPARENCY_MASK"),
                       reader->part * writers + (uint64_t)writer->rank);
}

static node_id read_words(circuit *c, const cell *x) {
  netlist *n = c->n;
  node_id words = NO_NODE;
  for (uint32_t word = 0; word < word_count(c, x); word++) {
    node_id address = address_of(c, x, word);
    node_id value = netlist_add_read(n, x->memory, address);
    for (uint32_t i = 0; x->role == ROLE_STORAGE && i < array_count(n->writes); i++)
      if (n->writes[i].memory == x->memory && is_transparent(x, c->writers[i]))
        value = netlist_add_bypass(n, &n->writes[i], address, value);
    words = words ? netlist_add_concat(n, value, words) : value;
  }
  return words;
}

static void lower_clocked_read(circuit *c, const cell *x) {
  uint32_t width = netlist_width(c->n, x->state);
  storage s = {.state = x->state, .reset_needs_enable = cell_flag(x, "CE_OVER_SRST")};
  s.clock = clock_of(c, x);
  s.enable = cell_input(c, x, "EN", 1, false);
  s.data = read_words(c, x);
  if (cell_port(x, "SRST")) {
    s.reset = cell_input(c, x, "SRST", 1, false);
    s.reset_value = cell_constant(c, x, "SRST_VALUE", width);
    s.load = cell_input(c, x, "ARST", 1, false);
    s.load_value = cell_constant(c, x, "ARST_VALUE", width);
  }
  for (uint32_t i = 0; i < width; i++) {
    if (parameter_knows_bit(cell_parameter(x, "INIT_VALUE"), (uint64_t)x->part * width + i)) {
      c->n->states[c->n->nodes[x->state].index].initial = cell_constant(c, x, "INIT_VALUE", width);
      break;
    }
  }
  storage_add(c, s);
}

static void add_fill(circuit *c, const cell *x, node_id address, node_id data, node_id mask) {
  arrput(
      c->n->setup,
      ((statement){.kind = STATEMENT_WRITE, .target = x->memory, .args = {address, data, mask}}));
}

static void lower_fill(circuit *c, const cell *x) {
  const memory *m = &c->n->memories[x->memory];
  node_id mask = cell_port(x, "EN") ? cell_input(c, x, "EN", m->width, false)
                                    : netlist_add_ones(c->n, m->width);
  for (uint32_t word = 0; word < word_count(c, x); word++) {
    node_id address = address_of(c, x, word);
    add_fill(c, x, address, cell_bits(c, x, "DATA", word * m->width, m->width), mask);
  }
  parameter init = cell_parameter(x, "INIT");
  for (uint64_t word = 0; word < m->depth && word * m->width < init.length; word++) {
    node_id data = parameter_constant(c, init, word * m->width, m->width);
    if (!netlist_is_zero(c->n, data))
      add_fill(c, x, netlist_add_const(c->n, 32, word), data, mask);
  }
}

void memories_lower(circuit *c, const cell *x) {
  if (x->role == ROLE_LOGIC)
    cell_output(c, x, "DATA", read_words(c, x));
  else if (x->role == ROLE_STORAGE)
    lower_clocked_read(c, x);
  else if (x->role == ROLE_WRITE)
    lower_write(c, x);
  else
    lower_fill(c, x);
}
