/* Finds each net's driver, and lowers the logic so that a cell follows those that it reads.
 *
 * A loop through whole cells is often no loop bit by bit, as in a carry chain on one vector, so its
 * bitwise cells are split first. A loop that remains is cut by a state, which settles at run time.
 */
#include "sim/frontend/yosys/circuit.h"

static void claim(circuit *c, cell *x, net_id *pin) {
  c->nets[*pin].driver = x;
  c->nets[*pin].driver_pin = pin;
}

/* Gives both drivers nets of their own, and the shared one their OR. Whether they may share it
 * is checked in unknowns.c. */
static void add_bus(circuit *c, cell *x, net_id *pin) {
  net shared = c->nets[*pin];
  net_id *nets = arena_new(&c->arena, net_id, 3);
  nets[2] = *pin;
  nets[0] = *pin = circuit_add_net(c);
  nets[1] = *shared.driver_pin = circuit_add_net(c);
  c->nets[nets[1]].wire = shared.wire;
  claim(c, x, pin);
  claim(c, shared.driver, shared.driver_pin);
  cell like = {
      .name = x->name, .type = "$bus", .at = x->at, .role = ROLE_LOGIC, .memory = NO_INDEX};
  cell *bus = circuit_add_cell(c, &like, 3);
  for (uint32_t i = 0; i < 3; i++)
    bus->ports[bus->port_count++] = (port){(const char *[]){"A", "B", "Y"}[i], nets + i, 1};
  claim(c, bus, &nets[2]);
}

static void claim_pin(circuit *c, cell *x, net_id *pin) {
  if (*pin <= NET_ONE)
    circuit_refuse(c, x, "it drives a net that is also tied to %d", *pin == NET_ONE);
  if (*pin < NET_CONSTANTS)
    *pin = circuit_add_net(c);
  (c->nets[*pin].driver ? add_bus : claim)(c, x, pin);
}

static void claim_outputs(circuit *c, cell *x, void (*take)(circuit *, cell *, net_id *)) {
  for (const port *p = x->ports; p < x->ports + x->port_count; p++)
    for (uint32_t i = 0, count = cell_drives(x, p) ? p->width : 0; i < count; i++)
      take(c, x, &p->nets[i]);
}

void order_claim_outputs(circuit *c, cell *x) {
  claim_outputs(c, x, claim);
}

void order_claim_nets(circuit *c) {
  for (uint32_t i = 0, count = array_count(c->cells); i < count; i++)
    claim_outputs(c, c->cells[i], claim_pin);
}

/* A cell that waits for its inputs, and how far they are known. */
typedef struct {
  cell *cell;
  uint32_t port, bit;
} visit;

/* NET_ZERO if all are known. */
static net_id unknown_input(const circuit *c, visit *v) {
  for (; v->port < v->cell->port_count; v->port++, v->bit = 0) {
    const port *p = &v->cell->ports[v->port];
    for (uint32_t count = cell_drives(v->cell, p) ? 0 : p->width; v->bit < count; v->bit++)
      if (c->nets[p->nets[v->bit]].node == NO_NODE)
        return p->nets[v->bit];
  }
  return NET_ZERO;
}

bool order_split(circuit *c, cell *x) {
  uint32_t first = array_count(c->cells);
  x->lowered = logic_split(c, x);
  for (uint32_t i = first; i < array_count(c->cells); i++)
    order_claim_outputs(c, c->cells[i]);
  return x->lowered;
}

/* The loop is the top of the stack, down to the driver of `wanted`. */
static void break_loop(circuit *c, visit *stack, net_id wanted) {
  const cell *driver = c->nets[wanted].driver;
  size_t start = arrlenu(stack);
  bool any_split = false;
  for (const cell *x = NULL; start > 0 && x != driver;) {
    x = stack[--start].cell;
    any_split |= order_split(c, stack[start].cell);
  }
  while (any_split && arrlenu(stack) > start)
    arrpop(stack).cell->visiting = false;
  if (any_split)
    return;
  c->nets[wanted].node = circuit_add_state(c, driver, &wanted, 1);
  c->nets[wanted].cut = true;
}

static void lower_with_inputs(circuit *c, cell *root, visit **stack) {
  while (!root->lowered || arrlenu(*stack)) {
    net_id wanted = arrlenu(*stack) ? unknown_input(c, &arrlast(*stack)) : NET_ZERO;
    cell *next = arrlenu(*stack) ? c->nets[wanted].driver : root;
    if (next && next->visiting) {
      break_loop(c, *stack, wanted);
    } else if (next) {
      next->visiting = true;
      arrput(*stack, (visit){.cell = next});
    } else {
      cell *ready = arrpop(*stack).cell;
      (ready->memory == NO_INDEX ? logic_lower : memories_lower)(c, ready);
      ready->visiting = false;
      ready->lowered = true;
    }
  }
}

void order_lower_logic(circuit *c) {
  visit *stack = NULL;
  for (uint32_t i = 0; i < array_count(c->cells); i++)
    if (c->cells[i]->role == ROLE_LOGIC)
      lower_with_inputs(c, c->cells[i], &stack);
  arrfree(stack);
}
