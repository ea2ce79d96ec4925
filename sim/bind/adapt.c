#include "sim/bind/adapt.h"

#include <string.h>

#define UNSHARE(array, source)                                                                     \
  do {                                                                                             \
    (array) = NULL;                                                                                \
    if (arrlenu(source))                                                                           \
      memcpy(arraddnptr(array, arrlenu(source)), source, arrlenu(source) * sizeof *(source));      \
  } while (0)

void adapt_begin(adapted_netlist *adapted, const netlist *source) {
  *adapted = (adapted_netlist){.netlist = *source, .halt_state = array_count(source->states)};
  netlist *n = &adapted->netlist;
  n->arena = (arena){0};
  UNSHARE(n->nodes, source->nodes);
  UNSHARE(n->states, source->states);
  UNSHARE(n->updates, source->updates);
  UNSHARE(n->effects, source->effects);
  arrput(n->states, ((state){.name = "$halt", .width = 1}));
}

void adapt_end(adapted_netlist *adapted) {
  netlist *n = &adapted->netlist;
  arrfree(n->nodes);
  arrfree(n->states);
  arrfree(n->updates);
  arrfree(n->effects);
  arrfree(adapted->reset_trackers);
  arena_free(&n->arena);
}

/* The builder's table belongs to the design, so this goes around it. */
static node_id leaf(netlist *n, op_code op, uint32_t width, uint32_t index) {
  for (node_id id = 1; id < array_count(n->nodes); id++)
    if (n->nodes[id].op == op && n->nodes[id].width == width && n->nodes[id].index == index)
      return id;
  arrput(n->nodes, ((node){.op = op, .width = width, .index = index}));
  return array_count(n->nodes) - 1;
}

node_id adapt_input_node(adapted_netlist *adapted, uint32_t input) {
  return leaf(&adapted->netlist, OP_INPUT, adapted->netlist.inputs[input].width, input);
}

node_id adapt_add_node(adapted_netlist *adapted, node x) {
  arrput(adapted->netlist.nodes, x);
  return array_count(adapted->netlist.nodes) - 1;
}

node_id adapt_add_state(adapted_netlist *adapted, const char *name, uint32_t width,
                        uint32_t *index) {
  netlist *n = &adapted->netlist;
  *index = array_count(n->states);
  arrput(n->states, ((state){arena_printf(&n->arena, "%s$preset", name), width, .loaded = true}));
  return adapt_add_node(adapted, (node){.op = OP_STATE, .width = width, .index = *index});
}

void adapt_start_bit(adapted_netlist *adapted, uint32_t index, bool level) {
  node_id *known = &adapted->bits[level];
  *known = *known ?: leaf(&adapted->netlist, OP_CONST, 1, level);
  adapted->netlist.states[index].initial = *known;
}

void adapt_allow_halt(adapted_netlist *adapted) {
  netlist *n = &adapted->netlist;
  node_id halt = leaf(n, OP_STATE, 1, adapted->halt_state);
  update clear = {REGION_NBA, adapted->halt_state, halt, leaf(n, OP_CONST, 1, 0)};
  arrput(n->updates, clear);
  n->states[adapted->halt_state].loaded = true;
  arrput(n->effects,
         ((effect){.region = REGION_NBA, .kind = EFFECT_FINISH, .enable = halt, .format = ""}));
}

void adapt_stamp_effects(adapted_netlist *adapted) {
  netlist *n = &adapted->netlist;
  node_id time = leaf(n, OP_TIME, 64, 0);
  array_each (e, n->effects) {
    if (e->region == REGION_PROCEDURE)
      continue;
    effect_argument *arguments = arena_new(&n->arena, effect_argument, e->argument_count + 1);
    for (uint32_t i = 0; i < e->argument_count; i++)
      arguments[i] = e->arguments[i];
    arguments[e->argument_count++].value = time;
    e->arguments = arguments;
    e->format = arena_printf(&n->arena, "%s%%d", e->format);
  }
  adapted->stamped = true;
}
