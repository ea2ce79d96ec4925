/* Expands the hierarchy into one list of cells, whose ports name nets of the whole design. */
#include <limits.h>
#include <stdlib.h>

#include "sim/frontend/yosys/circuit.h"

enum { MOST_DEPTH = 256, MOST_CELLS = 1 << 24 };

typedef struct {
  char *key;
  const cJSON *value;
  uint32_t cells; /* one more than it expands to, once it is counted */
} module_entry;

typedef struct {
  circuit *circuit;
  module_entry *modules; /* a hash map by name */
  const char *path;
  uint32_t scope, depth;
  struct {
    uint64_t key;
    net_id value;
  } * nets; /* by the module's own numbers */
  struct {
    char *key;
    uint32_t value;
  } * memories;
} instance;

#define each_member(member, object, key)                                                           \
  for (const cJSON *(member) = members_of(object, key); (member); (member) = (member)->next)

static const cJSON *members_of(const cJSON *object, const char *key) {
  return cJSON_IsObject(json_get(object, key)) ? json_get(object, key)->child : NULL;
}

static int32_t number_of(const cJSON *object, const char *key) {
  return cell_number(&(cell){.parameters = object}, key);
}

/* "src" is FILE:LINE.COLUMN-LINE.COLUMN, and may go on after a '|'. */
static location location_of(circuit *c, const cJSON *item) {
  const char *src = cJSON_GetStringValue(json_get(json_get(item, "attributes"), "src"));
  const char *colon = src ? memrchr(src, ':', strcspn(src, "|")) : NULL;
  if (!colon)
    return (location){0};
  return (location){arena_copy(&c->n->arena, src, (size_t)(colon - src)),
                    (uint32_t)strtoul(colon + 1, NULL, 10)};
}

/* A cell that only names the item, for messages. */
static cell place_of(const instance *in, const cJSON *item) {
  return (cell){.name = arena_printf(&in->circuit->arena, "%s.%s", in->path, item->string),
                .at = location_of(in->circuit, item),
                .scope = in->scope,
                .memory = NO_INDEX};
}

static net_id root_of(circuit *c, net_id id) {
  while (c->nets[id].same_as != id)
    id = c->nets[id].same_as = c->nets[c->nets[id].same_as].same_as;
  return id;
}

static void join(circuit *c, const cell *place, net_id a, net_id b) {
  a = root_of(c, a);
  b = root_of(c, b);
  if (a != b && a <= NET_ONE && b <= NET_ONE)
    circuit_refuse(c, place, "a port is tied both to 0 and to 1");
  else
    c->nets[a > b ? a : b].same_as = a > b ? b : a;
  c->nets[a > b ? b : a].tied_to_x |= c->nets[a > b ? a : b].tied_to_x;
}

/* Where the bit may be joined to others, x and z are nets of their own that nothing drives. */
static net_id constant_net(circuit *c, char digit, bool joined) {
  if (digit == '0' || digit == '1')
    return digit == '1' ? NET_ONE : NET_ZERO;
  net_id id = joined ? circuit_add_net(c) : digit == 'x' ? NET_X : NET_Z;
  c->nets[id].tied_to_x = digit == 'x';
  return id;
}

static net_id read_bit(instance *in, const cell *place, const cJSON *bit, bool joined) {
  const char *text = cJSON_GetStringValue(bit);
  if (text && strlen(text) == 1 && strchr("01xz", *text))
    return constant_net(in->circuit, *text, joined);
  if (!cJSON_IsNumber(bit) || bit->valueint < 0 || bit->valueint == INT_MAX) {
    circuit_refuse(in->circuit, place, "a bit is neither a net's number nor a constant");
    return NET_ZERO;
  }
  uint64_t number = (uint64_t)bit->valueint;
  net_id id = hmget(in->nets, number);
  if (id == NET_ZERO) {
    id = circuit_add_net(in->circuit);
    hmput(in->nets, number, id);
  }
  return id;
}

