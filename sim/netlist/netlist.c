/* A netlist's life, and its roots. */
#include "sim/netlist/netlist.h"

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

void netlist_destroy(netlist *n) {
  if (!n)
    return;
  arrfree(n->table->buckets);
  arrfree(n->table->known);
  arrfree(n->nodes);
  arrfree(n->limbs);
  arrfree(n->inputs);
  arrfree(n->outputs);
  arrfree(n->states);
  arrfree(n->updates);
  arrfree(n->memories);
  arrfree(n->writes);
  arrfree(n->effects);
  arrfree(n->setup);
  arrfree(n->final);
  arrfree(n->scopes);
  arrfree(n->signals);
  arrfree(n->cover_points);
  arrfree(n->cover_hits);
  arrfree(n->waits);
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
    VISIT(e->enable);
    for (uint32_t i = 0; i < e->argument_count; i++)
      VISIT(e->arguments[i].value);
  }
  array_each (s, n->setup)
    VISIT(s->args[0]), VISIT(s->args[1]), VISIT(s->args[2]);
  array_each (s, n->final)
    VISIT(s->args[0]), VISIT(s->args[1]), VISIT(s->args[2]);
  array_each (signal, n->signals)
    VISIT(signal->value);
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
  for (node_id id = 1; id < array_count(nodes); id++) {
    node x = nodes[id];
    if (!map[id])
      continue;
    for (int i = 0; i < 3; i++)
      x.args[i] = map[x.args[i]];
    map[id] = x.op == OP_CONST && x.width > 32 ? netlist_add_limbs(n, x.width, &limbs[x.index])
                                               : table_intern(n, x);
  }
  netlist_visit_roots(n, renumber_root, map);
  arrfree(nodes);
  arrfree(limbs);
  arena_free(&scratch);
}
