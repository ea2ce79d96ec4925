#include "sim/frontend/mutate/selector.h"

#include <stdlib.h>

#include "sim/netlist/cone.h"

#define SELECTOR_NAME "$mutant"
enum { SELECTOR_WIDTH = 32, DEEPEST = 4000 };

void selector_declare(lowering *l) {
  design *d = l->design;
  const mutant_list *chosen = &l->tree->mutants;
  d->mutant_population = chosen->population;
  array_each (m, chosen->mutants)
    arrput(d->mutants, mutant_copy(&l->result->arena, m));
  if (!chosen->are_marked)
    return;
  array_each (m, d->mutants) {
    cover_point point = {COVER_LINE,
                         m->mutator,
                         .module = "",
                         .scope = "",
                         .lines = "",
                         .at = {m->file, m->start.line},
                         .column = m->start.column};
    arrput(l->draft->cover_points, point);
  }
  l->selector = variable_create(l, SELECTOR_NAME, SELECTOR_WIDTH, NULL);
  l->selector->origin = ORIGIN_MUTANT;
  /* Without a driver it would be the constant 0. */
  arrput(l->selector->drivers, ((driver){DRIVER_PROCEDURE, l->zero, {.width = SELECTOR_WIDTH}}));
}

node_id selector_evaluate(lowering *l, const ast *a) {
  uint64_t index;
  if (!l->selector || !constant_as_u64(l, ast_child(a, LIST_bitp), &index) ||
      index >= array_count(l->design->mutants))
    return refused_value(l, a);
  execution *run = l->run;
  cover_hit hit = {.point = (uint32_t)index, .enable = run->entered ?: run->flow.condition};
  arrput(run->hits, hit);
  return apply_number(l, OP_EQ, l->selector->placeholder, l->design->mutants[index].id);
}

typedef struct {
  node_id key, value;
} unmarked_node;

static node_id unmark(lowering *l, node_id id, unmarked_node **known, uint32_t depth) {
  if (id == l->selector->placeholder)
    return number(l, SELECTOR_WIDTH, 0);
  node x = l->draft->nodes[id];
  if (!op_table[x.op].arity || depth == DEEPEST || hmget(*known, id))
    return hmget(*known, id) ?: id;
  for (uint32_t i = 0; i < op_table[x.op].arity; i++)
    x.args[i] = unmark(l, x.args[i], known, depth + 1);
  node_id plain = netlist_add(l->draft, x);
  hmput(*known, id, plain);
  return plain;
}

node_id selector_unmarked(lowering *l, node_id id) {
  unmarked_node *known = NULL;
  id = l->selector ? unmark(l, id, &known, 0) : id;
  hmfree(known);
  return id;
}

static node_id find_selector(netlist *n) {
  uint32_t index = 0;
  while (index < array_count(n->states) && n->states[index].origin != ORIGIN_MUTANT)
    index++;
  if (index == array_count(n->states)) { /* Verilator has folded every mark away */
    state s = {SELECTOR_NAME, SELECTOR_WIDTH, netlist_add_const(n, SELECTOR_WIDTH, 0),
               .origin = ORIGIN_MUTANT};
    arrput(n->states, s);
  }
  return netlist_add_leaf(n, OP_STATE, index);
}

/* By cover point: whether the mutant can change one of the part's roots. */
static bool *find_acting(lowering *l, node_id selector, netlist *part) {
  const netlist *n = l->result;
  const mutant *mutants = l->design->mutants;
  bool *needed = arena_new(&l->arena, bool, array_count(n->nodes));
  bool *acts = arena_new(&l->arena, bool, array_count(mutants));
  cone_start(part, needed);
  cone_complete(n, needed);
  for (node_id id = 1; id < array_count(n->nodes); id++) {
    const node *x = &n->nodes[id];
    if (!needed[id] || (x->args[0] != selector && x->args[1] != selector))
      continue;
    const uint32_t *value = x->op == OP_EQ ? netlist_constant(n, x->args[1]) : NULL;
    const mutant *m =
        value ? bsearch(value, mutants, arrlenu(mutants), sizeof *m, array_compare_32) : NULL;
    if (m)
      acts[m - mutants] = true;
    else
      memset(acts, true, arrlenu(mutants));
  }
  return acts;
}

static bool *find_acting_in_procedures(lowering *l, node_id selector) {
  netlist part = {.setup = l->result->setup, .final = l->result->final};
  array_each (e, l->result->effects)
    if (e->region == REGION_PROCEDURE)
      arrput(part.effects, *e);
  bool *acts = find_acting(l, selector, &part);
  arrfree(part.effects);
  return acts;
}

/* Also flags the nodes that can change while REGION_SETTLE is applied again and again. */
static bool *find_acting_on_latches(lowering *l, node_id selector, bool *unsettled) {
  const netlist *n = l->result;
  bool *states = arena_new(&l->arena, bool, array_count(n->states));
  bool *memories = arena_new(&l->arena, bool, array_count(n->memories) + 1);
  netlist part = {0};
  array_each (u, n->updates)
    if (u->region == REGION_SETTLE) {
      states[u->state] = true;
      arrput(part.updates, *u);
    }
  array_each (w, n->writes)
    if (w->region == REGION_SETTLE) {
      memories[w->memory] = true;
      arrput(part.writes, *w);
    }
  for (node_id id = 1; id < array_count(n->nodes); id++) {
    const node *x = &n->nodes[id];
    unsettled[id] = x->op == OP_STATE ? states[x->index] : x->op == OP_READ && memories[x->index];
    for (int i = 0; i < 3; i++)
      unsettled[id] |= unsettled[x->args[i]];
  }
  bool *acts = find_acting(l, selector, &part);
  arrfree(part.updates);
  arrfree(part.writes);
  return acts;
}

/* A hit in combinational logic is only looked at once a time step has settled, but the logic is
 * read earlier too: in every delta cycle, and by set-up. Delta cycles of REGION_ACTIVE and
 * REGION_NBA get hits of their own. Where that leaves a gap, as in the latch `if (!q) q = a & b;`
 * that closes itself, the point always counts as hit. */
void selector_complete(lowering *l) {
  if (!l->selector)
    return;
  netlist *n = l->result;
  node_id selector = find_selector(n), always = netlist_add_const(n, 1, 1);
  bool *unsettled = arena_new(&l->arena, bool, array_count(n->nodes));
  const bool *on_latches = find_acting_on_latches(l, selector, unsettled);
  const bool *in_procedures = find_acting_in_procedures(l, selector);
  struct {
    cover_hit key;
  } *hits = NULL;
  array_each (old, n->cover_hits) {
    cover_hit hit = *old;
    bool is_logic = hit.region == REGION_SETTLE;
    if (is_logic && (in_procedures[hit.point] || (on_latches[hit.point] && unsettled[hit.enable])))
      hit.enable = always;
    region last = is_logic && hit.enable != always ? REGION_NBA : hit.region;
    for (; hit.region <= last && !netlist_is_zero(n, hit.enable); hit.region++)
      hmputs(hits, ((typeof(*hits)){hit}));
  }
  array_clear(n->cover_hits);
  for (ptrdiff_t i = 0; i < hmlen(hits); i++)
    arrput(n->cover_hits, hits[i].key);
  hmfree(hits);
}
