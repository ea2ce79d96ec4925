#include "sim/frontend/draft/shadows.h"

#include "sim/netlist/build.h"
#include "sim/netlist/edges.h"
#include "sim/netlist/simplify.h"

/* A copy of the logic, in which some nodes are 0. */
typedef struct {
  const node_id *touched; /* by node: not NO_NODE if it may differ from its copy */
  node_id *copies;
  node_id *made_for; /* by node: the edge for which its copy is valid */
} cofactor;

typedef struct {
  netlist *netlist;
  uint32_t count;    /* of the nodes at the start */
  node_id *edge;     /* by node: a group's edge that it is computed from */
  node_id *delaying; /* by node: likewise a group's flag */
  node_id present;   /* the edge whose readers are being copied */
  cofactor at_edge, between;
  node_id *stack;
} bypass;

static node_id copy_of(const bypass *b, const cofactor *c, node_id id) {
  return !c->touched[id] ? id : c->made_for[id] == b->present ? c->copies[id] : NO_NODE;
}

static void set_copy(const bypass *b, cofactor *c, node_id id, node_id copy) {
  c->copies[id] = copy;
  c->made_for[id] = b->present;
}

static node_id copy(bypass *b, cofactor *c, node_id root) {
  arrput(b->stack, root);
  while (arrlen(b->stack)) {
    node_id id = arrlast(b->stack), missing = NO_NODE;
    node x = b->netlist->nodes[id];
    bool is_done = copy_of(b, c, id) != NO_NODE, differs = false;
    for (uint32_t i = 0; !is_done && i < op_table[x.op].arity; i++) {
      node_id arg = copy_of(b, c, x.args[i]);
      missing = arg ? missing : x.args[i];
      differs |= arg != x.args[i];
      x.args[i] = arg;
    }
    if (missing) {
      arrput(b->stack, missing);
      continue;
    }
    if (!is_done)
      set_copy(b, c, id, differs ? netlist_add(b->netlist, x) : id);
    (void)arrpop(b->stack);
  }
  return copy_of(b, c, root);
}

/* It errs towards true, for the nodes that this pass has made. */
static bool reads_shadows(const bypass *b, node_id id, uint32_t depth) {
  const node *x = &b->netlist->nodes[id];
  if (id < b->count || x->op == OP_CONST)
    return id < b->count && b->delaying[id];
  for (uint32_t i = 0; i < op_table[x->op].arity; i++)
    if (depth == 0 || reads_shadows(b, x->args[i], depth - 1))
      return true;
  return false;
}

/* `otherwise` is when the root is needed without the edge, as for an asynchronous reset. A root
 * that then reads shadows too stays as it is, since a second copy of its logic would cost more. */
static void bypass_root(bypass *b, node_id *root, node_id otherwise) {
  enum { SEARCH_DEPTH = 6 };
  netlist *n = b->netlist;
  if (!b->delaying[*root])
    return;
  node_id direct = copy(b, &b->at_edge, *root);
  node_id between = netlist_is_zero(n, otherwise) ? NO_NODE : copy(b, &b->between, *root);
  if (direct == *root || !between || !reads_shadows(b, between, SEARCH_DEPTH)) {
    *root = direct;
    return;
  }
  between = simplify_given(n, between, otherwise, true);
  if (!reads_shadows(b, between, SEARCH_DEPTH))
    *root = netlist_add_mux(n, b->present, direct, between);
}

/* An enable, and the values that matter while it is set. */
typedef struct {
  node_id *enable;
  node_id *values[3];
  effect *effect;
} reader;

static void bypass_reader(bypass *b, const reader *r) {
  node_id otherwise = copy(b, &b->between, *r->enable);
  for (int i = 0; i < 3 && r->values[i]; i++)
    bypass_root(b, r->values[i], otherwise);
  for (uint32_t i = 0; r->effect && i < r->effect->argument_count; i++)
    bypass_root(b, &r->effect->arguments[i].value, otherwise);
  bypass_root(b, r->enable, netlist_add_const(b->netlist, 1, 1));
}

static void add_reader(const bypass *b, region where, reader r, reader **by_edge) {
  if (where == REGION_NBA && b->edge[*r.enable])
    arrput(by_edge[b->edge[*r.enable]], r);
}

/* Clocks and resets keep their one meaning, even where delayed flops make them. */
static void find_dependents(bypass *b, arena *a) {
  const netlist *n = b->netlist;
  bool *is_kept = arena_new(a, bool, b->count);
  signal_edge *edges = edges_list(n, false);
  array_each (e, edges)
    is_kept[e->comes] = is_kept[e->tracked] = true;
  arrfree(edges);
  for (node_id id = 1; id < b->count; id++)
    for (int i = 0; i < 3 && !is_kept[id] && b->edge[id] != id; i++) {
      b->edge[id] = b->edge[id] ?: b->edge[n->nodes[id].args[i]];
      b->delaying[id] = b->delaying[id] ?: b->delaying[n->nodes[id].args[i]];
    }
}

void shadows_bypass(netlist *n, const shadow_group *groups) {
  if (!groups)
    return;
  arena a = {0};
  node_id zero = netlist_add_const(n, 1, 0);
  uint32_t count = array_count(n->nodes);
  bypass b = {n, count, arena_new(&a, node_id, count), .delaying = arena_new(&a, node_id, count)};
  b.at_edge = (cofactor){b.delaying, arena_new(&a, node_id, count), arena_new(&a, node_id, count)};
  b.between = (cofactor){b.edge, arena_new(&a, node_id, count), arena_new(&a, node_id, count)};
  array_each (g, groups)
    if (!netlist_constant(n, g->edge) && !netlist_constant(n, g->delaying)) {
      b.edge[g->edge] = g->edge;
      b.delaying[g->delaying] = g->delaying;
    }
  find_dependents(&b, &a);
  reader **by_edge = arena_new(&a, reader *, count);
  array_each (u, n->updates)
    add_reader(&b, u->region, (reader){&u->enable, .values = {&u->value}}, by_edge);
  array_each (w, n->writes)
    add_reader(&b, w->region, (reader){&w->enable, .values = {&w->address, &w->data, &w->mask}},
               by_edge);
  array_each (e, n->effects)
    add_reader(&b, e->region, (reader){&e->enable, .effect = e}, by_edge);
  array_each (hit, n->cover_hits)
    add_reader(&b, hit->region, (reader){.enable = &hit->enable}, by_edge);
  for (b.present = 1; b.present < count; b.present++) {
    array_each (g, by_edge[b.present] ? groups : NULL)
      if (g->edge == b.present) {
        set_copy(&b, &b.at_edge, g->delaying, zero);
        set_copy(&b, &b.between, g->edge, zero);
      }
    array_each (r, by_edge[b.present])
      bypass_reader(&b, r);
    arrfree(by_edge[b.present]);
  }
  arrfree(b.stack);
  arena_free(&a);
}
