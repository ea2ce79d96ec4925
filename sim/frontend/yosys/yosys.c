/* Chooses the top module, and takes its cells through each phase in turn. */
#include "sim/frontend/yosys/yosys.h"

#include <limits.h>
#include <stdlib.h>

#include "sim/frontend/yosys/circuit.h"
#include "sim/netlist/verify.h"

bool yosys_is_netlist(const cJSON *root) {
  return cJSON_IsObject(json_get(root, "modules"));
}

static bool has_attribute(const cJSON *module, const char *name) {
  return cell_number(&(cell){.parameters = json_get(module, "attributes")}, name) != 0;
}

static bool is_instantiated(const cJSON *modules, const char *name) {
  for (const cJSON *module = modules->child; module; module = module->next) {
    const cJSON *x = NULL;
    cJSON_ArrayForEach(x, json_get(module, "cells")) {
      const char *type = cJSON_GetStringValue(json_get(x, "type"));
      if (type && strcmp(type, name) == 0)
        return true;
    }
  }
  return false;
}

static const cJSON *find_top(circuit *c, const cJSON *modules, const char *wanted) {
  for (const cJSON *module = modules->child; module; module = module->next)
    if (wanted ? strcmp(module->string, wanted) == 0 && !has_attribute(module, "blackbox")
               : has_attribute(module, "top"))
      return module;
  const cJSON *found = NULL;
  const char *names = "";
  for (const cJSON *module = modules->child; module; module = module->next) {
    if (has_attribute(module, "blackbox") || has_attribute(module, "whitebox") ||
        is_instantiated(modules, module->string))
      continue;
    found = *names ? NULL : module;
    names = arena_printf(&c->arena, "%s%s%s", names, *names ? ", " : "", module->string);
  }
  if (wanted)
    circuit_refuse(c, NULL, "there is no module %s; the top could be: %s", wanted,
                   *names ? names : "none");
  else if (!found)
    circuit_refuse(c, NULL,
                   *names ? "choose the top module with --top: %s" : "no module can be the top%s",
                   names);
  return wanted ? NULL : found;
}

static bool is_driven(const circuit *c, const port *p) {
  for (uint32_t i = 0; i < p->width; i++)
    if (p->nets[i] <= NET_ONE || c->nets[p->nets[i]].driver || c->nets[p->nets[i]].node)
      return true;
  return false;
}

/* An inout is an output if the design drives it. Returns the ports that are not inputs. */
static port *add_inputs(circuit *c, const cJSON *top, const port *ports) {
  netlist *n = c->n;
  port *outputs = NULL;
  array_each (p, ports) {
    const char *direction =
        cJSON_GetStringValue(json_get(json_get(json_get(top, "ports"), p->name), "direction"));
    direction = direction ? direction : "";
    bool inout = strcmp(direction, "inout") == 0;
    if (p->width == 0)
      continue;
    if (strcmp(direction, "output") == 0 || (inout && is_driven(c, p))) {
      arrput(outputs, *p);
    } else if (!inout && strcmp(direction, "input") != 0) {
      circuit_refuse(c, NULL, "the port %s has no direction", p->name);
    } else if (is_driven(c, p)) {
      circuit_refuse(c, NULL, "the input %s is also driven inside the design", p->name);
    } else {
      arrput(n->inputs,
             ((input_port){.name = arena_strdup(&n->arena, p->name), .width = p->width}));
      circuit_drive(c, p, netlist_add_leaf(n, OP_INPUT, array_count(n->inputs) - 1));
      for (uint32_t i = 0; i < p->width; i++)
        if (c->nets[p->nets[i]].bit != i)
          circuit_refuse(c, NULL, "two bits of the input %s drive one net", p->name);
    }
  }
  return outputs;
}

/* Makes known every net that no logic drives. */
static void add_sources(circuit *c) {
  array_each (each, c->cells) {
    cell *x = *each;
    const port *q = cell_port(x, x->memory == NO_INDEX ? "Q" : "DATA");
    if (x->role == ROLE_STORAGE && (!q || q->width == 0))
      x->role = ROLE_NONE;
    if (x->role != ROLE_STORAGE)
      continue;
    x->state = circuit_add_state(c, x, q->nets, q->width);
    circuit_drive(c, q, x->state);
  }
  for (net_id id = 0; id < array_count(c->nets); id++)
    if (!c->nets[id].driver && !c->nets[id].node)
      c->nets[id].node = netlist_add_const(c->n, 1, id == NET_ONE);
}

/* The arguments point at places of circuit.cells, whose order breaks a tie. */
static int compare_ranks(const void *a, const void *b) {
  cell *const *x = *(cell * *const *)a;
  cell *const *y = *(cell * *const *)b;
  if ((*x)->rank != (*y)->rank)
    return (*x)->rank < (*y)->rank ? -1 : 1;
  return x < y ? -1 : x > y;
}

static void lower_role(circuit *c, cell_role role) {
  cell ***places = NULL;
  array_each (place, c->cells)
    if ((*place)->role == role)
      arrput(places, place);
  if (places)
    qsort((void *)places, arrlenu(places), sizeof *places, compare_ranks);
  array_each (place, places) {
    const cell *x = **place;
    (x->memory != NO_INDEX ? memories_lower
     : role == ROLE_EFFECT ? effects_lower
                           : storage_lower)(c, x);
  }
  arrfree(places);
}

