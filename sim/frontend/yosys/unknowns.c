/* The two places where it matters that a 0 stands for x or z.
 *
 * A net may have several drivers only if each can let go of it, as `en ? d : 'z` can. And `===`
 * tells x and z from 0: `a === b` becomes {a, a is driven, a is x} == {b, b is driven, b is x}.
 * Whether a net is driven is logic too, a copy of the cells that pass z on: the copy of
 * `en ? d : 'z` is `en ? 1 : 0`. */
#include "sim/frontend/yosys/arithmetic.h"

/* Flags of net.floats. */
enum { MAY_FLOAT = 1, MAY_HOLD_Z = 2 /* a z that has passed a flip-flop or a latch */ };

static bool is_tristate(const cell *x) {
  return cell_is(x, "$tribuf $_TBUF_");
}

/* Whether the cell's output can be a bit of this port, z included. */
static bool passes(const cell *x, const port *p) {
  if (x->role == ROLE_STORAGE)
    return x->memory == NO_INDEX && strcmp(p->name, "D") == 0;
  if (is_tristate(x) || cell_is(x, "$buf $_BUF_ $pos"))
    return strcmp(p->name, "A") == 0;
  return (cell_is(x, "$bus $mux $pmux $bmux $bwmux") || starts_with(x->type, "$_MUX")) &&
         *p->name >= 'A' && *p->name <= 'P';
}

/* Returns whether that marked anything new. */
static bool mark_output(circuit *c, const cell *x) {
  const port *out = cell_port(x, x->role == ROLE_STORAGE ? "Q" : "Y");
  bool grew = false;
  for (const port *p = x->ports; out && out->width && p < x->ports + x->port_count; p++) {
    for (uint32_t i = 0, count = passes(x, p) ? p->width : 0; i < count; i++) {
      uint8_t flags = c->nets[p->nets[i]].floats | (is_tristate(x) ? MAY_FLOAT : 0);
      flags = flags && x->role == ROLE_STORAGE ? MAY_HOLD_Z : flags;
      net *to = &c->nets[out->nets[i % out->width]];
      grew |= (flags & ~to->floats) != 0;
      to->floats |= flags;
    }
  }
  return grew;
}

static bool is_undriven(const circuit *c, net_id id) {
  return id > NET_ONE && !c->nets[id].driver && !c->nets[id].node;
}

static bool is_x(const circuit *c, net_id id) {
  return is_undriven(c, id) && c->nets[id].tied_to_x;
}

static void mark_floating(circuit *c) {
  for (net_id id = 0; id < array_count(c->nets); id++)
    c->nets[id].floats = is_undriven(c, id) && !is_x(c, id) ? MAY_FLOAT : 0;
  for (bool grew = true; grew;) {
    grew = false;
    array_each (x, c->cells)
      grew |= ((*x)->role == ROLE_LOGIC || (*x)->role == ROLE_STORAGE) && mark_output(c, *x);
  }
}

/* A bus is named after the driver of its first input. */
static void check_bus(circuit *c, const cell *bus) {
  const net *first = &c->nets[bus->ports[0].nets[0]], *second = &c->nets[bus->ports[1].nets[0]];
  const wire *name = c->nets[bus->ports[2].nets[0]].wire;
  if (!(first->floats & second->floats & MAY_FLOAT))
    circuit_refuse(c, bus, "it drives %s, and so does %s", name ? name->bits.name : "a net",
                   second->driver->name);
}

/* Yosys's proc makes a $eq of each item of a `case`, but an item with x or z compares as === does.
 */
static bool is_exact_comparison(const cell *x) {
  bool is_item = cell_is(x, "$eq") && strstr(x->name, "$procmux$") && strstr(x->name, "_CMP");
  const port *label = is_item ? cell_port(x, "B") : NULL;
  for (uint32_t i = 0; label && i < label->width; i++)
    if (label->nets[i] == NET_X || label->nets[i] == NET_Z)
      return true;
  return cell_is(x, "$eqx $nex");
}

