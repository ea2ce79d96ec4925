/* Nets as nodes: reading them, driving them, and the states behind them. */
#include "sim/frontend/yosys/circuit.h"

#include <stdarg.h>
#include <stdio.h>

enum { MOST_FAULTS = 20 };

void circuit_refuse(circuit *c, const cell *about, const char *format, ...) {
  char reason[300];
  va_list arguments;
  va_start(arguments, format);
  vsnprintf(reason, sizeof reason, format, arguments);
  va_end(arguments);
  const char *line = reason;
  if (about)
    line = arena_printf(&c->arena, "%s: %s", about->name, line);
  if (about && about->at.file)
    line = arena_printf(&c->arena, "%s:%u: %s", about->at.file, about->at.line, line);
  const char *before = c->faults ? arena_printf(&c->arena, "%s\n", c->error->message) : "";
  if (c->faults > MOST_FAULTS || strstr(before, line))
    return;
  error_set(c->error, TARO_BAD_INPUT, "%s%s", before,
            c->faults++ < MOST_FAULTS ? line : "and more");
}

net_id circuit_add_net(circuit *c) {
  net_id id = array_count(c->nets);
  arrput(c->nets, (net){.same_as = id});
  return id;
}

cell *circuit_add_cell(circuit *c, const cell *like, uint32_t ports) {
  cell *x = arena_copy(&c->arena, like, sizeof *like);
  x->ports = arena_new(&c->arena, port, ports);
  x->port_count = 0;
  x->visiting = x->lowered = false;
  arrput(c->cells, x);
  return x;
}

/* The longest stretch from the first net that is one constant, one slice or one bit repeated. */
static node_id leading_part(circuit *c, const net_id *nets, uint32_t width) {
  uint32_t length = 0;
  uint64_t bits = 0;
  for (; length < width && length < 64 && nets[length] < NET_CONSTANTS; length++)
    bits |= (uint64_t)(nets[length] == NET_ONE) << length;
  if (length)
    return netlist_add_const(c->n, length, bits);
  const net *first = &c->nets[nets[0]];
  while (length < width && c->nets[nets[length]].node == first->node &&
         c->nets[nets[length]].bit == first->bit + length)
    length++;
  node_id slice = netlist_add_slice(c->n, first->node, first->bit, length);
  while (length < width && nets[length] == nets[length - 1])
    length++;
  return netlist_add_resize(c->n, slice, length, true);
}

static node_id overlay_taps(circuit *c, const net_id *nets, node_id value) {
  netlist *n = c->n;
  node_id none = netlist_add_const(n, 1, 0), lows = NO_NODE, highs = NO_NODE;
  for (uint32_t i = 0; i < netlist_width(n, value); i++) {
    node_id low = c->nets[nets[i]].low ?: none, high = c->nets[nets[i]].high ?: none;
    lows = i ? netlist_add_concat(n, low, lows) : low;
    highs = i ? netlist_add_concat(n, high, highs) : high;
  }
  return netlist_add_or(n, netlist_add_and(n, value, netlist_add_not(n, lows)), highs);
}

node_id circuit_value(circuit *c, const net_id *nets, uint32_t width) {
  node_id value = NO_NODE;
  for (uint32_t done = 0; done < width; done = netlist_width(c->n, value)) {
    node_id part = leading_part(c, nets + done, width - done);
    value = value ? netlist_add_concat(c->n, part, value) : part;
  }
  return c->has_taps && value ? overlay_taps(c, nets, value) : value;
}

void circuit_drive(circuit *c, const port *p, node_id value) {
  for (uint32_t i = 0; i < p->width; i++) {
    net *pin = &c->nets[p->nets[i]];
    if (pin->cut) {
      update u = {.region = REGION_SETTLE,
                  c->n->nodes[pin->node].index,
                  netlist_add_ones(c->n, 1),
                  netlist_add_slice(c->n, value, i, 1)};
      arrput(c->n->updates, u);
    } else {
      pin->node = value;
      pin->bit = i;
    }
  }
}

static const char *state_name(circuit *c, const cell *owner, const net *first, uint32_t width) {
  arena *a = &c->n->arena;
  if (!first->wire || first->wire->hidden)
    return arena_strdup(a, owner->name);
  if (first->wire->bits.width == width)
    return arena_strdup(a, first->wire->bits.name);
  return arena_printf(a, width == 1 ? "%s[%u]" : "%s[%u+:%u]", first->wire->bits.name,
                      first->wire_bit, width);
}

node_id circuit_add_state(circuit *c, const cell *owner, const net_id *nets, uint32_t width) {
  uint32_t *limbs = arena_new(&c->arena, uint32_t, limb_count(width));
  bool initialised = false;
  for (uint32_t i = 0; i < width; i++) {
    char init = c->nets[nets[i]].init;
    initialised |= init == '0' || init == '1';
    limbs[i / 32] |= (uint32_t)(init == '1') << i % 32;
  }
  state s = {state_name(c, owner, &c->nets[nets[0]], width), width,
             initialised ? netlist_add_limbs(c->n, width, limbs) : NO_NODE, .at = owner->at};
  arrput(c->n->states, s);
  return netlist_add_leaf(c->n, OP_STATE, array_count(c->n->states) - 1);
}

node_id circuit_add_follower(circuit *c, node_id signal, node_id initial) {
  netlist *n = c->n;
  uint32_t index = array_count(n->states);
  state s = {.name = arena_printf(&n->arena, "before%u", index),
             .width = netlist_width(n, signal),
             .initial = initial,
             .origin = ORIGIN_EDGE};
  update u = {.region = REGION_NBA, index, netlist_add_ones(n, 1), signal};
  arrput(n->states, s);
  arrput(n->updates, u);
  return netlist_add_leaf(n, OP_STATE, index);
}

node_id circuit_edge(circuit *c, node_id signal) {
  netlist *n = c->n;
  uint32_t width = netlist_width(n, signal);
  if (netlist_constant(n, signal))
    return netlist_add_const(n, width, 0);
  node_id edge = hmget(c->edges, signal);
  if (edge == NO_NODE) {
    node_id before = circuit_add_follower(c, signal, netlist_add_ones(n, width));
    edge = netlist_add_and(n, signal, netlist_add_not(n, before));
    hmput(c->edges, signal, edge);
  }
  return edge;
}
