/* Splits a step's states, memories and logic into limbs, and keeps every address in bounds. */
#include "sim/netlist/build.h"
#include "sim/step/limbs.h"
#include "sim/step/step.h"

typedef struct {
  const step *from;
  step *to;
  limb_builder builder;
  wide *values, *states;
  uint32_t *memories; /* the new memory of each old one's first limb */
} splitter;

static wide split_constant(splitter *s, node_id id) {
  const uint32_t *limbs = netlist_constant(s->from->logic, id);
  wide result = limbs_new(&s->builder, netlist_width(s->from->logic, id));
  for (uint32_t i = 0; i < limb_count(result.width); i++)
    result.limbs[i] = netlist_add_const(s->to->logic, limb_width(result.width, i), limbs[i]);
  return result;
}

static const char *limb_name(splitter *s, const char *name, uint32_t width, uint32_t limb) {
  return width <= 32 ? name : arena_printf(&s->builder.arena, "%s, limb %u", name, limb);
}

static void split_state(splitter *s, uint32_t index) {
  const state *old = &s->from->logic->states[index];
  role r = s->from->state_roles[index];
  wide initial =
      old->initial ? split_constant(s, old->initial) : limbs_new(&s->builder, old->width);
  s->states[index] = limbs_new(&s->builder, old->width);
  for (uint32_t i = 0; i < limb_count(old->width); i++, r.limb++)
    s->states[index].limbs[i] = step_add_state(s->to, limb_name(s, old->name, old->width, i),
                                               limb_width(old->width, i), initial.limbs[i], r);
}

static void split_memory(splitter *s, uint32_t index) {
  const memory *old = &s->from->logic->memories[index];
  role r = s->from->memory_roles[index];
  s->memories[index] = array_count(s->to->memory_roles);
  for (uint32_t i = 0; i < limb_count(old->width); i++, r.limb++) {
    memory part = {limb_name(s, old->name, old->width, i), limb_width(old->width, i),
                   .depth = old->depth};
    step_add_memory(s->to, &part, r);
  }
}

/* An address as step_split leaves it, and whether the whole address is below the depth. */
typedef struct {
  node_id address, inside;
} bounded;

static bounded bound_paged(splitter *s, wide address, uint64_t depth) {
  netlist *n = s->to->logic;
  wide low = limbs_new(&s->builder, 64);
  wide limit = limbs_new(&s->builder, 64);
  for (uint32_t i = 0; i < 2; i++) {
    low.limbs[i] = limbs_bits(&s->builder, address, 32 * i, 32);
    limit.limbs[i] = netlist_add_const(n, 32, depth >> 32 * i);
  }
  wide below = limbs_operate(&s->builder, &(node){.op = OP_LTU, .width = 1}, (wide[3]){low, limit});
  node_id small = netlist_add_not(n, limbs_any(&s->builder, address, 64));
  return (bounded){limbs_list(&s->builder, low), netlist_add_and(n, small, below.limbs[0])};
}

static bounded bound(splitter *s, uint32_t memory_index, node_id old_address) {
  netlist *n = s->to->logic;
  wide address = s->values[old_address];
  if (s->from->memory_roles[memory_index].paged)
    return bound_paged(s, address, s->from->logic->memories[memory_index].depth);
  node_id small = netlist_add_not(n, limbs_any(&s->builder, address, 32));
  node_id below =
      netlist_add_below(n, address.limbs[0], s->from->logic->memories[memory_index].depth);
  return (bounded){address.limbs[0], netlist_add_and(n, small, below)};
}

/* Whether an earlier split has already sent addresses past the depth to zero. */
static bool is_guarded(const netlist *n, node_id address, uint64_t depth) {
  const node *x = &n->nodes[address];
  const node *test = &n->nodes[x->args[0]];
  uint64_t limit = 0;
  return x->op == OP_MUX && test->op == OP_LTU && test->args[0] == x->args[1] &&
         netlist_as_u64(n, test->args[1], &limit) && limit <= depth &&
         netlist_is_zero(n, x->args[2]);
}

static wide split_read(splitter *s, const node *x) {
  netlist *n = s->to->logic;
  bounded at = bound(s, x->index, x->args[0]);
  if (is_guarded(s->from->logic, x->args[0], s->from->logic->memories[x->index].depth))
    at.inside = netlist_add_const(n, 1, 1);
  node_id address = at.address;
  if (!s->from->memory_roles[x->index].paged)
    address =
        netlist_add_mux(n, at.inside, address, netlist_add_const(n, netlist_width(n, address), 0));
  wide result = limbs_new(&s->builder, x->width);
  for (uint32_t i = 0; i < limb_count(x->width); i++)
    result.limbs[i] =
        netlist_add_mux(n, at.inside, netlist_add_read(n, s->memories[x->index] + i, address),
                        netlist_add_const(n, limb_width(x->width, i), 0));
  return result;
}

static void split_write(splitter *s, const memory_write *w) {
  netlist *n = s->to->logic;
  bounded at = bound(s, w->memory, w->address);
  node_id enable = netlist_add_and(n, s->values[w->enable].limbs[0], at.inside);
  for (uint32_t i = 0; i < limb_count(s->values[w->data].width); i++) {
    memory_write part = {.variant = w->variant,
                         s->memories[w->memory] + i,
                         enable,
                         at.address,
                         s->values[w->data].limbs[i],
                         s->values[w->mask].limbs[i]};
    if (!netlist_is_zero(n, enable) && !netlist_is_zero(n, part.mask))
      arrput(n->writes, part);
  }
}

static wide split_node(splitter *s, node_id id) {
  const node *x = &s->from->logic->nodes[id];
  switch (x->op) {
  case OP_CONST:
    return split_constant(s, id);
  case OP_STATE:
    return s->states[x->index];
  case OP_READ:
    return split_read(s, x);
  default:
    return limbs_operate(
        &s->builder, x,
        (wide[]){s->values[x->args[0]], s->values[x->args[1]], s->values[x->args[2]]});
  }
}

step *step_split(const step *from) {
  const netlist *old = from->logic;
  splitter s = {.from = from, .to = step_create(from)};
  s.builder.logic = s.to->logic;
  s.values = arena_new(&s.builder.arena, wide, array_count(old->nodes));
  s.states = arena_new(&s.builder.arena, wide, array_count(old->states));
  s.memories = arena_new(&s.builder.arena, uint32_t, array_count(old->memories));
  for (uint32_t i = 0; i < array_count(old->states); i++)
    split_state(&s, i);
  for (uint32_t i = 0; i < array_count(old->memories); i++)
    split_memory(&s, i);
  for (node_id id = 1; id < array_count(old->nodes); id++)
    s.values[id] = split_node(&s, id);
  array_each (u, old->updates)
    for (uint32_t i = 0; i < limb_count(old->states[u->state].width); i++)
      step_set_next(s.to, u->variant, s.states[u->state].limbs[i], s.values[u->value].limbs[i]);
  array_each (w, old->writes)
    split_write(&s, w);
  arena_free(&s.builder.arena);
  netlist_compact(s.to->logic);
  return s.to;
}
