/* `always @(posedge div or negedge rst_n) if (!rst_n) q <= 0; else q <= d;` is an update whose
 * enable has a *trigger*: the OR of two edges. The block tests its resets before anything else. So
 * of a trigger's signals, the clock is the one that the block reads last, or never. */
#include "sim/bind/async_resets.h"

typedef struct {
  const netlist *netlist;
  const bool *follows_clock;
  /* By node. */
  const signal_edge **edge;
  node_id *trigger; /* the nearest that it is computed from, or NO_NODE */
  node_id **roots;  /* of a trigger, stb_ds: what the updates, writes and effects under it read */
  node_id *visited; /* by the search for this trigger */
  uint8_t *resets;  /* of a signal: 1 << falls, for each edge of it that is a reset */
} finder;

static node_id signal_of(const netlist *n, const signal_edge *e) {
  node_id id = e->tracked;
  while (n->nodes[id].op == OP_NOT)
    id = n->nodes[id].args[0];
  return id;
}

/* The same bit for `posedge ~x` as for `negedge x`. */
static uint8_t direction_of(const netlist *n, const signal_edge *e) {
  bool falls = e->falls;
  for (node_id id = e->tracked; n->nodes[id].op == OP_NOT; id = n->nodes[id].args[0])
    falls = !falls;
  return 1U << falls;
}

static void find_triggers(finder *f, bool *only_edges) {
  const netlist *n = f->netlist;
  for (node_id id = 1; id < array_count(n->nodes); id++) {
    const node *x = &n->nodes[id];
    bool joins = x->op == OP_OR && only_edges[x->args[0]] && only_edges[x->args[1]];
    only_edges[id] = f->edge[id] || joins || (x->op == OP_SEXT && only_edges[x->args[0]]);
    f->trigger[id] = joins ? id : NO_NODE;
    for (int i = 0; i < 3 && !f->trigger[id] && !f->edge[id]; i++)
      f->trigger[id] = f->trigger[x->args[i]];
  }
}

static void add_roots(finder *f, node_id enable, node_id value) {
  node_id trigger = f->trigger[enable];
  if (!trigger)
    return;
  arrput(f->roots[trigger], enable);
  arrput(f->roots[trigger], value);
}

static void list_edges(const finder *f, node_id id, const signal_edge ***edges) {
  const node *x = &f->netlist->nodes[id];
  if (f->edge[id])
    arrput(*edges, f->edge[id]);
  for (uint32_t i = 0; !f->edge[id] && i < op_table[x->op].arity; i++)
    list_edges(f, x->args[i], edges);
}

/* A signal both of whose edges wake the block is a clock. */
static bool may_reset(const finder *f, const signal_edge *e, const signal_edge **edges) {
  const netlist *n = f->netlist;
  array_each (other, edges)
    if (signal_of(n, *other) == signal_of(n, e) && direction_of(n, *other) != direction_of(n, e))
      return false;
  return !f->follows_clock[e->tracked];
}

/* Searches breadth first, until all signals but one have been met. */
static void find_resets(finder *f, node_id trigger) {
  const netlist *n = f->netlist;
  const signal_edge **edges = NULL, **sought = NULL;
  list_edges(f, trigger, &edges);
  size_t unmet = arrlenu(edges);
  array_each (e, edges)
    if (f->resets[signal_of(n, *e)] & direction_of(n, *e))
      unmet--;
    else if (may_reset(f, *e, edges))
      arrput(sought, *e);
  node_id **queue = &f->roots[trigger];
  for (size_t next = 0; unmet > 1 && arrlen(sought) && next < arrlenu(*queue); next++) {
    node_id id = (*queue)[next];
    if (!id || f->edge[id] || f->visited[id] == trigger)
      continue;
    f->visited[id] = trigger;
    for (size_t i = arrlenu(sought); i-- > 0;)
      if (signal_of(n, sought[i]) == id) {
        f->resets[id] |= direction_of(n, sought[i]);
        arrdelswap(sought, i);
        unmet--;
      }
    for (uint32_t i = 0; i < op_table[n->nodes[id].op].arity; i++)
      arrput(*queue, n->nodes[id].args[i]);
  }
  arrfree(edges);
  arrfree(sought);
}

signal_edge *async_resets_find(const netlist *n, const signal_edge *edges,
                               const bool *follows_clock) {
  arena a = {0};
  uint32_t count = array_count(n->nodes);
  finder f = {n,
              follows_clock,
              arena_new(&a, const signal_edge *, count),
              arena_new(&a, node_id, count),
              arena_new(&a, node_id *, count),
              arena_new(&a, node_id, count),
              arena_new(&a, uint8_t, count)};
  signal_edge *found = NULL;
  array_each (e, edges)
    f.edge[e->comes] = e;
  find_triggers(&f, arena_new(&a, bool, count));
  array_each (u, n->updates)
    add_roots(&f, u->enable, u->value);
  array_each (w, n->writes)
    add_roots(&f, w->enable, w->data);
  array_each (e, n->effects)
    add_roots(&f, e->enable, NO_NODE);
  for (node_id id = 1; id < count; id++) {
    if (f.roots[id])
      find_resets(&f, id);
    arrfree(f.roots[id]);
  }
  array_each (e, edges)
    if (f.resets[signal_of(n, e)] & direction_of(n, e))
      arrput(found, *e);
  arena_free(&a);
  return found;
}