static port read_port(instance *in, const cell *place, const char *name, const cJSON *bits,
                      bool joined) {
  port p = {.name = name};
  if (!cJSON_IsArray(bits) || cJSON_GetArraySize(bits) > PORT_MAX_WIDTH) {
    circuit_refuse(in->circuit, place, "%s is not a list of at most %d bits", name, PORT_MAX_WIDTH);
    return p;
  }
  p.nets = arena_new(&in->circuit->arena, net_id, cJSON_GetArraySize(bits));
  for (const cJSON *bit = bits->child; bit; bit = bit->next)
    p.nets[p.width++] = read_bit(in, place, bit, joined);
  return p;
}

static void read_wire(instance *in, const cJSON *json) {
  circuit *c = in->circuit;
  parameter init = cell_parameter(&(cell){.parameters = json_get(json, "attributes")}, "init");
  bool hidden = number_of(json, "hide_name");
  if (hidden && init.length == 0 && !c->has_taps)
    return;
  cell place = place_of(in, json);
  wire *w = arena_new(&c->arena, wire, 1);
  *w = (wire){.bits = read_port(in, &place, place.name, json_get(json, "bits"), false),
              .hidden = hidden};
  w->init = init;
  int32_t low = number_of(json, "offset");
  int32_t high = (int32_t)((uint32_t)low + w->bits.width - 1);
  bool upto = number_of(json, "upto");
  w->signal = (named_signal){.name = arena_strdup(&c->n->arena, json->string),
                             .scope = in->scope,
                             .has_range = high != 0 || low != 0,
                             .left = upto ? low : high,
                             .right = upto ? high : low,
                             .at = place.at};
  arrput(c->wires, w);
}

static void give_role(instance *in, cell *x) {
  circuit *c = in->circuit;
  if (cell_is(x, "$scopeinfo $specify2 $specify3 $specrule $cover $live $fair"))
    return;
  if (logic_knows(x->type)) {
    x->role = ROLE_LOGIC;
  } else if (storage_knows(x->type)) {
    x->role = ROLE_STORAGE;
  } else if (cell_is(x, "$print $check $assert $assume")) {
    x->role = ROLE_EFFECT;
    x->rank = -(int64_t)cell_number(x, "PRIORITY");
  } else if (cell_is(x, "$mem $mem_v2 $memrd $memrd_v2 $memwr $memwr_v2 $meminit $meminit_v2")) {
    const char *name = cell_text(c, x, "MEMID");
    x->memory = shget(in->memories, name + (*name == '\\'));
    memories_take_cell(c, x);
  } else if (*x->type == '$' && !starts_with(x->type, "$paramod")) {
    circuit_refuse(c, x, "the cell type %s is not supported%s", x->type,
                   cell_is(x, "$fsm") ? ": run fsm_map in Yosys" : "");
  } else {
    circuit_refuse(c, x, "the module %s is missing, or a black box: give Yosys its model", x->type);
  }
}

static void expand(instance *in, const cJSON *module);

static void instantiate(instance *outer, const cell *x, const char *name, const cJSON *module) {
  circuit *c = outer->circuit;
  if (outer->depth >= MOST_DEPTH) {
    circuit_refuse(c, NULL, "the module %s contains itself, or lies more than %d levels down",
                   x->type, MOST_DEPTH);
    c->endless = true;
    return;
  }
  if (x->parameters && x->parameters->child)
    circuit_refuse(c, x, "the instance still has parameters: run hierarchy -top in Yosys");
  instance in = {c,   outer->modules, x->name, array_count(c->n->scopes), outer->depth + 1, NULL,
                 NULL};
  arrput(c->n->scopes, ((scope){arena_strdup(&c->n->arena, name), outer->scope}));
  for (const port *p = x->ports; p < x->ports + x->port_count; p++) {
    const cJSON *declared = json_get(json_get(module, "ports"), p->name);
    if (!declared) {
      circuit_refuse(c, x, "%s has no port %s: run hierarchy -top in Yosys", x->type, p->name);
      continue;
    }
    port inner = read_port(&in, x, p->name, json_get(declared, "bits"), true);
    if (p->width && p->width != inner.width)
      circuit_refuse(c, x, "port %s has %u bits, and %u are connected", p->name, inner.width,
                     p->width);
    for (uint32_t i = 0; i < p->width && i < inner.width; i++)
      join(c, x, p->nets[i], inner.nets[i]);
  }
  expand(&in, module);
}

