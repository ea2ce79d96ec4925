#include "sim/netlist/edges.h"

#include "sim/netlist/build.h"

/* That a one-bit node has a level. */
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

/* For each node: whether it is one bit, and set only at an edge. */
static void find_edges(const netlist *n, const node_id *tracked, bool *at_edge) {
  for (node_id id = 1; id < array_count(n->nodes); id++) {
    const node *x = &n->nodes[id];
    node_id a = x->args[0];
    node_id b = x->args[1];
    if (x->width == 1 && x->op == OP_AND)
      at_edge[id] =
          at_edge[a] || at_edge[b] || is_edge(n, tracked, a, b) || is_edge(n, tracked, b, a);
    else
      at_edge[id] = x->op == OP_OR && at_edge[a] && at_edge[b];
  }
}

bool *edges_find_triggered(const netlist *n, arena *a) {
  bool *triggered = arena_new(a, bool, array_count(n->updates));
  for (region r = 0; r < REGION_COUNT; r++) {
    arena scratch = {0};
    node_id *tracked = arena_new(&scratch, node_id, array_count(n->states));
    bool *at_edge = arena_new(&scratch, bool, array_count(n->nodes));
    array_each (u, n->updates)
      if (u->region == r && netlist_is_ones(n, u->enable))
        tracked[u->state] = u->value;
    find_edges(n, tracked, at_edge);
    array_each (u, n->updates)
      if (u->region == r)
        triggered[u - n->updates] = at_edge[u->enable];
    arena_free(&scratch);
  }
  return triggered;
}
