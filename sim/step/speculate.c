#include "sim/step/speculate.h"

#include "sim/netlist/build.h"
#include "sim/netlist/cover.h"

/* How often in one point each region may run logic that the clock triggers. Its later delta cycles,
 * up to MOST_ROUNDS, only update the edges' trackers. Four NBA regions reach through a clock
 * divider or a synchroniser. */
static const uint32_t provoked_rounds[REGION_COUNT] = {[REGION_ACTIVE] = 1, [REGION_NBA] = 4};
enum { MOST_ROUNDS = 8, MOST_SETTLING_IN_A_ROW = 3 };

/* In a design of up to this many nodes, an edge may come in any delta cycle. */
enum { SMALL_DESIGN = 8192 };

speculation speculate_start(symbolic *design) {
  return (speculation){design, .edges = edges_list(design->design, false)};
}

/* As a tree, since a design with clock gates makes thousands of assumptions. */
static node_id any_of(netlist *n, const node_id *conditions, uint32_t count) {
  if (count <= 1)
    return count ? conditions[0] : netlist_add_const(n, 1, 0);
  node_id first = any_of(n, conditions, count / 2);
  return netlist_add_or(n, first, any_of(n, conditions + count / 2, count - count / 2));
}

/* The terms of the denied conditions, less those that cannot be set unless another is. */
static node_id *list_terms(const speculation *s) {
  const netlist *n = s->design->logic;
  bool *clear = arena_new(&s->design->arena, bool, array_count(n->nodes));
  array_each (id, s->denied)
    clear[*id] = true;
  for (node_id id = array_count(n->nodes); id-- > 1;)
    if (clear[id] && n->nodes[id].op == OP_OR)
      clear[n->nodes[id].args[0]] = clear[n->nodes[id].args[1]] = true;
  node_id *terms = NULL;
  for (node_id id = 1; id < array_count(n->nodes); id++) {
    const node *x = &n->nodes[id];
    bool a = clear[x->args[0]];
    bool b = clear[x->args[1]];
    if (x->op == OP_AND ? a || b : x->op == OP_OR && a && b)
      clear[id] = true;
    else if (clear[id])
      arrput(terms, id);
  }
  return terms;
}

node_id speculate_end(speculation *s) {
  netlist *n = s->design->logic;
  node_id *terms = list_terms(s);
  node_id holds = netlist_add_not(n, any_of(n, terms, array_count(terms)));
  arrfree(terms);
  arrfree(s->denied);
  arrfree(s->edges);
  return holds;
}

void speculate_suppose(speculation *s, node_id condition) {
  node_id opposite = netlist_add_not(s->design->logic, condition);
  arrput(s->denied, opposite);
}

static void suppose_state(speculation *s, uint32_t index, node_id value) {
  symbolic *y = s->design;
  speculate_suppose(s, netlist_add_eq(y->logic, y->states[index], value));
  y->states[index] = y->next[index] = value;
}

static void suppose_clear(speculation *s, node_id design_node, node_id value) {
  symbolic *y = s->design;
  arrput(s->denied, value);
  y->values[design_node] = netlist_add_const(y->logic, 1, 0);
}

static void suppose_hint(speculation *s) {
  symbolic *y = s->design;
  if (!y->design->speculated)
    return;
  speculate_suppose(s, symbolic_value(y, y->design->speculated));
  y->values[y->design->speculated] = netlist_add_const(y->logic, 1, 1);
}

/* An stb_ds array of the design's nodes. */
static node_id *list_enables(const symbolic *y, region r) {
  const netlist *design = y->design;
  node_id *enables = NULL;
  array_each (u, design->updates)
    if (u->region == r)
      arrput(enables, u->enable);
  array_each (w, design->writes)
    if (w->region == r)
      arrput(enables, w->enable);
  array_each (e, design->effects)
    if (e->region == r)
      arrput(enables, e->enable);
  array_each (mark, y->cover ? y->cover->marks : NULL)
    if (mark->region == r)
      arrput(enables, mark->enable);
  return enables;
}

void speculate_rest(speculation *s) {
  symbolic *y = s->design;
  suppose_hint(s);
  array_each (u, y->design->updates) {
    if (!netlist_is_ones(y->logic, symbolic_value(y, u->enable)))
      continue;
    node_id value = symbolic_value(y, u->value);
    if (netlist_constant(y->logic, value))
      suppose_state(s, u->state, value);
  }
  symbolic_forget(y);
  array_each (e, s->edges)
    suppose_state(s, e->tracker, symbolic_value(y, e->tracked));
  symbolic_forget(y);
}

void speculate_before(speculation *s, const bool *elsewhere) {
  symbolic *y = s->design;
  s->spent = arena_new(&y->arena, bool, array_count(s->edges));
  for (uint32_t i = 0; elsewhere && i < array_count(s->edges); i++)
    s->spent[i] = elsewhere[i];
  suppose_hint(s);
  s->unprovoked = arena_new(&y->arena, node_id, array_count(y->design->nodes));
  for (region r = REGION_ACTIVE; r < REGION_COUNT; r++) {
    node_id *enables = list_enables(y, r);
    array_each (id, enables)
      s->unprovoked[*id] = symbolic_value(y, *id);
    arrfree(enables);
  }
}

static void suppose_disabled(speculation *s, region r, bool even_if_provoked) {
  symbolic *y = s->design;
  suppose_hint(s);
  node_id *enables = list_enables(y, r);
  node_id *values = arena_new(&y->arena, node_id, array_count(enables));
  array_each (id, enables)
    values[id - enables] = symbolic_value(y, *id);
  for (uint32_t i = 0; i < array_count(enables); i++) {
    if (netlist_constant(y->logic, values[i]) ||
        (values[i] != s->unprovoked[enables[i]] && !even_if_provoked))
      continue;
    suppose_clear(s, enables[i], values[i]);
  }
  arrfree(enables);
}

/* Behind a clock multiplexer or a reset synchroniser an edge could come in every delta cycle, and
 * each would repeat the logic. So it is assumed to come in the first that it can, or not at all. */
static void suppose_no_second_edge(speculation *s, region r, bool first_round) {
  symbolic *y = s->design;
  array_each (e, s->edges) {
    node_id comes = e->region == r ? symbolic_value(y, e->comes) : NO_NODE;
    if (!comes || netlist_is_zero(y->logic, comes))
      continue;
    bool *spent = &s->spent[e - s->edges];
    if (*spent && !first_round && !netlist_constant(y->logic, comes))
      suppose_clear(s, e->comes, comes);
    *spent = true;
  }
}

void speculate_settle(speculation *s) {
  symbolic *y = s->design;
  uint32_t rounds[REGION_COUNT] = {0};
  uint32_t applications = 0;
  for (region r = 0; r < REGION_COUNT;) {
    if (array_count(y->design->nodes) > SMALL_DESIGN)
      suppose_no_second_edge(s, r, rounds[r] == 0);
    if (r != REGION_SETTLE)
      suppose_disabled(s, r, rounds[r] >= provoked_rounds[r]);
    if (rounds[r] == (r == REGION_SETTLE ? MOST_SETTLING_IN_A_ROW : MOST_ROUNDS)) {
      speculate_suppose(s, netlist_add_not(y->logic, symbolic_is_due(y, r++)));
    } else if (symbolic_apply(y, r)) {
      rounds[REGION_SETTLE] = r == REGION_SETTLE ? rounds[r] : 0;
      rounds[r]++;
      applications++;
      r = 0;
    } else {
      r++;
    }
  }
  speculate_suppose(s, netlist_add_const(y->logic, 1, applications <= y->design->settle_limit));
}