/* A net that is 1 while `id` is not z. If it is new, its driver joins the cells to be copied. */
static net_id driven_net(circuit *c, net_id id, cell ***wanted) {
  if (!(c->nets[id].floats & MAY_FLOAT))
    return NET_ONE;
  cell *driver = c->nets[id].driver;
  if (!driver)
    return NET_ZERO;
  if (!c->nets[id].driven) {
    const port *out = cell_port(driver, "Y");
    for (uint32_t i = 0; i < out->width; i++) {
      net_id fresh = circuit_add_net(c);
      c->nets[out->nets[i]].driven = fresh;
    }
    arrput(*wanted, driver);
  }
  return c->nets[id].driven;
}

static void copy_driver(circuit *c, const cell *x, cell ***wanted) {
  cell *copy = circuit_add_cell(c, x, x->port_count);
  for (const port *p = x->ports; p < x->ports + x->port_count; p++) {
    net_id *nets = arena_copy(&c->arena, p->nets, p->width * sizeof *nets);
    for (uint32_t i = 0; i < p->width; i++)
      nets[i] = passes(x, p)        ? driven_net(c, nets[i], wanted)
                : cell_drives(x, p) ? c->nets[nets[i]].driven
                                    : nets[i];
    copy->ports[copy->port_count++] = (port){p->name, nets, p->width};
  }
  order_claim_outputs(c, copy);
}

static net_id extended_bit(const cell *x, const port *p, uint32_t bit) {
  if (bit < p->width)
    return p->nets[bit];
  return p->width && cell_is_signed(x) ? p->nets[p->width - 1] : NET_ZERO;
}

static void widen_comparison(circuit *c, const cell *x, cell ***wanted) {
  port *sides[] = {cell_port(x, "A"), cell_port(x, "B")};
  if (!sides[0] || !sides[1])
    return;
  uint32_t width = max_u32(sides[0]->width, sides[1]->width);
  net_id *nets[2] = {arena_new(&c->arena, net_id, 3 * width),
                     arena_new(&c->arena, net_id, 3 * width)};
  uint32_t used = width;
  for (uint32_t i = 0; i < width; i++) {
    net_id a = nets[0][i] = extended_bit(x, sides[0], i);
    net_id b = nets[1][i] = extended_bit(x, sides[1], i);
    uint8_t left = c->nets[a].floats, right = c->nets[b].floats;
    if ((left & MAY_HOLD_Z && right & MAY_FLOAT) || (left & MAY_FLOAT && right & MAY_HOLD_Z))
      circuit_refuse(c, x, "comparing z with a z that a flip-flop or latch holds is not supported");
    if ((left | right) & MAY_FLOAT) {
      nets[0][used] = driven_net(c, a, wanted);
      nets[1][used++] = driven_net(c, b, wanted);
    }
    if (is_x(c, a) != is_x(c, b)) {
      nets[0][used] = NET_ZERO;
      nets[1][used++] = NET_ONE;
    }
  }
  for (int side = 0; side < 2; side++)
    *sides[side] = (port){sides[side]->name, nets[side], used};
}

void unknowns_resolve(circuit *c) {
  bool matters = false;
  /* A $bweqx is a row of $eqx. The new cells are reached in turn, and are not split again. */
  for (uint32_t i = 0; i < array_count(c->cells); i++) {
    cell *x = c->cells[i];
    if (cell_is(x, "$bweqx") && order_split(c, x))
      x->role = ROLE_NONE;
    else if (cell_is(x, "$bweqx"))
      x->type = "$eqx";
    matters |= cell_is(x, "$bus") || is_exact_comparison(x);
  }
  if (!matters)
    return;
  mark_floating(c);
  cell **wanted = NULL;
  array_each (x, c->cells)
    if (cell_is(*x, "$bus"))
      check_bus(c, *x);
    else if (is_exact_comparison(*x) && (*x)->role == ROLE_LOGIC)
      widen_comparison(c, *x, &wanted);
  while (arrlenu(wanted)) {
    const cell *next = arrpop(wanted);
    copy_driver(c, next, &wanted);
  }
  arrfree(wanted);
}