static void read_cell(instance *in, const cJSON *json) {
  circuit *c = in->circuit;
  cell like = place_of(in, json);
  like.type = cJSON_GetStringValue(json_get(json, "type"));
  like.parameters = json_get(json, "parameters");
  if (!like.type) {
    circuit_refuse(c, &like, "the cell has no type");
    return;
  }
  const cJSON *module = shget(in->modules, like.type);
  cell *x = circuit_add_cell(c, &like, (uint32_t)cJSON_GetArraySize(json_get(json, "connections")));
  each_member(connection, json, "connections") {
    if (cell_port(x, connection->string))
      circuit_refuse(c, x, "port %s is connected twice", connection->string);
    x->ports[x->port_count++] = read_port(in, x, connection->string, connection, module != NULL);
  }
  if (module)
    instantiate(in, x, json->string, module);
  else
    give_role(in, x);
}

static void expand(instance *in, const cJSON *module) {
  shdefault(in->memories, NO_INDEX);
  each_member(json, module, "memories") {
    cell place = place_of(in, json);
    uint32_t index = memories_declare(in->circuit, &place, number_of(json, "width"),
                                      number_of(json, "size"), number_of(json, "start_offset"));
    shput(in->memories, json->string, index);
  }
  each_member(json, module, "netnames") read_wire(in, json);
  each_member(json, module, "cells") {
    if (!in->circuit->endless)
      read_cell(in, json);
  }
  hmfree(in->nets);
  shfree(in->memories);
}

static void settle_port(circuit *c, const port *p) {
  for (uint32_t i = 0; i < p->width; i++)
    p->nets[i] = root_of(c, p->nets[i]);
}

static void name_nets(circuit *c, const wire *w) {
  settle_port(c, &w->bits);
  for (uint32_t i = 0; i < w->bits.width; i++) {
    net *bit = &c->nets[w->bits.nets[i]];
    if (!bit->wire || bit->wire->hidden) {
      bit->wire = w;
      bit->wire_bit = i;
    }
    if (parameter_knows_bit(w->init, i))
      bit->init = parameter_bit(w->init, i) ? '1' : '0';
  }
}

/* Cells and wires, with those of its instances. The count stops just above the limit. */
static uint32_t count_cells(module_entry *modules, const cJSON *module, uint32_t depth) {
  uint32_t count = (uint32_t)cJSON_GetArraySize(json_get(module, "netnames"));
  each_member(json, module, "cells") {
    module_entry *inner = shgetp_null(modules, cJSON_GetStringValue(json_get(json, "type")) ?: "");
    if (inner && !inner->cells && depth < MOST_DEPTH) {
      inner->cells = 1; /* what it finds if it contains itself */
      inner->cells += count_cells(modules, inner->value, depth + 1);
    }
    count += inner ? inner->cells : 1;
    count = count > MOST_CELLS ? MOST_CELLS + 1 : count;
  }
  return count;
}

port *flatten_top(circuit *c, const cJSON *modules, const cJSON *top) {
  instance in = {.circuit = c, .path = top->string};
  shdefault(in.modules, NULL);
  for (const cJSON *module = modules->child; module; module = module->next)
    if (!number_of(json_get(module, "attributes"), "blackbox"))
      shputs(in.modules, ((module_entry){module->string, module, 0}));
  arrput(c->n->scopes, ((scope){arena_strdup(&c->n->arena, top->string), NO_INDEX}));
  port *ports = NULL;
  each_member(json, top, "ports") {
    cell place = place_of(&in, json);
    port p = read_port(&in, &place, json->string, json_get(json, "bits"), true);
    arrput(ports, p);
  }
  c->endless = count_cells(in.modules, top, 0) > MOST_CELLS;
  if (c->endless)
    circuit_refuse(c, NULL, "flattened, the design has more than %d cells and wires", MOST_CELLS);
  expand(&in, top);
  shfree(in.modules);
  array_each (p, ports)
    settle_port(c, p);
  array_each (w, c->wires)
    name_nets(c, *w);
  array_each (x, c->cells)
    for (uint32_t i = 0; i < (*x)->port_count; i++)
      settle_port(c, &(*x)->ports[i]);
  return ports;
}
