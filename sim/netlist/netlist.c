/* A netlist's life, and its roots. */
#include "sim/netlist/netlist.h"

#include <assert.h>
#include <stdlib.h>
#include <string.h>

#include "sim/netlist/build.h"
#include "sim/netlist/table.h"

static void start_nodes(netlist *n) {
  n->nodes = NULL;
  n->limbs = NULL;
  memset(n->table, 0, sizeof *n->table);
  arrput(n->nodes, (node){0});
  arrput(n->table->known, (known_bits){0});
}

netlist *netlist_create(void) {
  arena a = {0};
  netlist *n = arena_new(&a, netlist, 1);
  n->table = arena_new(&a, struct node_table, 1);
  n->arena = a;
  n->time_unit = n->time_precision = -12;
  n->settle_limit = 1000;
  start_nodes(n);
  return n;
}

// clang-format off
#define EACH_ITEM_ARRAY(DO) \
  DO(inputs) DO(outputs) DO(states) DO(updates) DO(memories) DO(writes) DO(effects) DO(setup) \
  DO(final) DO(scopes) DO(signals) DO(unshown) DO(cover_points) DO(cover_hits) DO(waits)
// clang-format on
#define FREE_ARRAY(items) arrfree(n->items);

void netlist_destroy(netlist *n) {
  if (!n)
    return;
  arrfree(n->table->buckets);
  arrfree(n->table->known);
  arrfree(n->nodes);
  arrfree(n->limbs);
  EACH_ITEM_ARRAY(FREE_ARRAY)
  arena a = n->arena;
  arena_free(&a);
}

void netlist_visit_roots(netlist *n, void (*visit)(node_id *root, void *context), void *context) {
#define VISIT(root) ((root) == NO_NODE ? (void)0 : visit(&(root), context))
  array_each (port, n->outputs)
    VISIT(port->value);
  array_each (s, n->states)
    VISIT(s->initial);
  array_each (u, n->updates)
    VISIT(u->enable), VISIT(u->value);
  array_each (w, n->writes)
    VISIT(w->enable), VISIT(w->address), VISIT(w->data), VISIT(w->mask);
  array_each (e, n->effects) {
    VISIT(e->enable), VISIT(e->choice);
    for (uint32_t i = 0; i < e->argument_count; i++)
      VISIT(e->arguments[i].value);
  }
  array_each (s, n->setup)
    VISIT(s->args[0]), VISIT(s->args[1]), VISIT(s->args[2]);
  array_each (s, n->final)
    VISIT(s->args[0]), VISIT(s->args[1]), VISIT(s->args[2]);
  array_each (signal, n->signals)
    VISIT(signal->value), VISIT(signal->stored);
  array_each (signal, n->unshown)
    VISIT(signal->value), VISIT(signal->stored);
  array_each (point, n->cover_points)
    VISIT(point->value);
  array_each (hit, n->cover_hits)
    VISIT(hit->enable);
  array_each (point, n->waits)
    VISIT(point->waiting);
  VISIT(n->wake);
  VISIT(n->speculated);
#undef VISIT
}

static void mark_root(node_id *root, void *map) {
  ((node_id *)map)[*root] = *root;
}

static void renumber_root(node_id *root, void *map) {
  *root = ((node_id *)map)[*root];
}

static node_id copy_node(netlist *n, node x, const uint32_t *limbs, const node_id *map,
                         bool simplifies) {
  if (x.op == OP_CONST && x.width > 32)
    return netlist_add_limbs(n, x.width, &limbs[x.index]);
  for (int i = 0; i < 3; i++)
    x.args[i] = map[x.args[i]];
  return simplifies ? netlist_add(n, x) : table_intern(n, x);
}

#define COPY_ARRAY(items)                                                                          \
  n->items = NULL;                                                                                 \
  array_each (item, source->items)                                                                 \
    arrput(n->items, *item);

/* All but the nodes. Its roots still name those of the source. */
static netlist *copy_items(const netlist *source) {
  netlist *n = netlist_create();
  netlist fresh = *n;
  *n = *source;
  n->arena = fresh.arena;
  n->table = fresh.table;
  n->nodes = fresh.nodes;
  n->limbs = fresh.limbs;
  EACH_ITEM_ARRAY(COPY_ARRAY)
  array_each (e, n->effects)
    if (e->argument_count)
      e->arguments = arena_copy(&n->arena, e->arguments, e->argument_count * sizeof *e->arguments);
  return n;
}

/* A node is simplified again only if the hook has changed what it reads. */
netlist *netlist_rewrite(const netlist *source, rewrite_hook *hook, void *context) {
  arena scratch = {0};
  netlist *n = copy_items(source);
  node_id *map = arena_new(&scratch, node_id, array_count(source->nodes));
  bool *is_changed = arena_new(&scratch, bool, array_count(source->nodes));
  for (node_id id = 1; id < array_count(source->nodes); id++) {
    node x = source->nodes[id];
    bool reads_changed = is_changed[x.args[0]] || is_changed[x.args[1]] || is_changed[x.args[2]];
    node_id copy = copy_node(n, x, source->limbs, map, reads_changed);
    map[id] = hook ? hook(n, id, copy, context) : copy;
    assert(netlist_width(n, map[id]) == x.width);
    is_changed[id] = reads_changed || map[id] != copy;
  }
  netlist_visit_roots(n, renumber_root, map);
  arena_free(&scratch);
  return n;
}

void netlist_compact(netlist *n) {
  arena scratch = {0};
  node *nodes = n->nodes;
  uint32_t *limbs = n->limbs;
  node_id *map = arena_new(&scratch, node_id, array_count(nodes));
  netlist_visit_roots(n, mark_root, map);
  for (node_id id = array_count(nodes); id-- > 1;)
    for (uint32_t i = 0; map[id] && i < op_table[nodes[id].op].arity; i++)
      mark_root(&nodes[id].args[i], map);

  arrfree(n->table->buckets);
  arrfree(n->table->known);
  start_nodes(n);
  for (node_id id = 1; id < array_count(nodes); id++)
    if (map[id])
      map[id] = copy_node(n, nodes[id], limbs, map, false);
  netlist_visit_roots(n, renumber_root, map);
  arrfree(nodes);
  arrfree(limbs);
  arena_free(&scratch);
}