static bool is_named(const circuit *c, const wire *w) {
  bool names_net = !w->hidden;
  for (uint32_t i = 0; c->has_taps && i < w->bits.width; i++)
    names_net |= c->nets[w->bits.nets[i]].wire == w;
  return names_net && w->bits.width;
}

/* All names of a net hold the same net. */
static void add_tap(circuit *c, const wire *w) {
  netlist *n = c->n;
  uint32_t width = w->bits.width;
  state masks = {arena_strdup(&n->arena, w->bits.name), 2 * width,
                 netlist_add_const(n, 2 * width, 0), .origin = ORIGIN_TAP};
  arrput(n->states, masks);
  node_id leaf = netlist_add_leaf(n, OP_STATE, array_count(n->states) - 1);
  for (uint32_t i = 0; i < width; i++) {
    net *bit = &c->nets[w->bits.nets[i]];
    if (w->bits.nets[i] < NET_CONSTANTS)
      continue;
    node_id low = netlist_add_slice(n, leaf, i, 1), high = netlist_add_slice(n, leaf, width + i, 1);
    bit->low = bit->low ? netlist_add_or(n, bit->low, low) : low;
    bit->high = bit->high ? netlist_add_or(n, bit->high, high) : high;
  }
}

static bool is_stored(const net *x) {
  return x->driver && x->driver->role == ROLE_STORAGE && x->node;
}

/* A flop is named after the first wire that suits it best. */
typedef enum { FIT_ONLY_OWN_FLOPS, FIT_OWN_INSTANCE, FIT_ANY, FIT_COUNT } wire_fit;

static void claim_flops(circuit *c, wire *w, wire_fit fit) {
  netlist *n = c->n;
  for (uint32_t i = 0; fit == FIT_ONLY_OWN_FLOPS && i < w->bits.width; i++) {
    const net *x = &c->nets[w->bits.nets[i]];
    if (!is_stored(x) || x->is_claimed || x->driver->scope != w->signal.scope)
      return;
  }
  for (uint32_t i = 0; i < w->bits.width && !w->hidden; i++) {
    net *x = &c->nets[w->bits.nets[i]];
    if (!is_stored(x) || x->is_claimed || (fit != FIT_ANY && x->driver->scope != w->signal.scope))
      continue;
    x->is_claimed = true;
    w->signal.stored =
        netlist_add_insert(n, w->signal.stored ?: netlist_add_const(n, w->bits.width, 0), i,
                           netlist_add_slice(n, x->node, x->bit, 1));
  }
}

/* With taps it goes net by net, so that a campaign sees constants, and the names of one net. */
static node_id wire_value(circuit *c, const port *bits) {
  node_id value = c->has_taps ? NO_NODE : circuit_value(c, bits->nets, bits->width);
  for (uint32_t i = 0; c->has_taps && i < bits->width; i++) {
    node_id next = circuit_value(c, &bits->nets[i], 1);
    value = i ? netlist_add_concat(c->n, next, value) : next;
  }
  return value;
}

static void add_names(circuit *c, const port *outputs) {
  netlist *n = c->n;
  array_each (p, outputs) {
    output_port output = {.name = arena_strdup(&n->arena, p->name),
                          .value = circuit_value(c, p->nets, p->width)};
    arrput(n->outputs, output);
  }
  for (wire_fit fit = 0; fit < FIT_COUNT; fit++)
    array_each (w, c->wires)
      claim_flops(c, *w, fit);
  array_each (w, c->wires) {
    if (!is_named(c, *w))
      continue;
    (*w)->signal.value = wire_value(c, &(*w)->bits);
    arrput(n->signals, (*w)->signal);
  }
}

static void lower_top(circuit *c, const cJSON *modules, const cJSON *top) {
  for (int i = 0; i < NET_CONSTANTS; i++)
    circuit_add_net(c);
  port *ports = flatten_top(c, modules, top);
  order_claim_nets(c);
  port *outputs = add_inputs(c, top, ports);
  unknowns_resolve(c);
  if (!c->faults) {
    add_sources(c);
    array_each (w, c->has_taps ? c->wires : NULL)
      if (is_named(c, *w))
        add_tap(c, *w);
    order_lower_logic(c);
    lower_role(c, ROLE_FILL);
    lower_role(c, ROLE_WRITE); /* before the clocked reads that see through them */
    lower_role(c, ROLE_STORAGE);
    lower_role(c, ROLE_EFFECT);
    add_names(c, outputs);
  }
  arrfree(ports);
  arrfree(outputs);
}

design *yosys_import(const cJSON *root, const char *top, bool has_taps, taro_error *error) {
  design *d = design_create();
  circuit c = {.n = d->netlist, .has_taps = has_taps, .error = error};
  d->is_from_yosys = true;
  const cJSON *module = find_top(&c, json_get(root, "modules"), top);
  if (module) {
    const char *here = realpath(".", arena_alloc(&c.n->arena, PATH_MAX));
    d->folder = here ? here : "/";
    d->top = arena_strdup(&c.n->arena, module->string);
    lower_top(&c, json_get(root, "modules"), module);
  }
  bool ok = !c.faults && netlist_verify(c.n, error);
  if (ok)
    netlist_compact(c.n);
  arrfree(c.nets);
  arrfree(c.cells);
  arrfree(c.wires);
  arrfree(c.writers);
  hmfree(c.edges);
  arena_free(&c.arena);
  if (ok)
    return d;
  design_destroy(d);
  return NULL;
}
