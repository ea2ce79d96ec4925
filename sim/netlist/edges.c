#include "sim/netlist/edges.h"

#include "sim/netlist/build.h"

/* A one-bit node, or its negation. */
typedef struct {
  node_id id;
  bool level;
} literal;

static literal literal_of(const netlist *n, node_id id, bool level) {
  for (; n->nodes[id].op == OP_NOT; id = n->nodes[id].args[0])
    level = !level;
  return (literal){id, level};
}

/* `tracked` has, for each state, the value that the region always gives it. */
static bool is_edge(const netlist *n, const node_id *tracked, node_id signal, node_id before) {
  literal old = literal_of(n, before, true);
  const node *x = &n->nodes[old.id];
  if (x->op != OP_STATE || !tracked[x->index])
    return false;
  literal now = literal_of(n, signal, true);
  literal differs = literal_of(n, tracked[x->index], !old.level);
  return now.id == differs.id && now.level == differs.level;
}

bool edges_is_tracking(const netlist *n, const update *u) {
  const node *x = &n->nodes[u->enable];
  return u->region != REGION_SETTLE &&
         (netlist_is_ones(n, u->enable) || u->enable == n->speculated ||
          (x->op == OP_OR && (x->args[0] == n->speculated || x->args[1] == n->speculated)));
}

static void list_region(const netlist *n, region r, bool all, signal_edge **edges) {
  arena scratch = {0};
  node_id *tracked = arena_new(&scratch, node_id, array_count(n->states));
  array_each (u, n->updates)
    if (u->region == r && (all ? edges_is_tracking(n, u) : netlist_is_ones(n, u->enable)))
      tracked[u->state] = u->value;
  for (node_id id = 1; id < array_count(n->nodes); id++) {
    const node *x = &n->nodes[id];
    for (int i = 0; i < 2 && (all || x->width == 1) && x->op == OP_AND; i++) {
      if (!is_edge(n, tracked, x->args[1 - i], x->args[i]))
        continue;
      literal before = literal_of(n, x->args[i], true);
      uint32_t tracker = n->nodes[before.id].index;
      arrput(*edges, ((signal_edge){r, id, tracker, tracked[tracker], .falls = before.level}));
    }
  }
  arena_free(&scratch);
}

signal_edge *edges_list(const netlist *n, bool all) {
  signal_edge *edges = NULL;
  for (region r = 0; r < REGION_COUNT; r++)
    list_region(n, r, all, &edges);
  return edges;
}

bool *edges_find_triggered(const netlist *n, arena *a) {
  /* For each node, a bit for each region: whether it is set only at one of that region's edges. */
  arena scratch = {0};
  uint8_t *at_edge = arena_new(&scratch, uint8_t, array_count(n->nodes));
  signal_edge *edges = edges_list(n, false);
  array_each (e, edges)
    at_edge[e->comes] |= 1U << e->region;
  for (node_id id = 1; id < array_count(n->nodes); id++) {
    const node *x = &n->nodes[id];
    if (x->op == OP_AND)
      at_edge[id] |= at_edge[x->args[0]] | at_edge[x->args[1]];
    else if (x->op == OP_OR)
      at_edge[id] = at_edge[x->args[0]] & at_edge[x->args[1]];
  }
  bool *triggered = arena_new(a, bool, array_count(n->updates));
  array_each (u, n->updates)
    triggered[u - n->updates] = at_edge[u->enable] >> u->region & 1;
  arrfree(edges);
  arena_free(&scratch);
  return triggered;
}
