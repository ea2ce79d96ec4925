/* Finds a design's domains and their sizes. */
#include <assert.h>
#include <stdlib.h>

#include "sim/netlist/build.h"
#include "sim/netlist/simplify.h"
#include "sim/step/events/domains.h"

/* A ripple counter has a domain for each bit. If there are more than this, each is measured only
 * far enough to tell that it is large. */
enum { FEW_DOMAINS = 64, LARGE_SHARE = 8 };

typedef struct {
  node_id signal;
  bool is_inverted;
} clock_root;

typedef struct {
  node_id *operands; /* of its actions, in an stb_ds array */
  uint32_t updates, resets;
} domain_work;

typedef struct {
  domain_plan *plan;
  trigger_map *map;
  const netlist *design;
  bool *is_latch; /* of each state */
  struct {
    uint64_t key;
    uint32_t value;
  } * known;         /* the domains, by what their triggers have in common */
  domain_work *work; /* of each domain */
} grouper;

static uint32_t node_size(const netlist *n, node_id id) {
  const node *x = &n->nodes[id];
  op_shape shape = op_table[x->op].shape;
  if (shape == SHAPE_LEAF || shape == SHAPE_EXTEND || x->op == OP_NOT)
    return 0;
  if (shape == SHAPE_SLICE || shape == SHAPE_CONCAT)
    return 1;
  return limb_count(max_u32(x->width, netlist_width(n, x->args[0])));
}

/* Empties `stack`, and stops counting at `most`. */
static uint32_t measure(trigger_map *map, node_id **stack, uint32_t most) {
  uint32_t size = 0;
  map->visit++;
  while (array_count(*stack) && size < most) {
    node_id id = arrpop(*stack);
    if (id == NO_NODE || map->visited[id] == map->visit)
      continue;
    map->visited[id] = map->visit;
    size += node_size(map->design, id);
    for (int i = 0; i < 3; i++)
      arrput(*stack, map->design->nodes[id].args[i]);
  }
  arrfree(*stack);
  return size;
}

/* Of all regions, if `only` is REGION_COUNT. */
static uint32_t measure_all(domain_plan *plan, region only) {
  node_id *roots = NULL;
  array_each (a, plan->triggers.actions) {
    if (only != REGION_COUNT && a->region != only)
      continue;
    arrput(roots, a->enable);
    triggers_list_operands(a, &roots);
  }
  return measure(&plan->triggers, &roots, UINT32_MAX);
}

static clock_root without_inverters(const netlist *n, clock_root root) {
  for (; n->nodes[root.signal].op == OP_NOT; root.signal = n->nodes[root.signal].args[0])
    root.is_inverted = !root.is_inverted;
  return root;
}

/* The front end reads a latch as `open ? d : q`. */
static bool reads_latch(const grouper *g, node_id id, int depth) {
  const node *x = &g->design->nodes[id];
  if (x->op == OP_STATE)
    return g->is_latch[x->index];
  bool is_logic = x->op == OP_MUX || x->op == OP_NOT || x->op == OP_OR;
  for (uint32_t i = 0; is_logic && depth > 0 && i < op_table[x->op].arity; i++)
    if (reads_latch(g, x->args[i], depth - 1))
      return true;
  return false;
}

/* Whether it is `s & a | ~s & b`, either of whose inputs may be the clock. */
static bool is_multiplexer(const netlist *n, const node *x) {
  const node *a = &n->nodes[x->args[0]], *b = &n->nodes[x->args[1]];
  for (int i = 0; x->op == OP_OR && a->op == OP_AND && b->op == OP_AND && i < 4; i++) {
    clock_root left = without_inverters(n, (clock_root){a->args[i / 2], false});
    clock_root right = without_inverters(n, (clock_root){b->args[i % 2], false});
    if (left.signal == right.signal && left.is_inverted != right.is_inverted)
      return true;
  }
  return false;
}

/* Goes back through clock gates. Of a gate's two inputs, the clock is the one that is not a latch,
 * or else the only one that comes from an input of the design. */
static clock_root find_root(const grouper *g, clock_root root, int depth) {
  enum { LATCH_DEPTH = 2 };
  root = without_inverters(g->design, root);
  const node *x = &g->design->nodes[root.signal];
  if ((x->op != OP_AND && x->op != OP_OR) || depth == 0 || is_multiplexer(g->design, x))
    return root;
  bool latches[2];
  for (int i = 0; i < 2; i++)
    latches[i] = reads_latch(g, x->args[i], LATCH_DEPTH);
  if (latches[0] != latches[1])
    return find_root(g, (clock_root){x->args[latches[0]], root.is_inverted}, depth);
  clock_root sides[2];
  bool is_clock[2];
  for (int i = 0; i < 2; i++) {
    sides[i] = find_root(g, (clock_root){x->args[i], root.is_inverted}, depth - 1);
    const node *side = &g->design->nodes[sides[i].signal];
    is_clock[i] = domains_is_clock(g->plan, side);
  }
  return is_clock[0] != is_clock[1] ? sides[is_clock[1]] : root;
}

static const char *signal_name(const netlist *n, node_id id, const state *tracker, arena *a) {
  const node *x = &n->nodes[id];
  if (x->op == OP_INPUT || x->op == OP_STATE)
    return x->op == OP_INPUT ? n->inputs[x->index].name : n->states[x->index].name;
  return arena_printf(a, "%.*s", (int)strcspn(tracker->name, "$"), tracker->name);
}

