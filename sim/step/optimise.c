/* Rebuilds a step without what is constant, unneeded or a duplicate of another state. Each new node
 * agrees with its old one in the bits that are needed, and may differ in the others. */
#include "sim/netlist/build.h"
#include "sim/step/analyse.h"

typedef struct {
  const step *from;
  step *to;
  analysis facts;
  node_id *values;    /* of each old node */
  node_id *states;    /* the new state that holds each old one, or NO_NODE */
  uint32_t *twins;    /* the state that each state always equals: itself, or one that is kept */
  uint32_t *memories; /* the new index of each old memory */
  arena arena;
} optimiser;

/* The kernel's frame changes these between steps, so their next value does not define them. */
static bool is_counter(role r) {
  return r.kind == ROLE_REPORT && r.index < REPORT_OUTPUTS;
}

typedef struct {
  node_id initial, next[MOST_VARIANTS];
} twin_key;

/* States that start equal and take the same next value are equal for ever. Observed ones come
 * first, since they must be kept anyway. */
static void find_twins(optimiser *o) {
  const netlist *n = o->from->logic;
  struct {
    twin_key key;
    uint32_t value;
  } *seen = NULL;
  for (int observed = 1; observed >= 0; observed--)
    for (uint32_t i = 0; i < array_count(n->states); i++) {
      role r = o->from->state_roles[i];
      if (r.observed != observed)
        continue;
      o->twins[i] = i;
      if (!n->states[i].initial || is_counter(r) || !o->facts.state_needed[i])
        continue;
      twin_key key = {.initial = n->states[i].initial};
      for (uint32_t variant = 0; variant < o->from->variant_count; variant++) {
        node_id next = step_next(o->from, variant, i);
        key.next[variant] = step_holds(o->from, variant, i) ? NO_NODE : next;
      }
      if (hmgeti(seen, key) < 0)
        hmput(seen, key, i);
      else if (!observed)
        o->twins[i] = hmget(seen, key);
      o->facts.state_needed[o->twins[i]] |= o->facts.state_needed[i];
    }
  hmfree(seen);
}

static node_id copy_constant(optimiser *o, node_id id, uint32_t width) {
  return id ? netlist_add_limbs(o->to->logic, width, netlist_constant(o->from->logic, id))
            : NO_NODE;
}

static void add_states(optimiser *o) {
  const netlist *n = o->from->logic;
  for (uint32_t i = 0; i < array_count(n->states); i++) {
    const state *old = &n->states[i];
    role r = o->from->state_roles[i];
    if (o->twins[i] != i || !o->facts.state_needed[i])
      continue;
    uint32_t used = bit_length(o->facts.state_needed[i] & o->facts.state_known[i].may);
    bool is_whole =
        r.observed || r.kind == ROLE_SEED || r.kind == ROLE_LIMIT || r.kind == ROLE_PROBED;
    uint32_t width = is_whole || old->width > 64 ? old->width : used ? used : 1;
    o->states[i] =
        step_add_state(o->to, old->name, width, copy_constant(o, old->initial, width), r);
  }
}

static node_id rebuild(optimiser *o, node_id id) {
  netlist *n = o->to->logic;
  node x = o->from->logic->nodes[id];
  if (x.op == OP_CONST)
    return copy_constant(o, id, x.width);
  if (analysis_is_fixed(&o->facts, id))
    return netlist_add_const(n, x.width, o->facts.known[id].must);
  if (x.op == OP_STATE)
    return netlist_add_resize(n, o->states[o->twins[x.index]], x.width, false);
  if (x.op == OP_READ)
    x.index = o->memories[x.index];
  for (int i = 0; i < 3; i++)
    x.args[i] = o->values[x.args[i]];
  return netlist_add(n, x);
}

static node_id masked(netlist *n, const memory_write *w) {
  return netlist_add_mux(n, w->enable, w->mask, netlist_add_const(n, netlist_width(n, w->mask), 0));
}

/* Two writes in a row to one address become one, as the bytes of a word do. */
static void join_writes(netlist *n, memory_write *first, const memory_write *second) {
  if (first->mask == second->mask) {
    first->data = netlist_add_mux(n, second->enable, second->data, first->data);
  } else {
    first->data = netlist_add_blend(n, masked(n, second), second->data, first->data);
    first->mask = netlist_add_or(n, masked(n, first), masked(n, second));
  }
  first->enable = netlist_add_or(n, first->enable, second->enable);
}

static void add_writes(optimiser *o) {
  netlist *n = o->to->logic;
  uint32_t *last = arena_new(&o->arena, uint32_t, array_count(n->memories)); /* index + 1 */
  array_each (old, o->from->logic->writes) {
    if (!o->facts.memory_needed[old->memory] || netlist_is_zero(n, o->values[old->enable]))
      continue;
    memory_write w = {.variant = old->variant,
                      o->memories[old->memory],
                      o->values[old->enable],
                      o->values[old->address],
                      o->values[old->data],
                      o->values[old->mask]};
    memory_write *before = last[w.memory] ? &n->writes[last[w.memory] - 1] : NULL;
    if (before && before->address == w.address && before->variant == w.variant) {
      join_writes(n, before, &w);
    } else {
      arrput(n->writes, w);
      last[w.memory] = array_count(n->writes);
    }
  }
}

step *step_optimise(const step *s) {
  const netlist *old = s->logic;
  optimiser o = {.from = s, .to = step_create(s)};
  netlist *n = o.to->logic;
  o.facts = step_analyse(s, &o.arena);
  o.values = arena_new(&o.arena, node_id, array_count(old->nodes));
  o.states = arena_new(&o.arena, node_id, array_count(old->states));
  o.twins = arena_new(&o.arena, uint32_t, array_count(old->states));
  o.memories = arena_new(&o.arena, uint32_t, array_count(old->memories));
  find_twins(&o);
  add_states(&o);
  for (uint32_t i = 0; i < array_count(old->memories); i++)
    if (o.facts.memory_needed[i])
      o.memories[i] = step_add_memory(o.to, &old->memories[i], s->memory_roles[i]);
  for (node_id id = 1; id < array_count(old->nodes); id++)
    o.values[id] = rebuild(&o, id);
  array_each (u, old->updates) {
    node_id kept = o.states[u->state];
    if (kept)
      step_set_next(o.to, u->variant, kept,
                    netlist_add_slice(n, o.values[u->value], 0, netlist_width(n, kept)));
  }
  add_writes(&o);
  arena_free(&o.arena);
  netlist_compact(n);
  return o.to;
}