static domain describe_edge(const grouper *g, const signal_edge *e) {
  enum { MOST_GATES_IN_A_ROW = 6 };
  clock_root root = find_root(g, (clock_root){e->tracked, e->falls}, MOST_GATES_IN_A_ROW);
  return (domain){
      .root = root.signal, .falls = root.is_inverted, .at = g->design->states[e->tracker].at};
}

/* Any state that the trigger reads directly stands for it. */
static const state *state_near(const netlist *n, node_id id) {
  const node *x = &n->nodes[id];
  for (uint32_t i = 0; x->op != OP_STATE && i < op_table[x->op].arity; i++)
    if (n->nodes[x->args[i]].op == OP_STATE)
      return &n->states[n->nodes[x->args[i]].index];
  return x->op == OP_STATE ? &n->states[x->index] : NULL;
}

static void name_domain(const grouper *g, domain *d, node_id trigger) {
  const netlist *n = g->design;
  uint32_t process = g->map->process_of[trigger];
  if (d->root) {
    const state *tracker = &n->states[g->map->edges[g->map->edge_of[trigger]].tracker];
    const char *name = signal_name(n, d->root, tracker, &g->map->arena);
    d->name = arena_printf(&g->map->arena, "%s %s", d->falls ? "negedge" : "posedge",
                           *name ? name : "of an expression");
    return;
  }
  const state *near = process != NO_INDEX ? &n->states[process] : state_near(n, trigger);
  d->at = near ? near->at : d->at;
  d->name = process != NO_INDEX             ? "a process"
            : n->nodes[trigger].op == OP_EQ ? "a delay"
                                            : "a deferred update";
}

static uint32_t domain_of(grouper *g, region r, node_id trigger) {
  enum { BY_TRIGGER, BY_PROCESS, BY_RISE, BY_FALL };
  uint64_t key = (uint64_t)trigger << 8 | BY_TRIGGER << 4 | r;
  if (hmgeti(g->known, key) >= 0)
    return hmget(g->known, key);
  uint32_t edge = g->map->edge_of[trigger];
  uint32_t process = g->map->process_of[trigger];
  domain d = edge == NO_INDEX ? (domain){0} : describe_edge(g, &g->map->edges[edge]);
  uint64_t shared = d.root                ? (uint64_t)d.root << 8 | (BY_RISE + d.falls) << 4 | r
                    : process != NO_INDEX ? (uint64_t)process << 8 | BY_PROCESS << 4 | r
                                          : key;
  if (hmgeti(g->known, shared) < 0) {
    d.region = r;
    name_domain(g, &d, trigger);
    hmput(g->known, shared, array_count(g->plan->domains));
    arrput(g->plan->domains, d);
    arrput(g->work, (domain_work){0});
  }
  uint32_t index = hmget(g->known, shared);
  hmput(g->known, key, index);
  arrput(g->plan->domains[index].triggers, trigger);
  return index;
}

static void add_action(grouper *g, const design_action *a) {
  node_id *triggers = NULL;
  arrput(triggers, a->enable);
  triggers_expand(g->map, &triggers);
  uint32_t last = NO_INDEX;
  array_each (trigger, triggers) {
    uint32_t index = domain_of(g, a->region, *trigger);
    if (index == last)
      continue;
    last = index;
    assert(g->work);
    g->plan->domains[index].asks |=
        a->region == REGION_ACTIVE && a->effect && a->effect->kind == EFFECT_REQUEST;
    domain_work *work = &g->work[index];
    bool resets = a->update && simplify_is_fixed_given(g->design, a->update->value, *trigger, true);
    work->updates += a->update ? limb_count(netlist_width(g->design, a->update->value)) : 1;
    work->resets += resets ? limb_count(netlist_width(g->design, a->update->value)) : 0;
    if (resets)
      continue;
    arrput(work->operands, a->enable);
    triggers_list_operands(a, &work->operands);
  }
  arrfree(triggers);
}

static int by_size(const void *a, const void *b) {
  const domain *x = a;
  const domain *y = b;
  if (x->size != y->size)
    return x->size < y->size ? -1 : 1;
  return array_compare_32(x->triggers, y->triggers) ?: (int)x->region - (int)y->region;
}

void domains_group(domain_plan *plan) {
  const netlist *n = plan->triggers.design;
  grouper g = {plan, &plan->triggers, n,
               .is_latch = arena_new(&plan->triggers.arena, bool, array_count(n->states))};
  array_each (u, n->updates)
    g.is_latch[u->state] |= u->region == REGION_SETTLE;
  array_each (a, plan->triggers.actions)
    if (a->region != REGION_SETTLE && triggers_cover(g.map, a->enable))
      add_action(&g, a);
  plan->size = measure_all(plan, REGION_COUNT);
  plan->active_size = measure_all(plan, REGION_ACTIVE);
  bool are_few = array_count(plan->domains) <= FEW_DOMAINS;
  array_each (work, g.work) {
    domain *d = &plan->domains[work - g.work];
    bool is_whole = are_few || work->updates > FEW_DOMAINS;
    d->is_reset = d->root && work->resets > work->updates - work->updates / LARGE_SHARE - 1;
    d->size = work->updates +
              measure(g.map, &work->operands, is_whole ? UINT32_MAX : plan->size / LARGE_SHARE);
  }
  if (plan->domains)
    qsort(plan->domains, array_count(plan->domains), sizeof *plan->domains, by_size);
  hmfree(g.known);
  arrfree(g.work);
}
