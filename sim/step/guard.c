#include "sim/step/guard.h"

/* These bound the time taken. Stopping short only makes a guard weaker. */
enum { MOST_DEPTH = 24, MOST_TERMS = 8 };

typedef struct {
  uint64_t key;
  uint32_t value;
} child_entry;

typedef struct {
  const netlist *logic;
  guard_tree tree;
  child_entry *children; /* by parent, condition and level */
} finder;

uint32_t guard_common(const guard_tree *tree, uint32_t a, uint32_t b) {
  while (a != b)
    if (tree->guards[a].depth > tree->guards[b].depth)
      a = tree->guards[a].parent;
    else
      b = tree->guards[b].parent;
  return a;
}

static void need(finder *f, node_id id, uint32_t under) {
  uint32_t *found = &f->tree.of_node[id];
  *found = *found == NO_INDEX ? under : guard_common(&f->tree, *found, under);
}

static uint32_t child(finder *f, uint32_t parent, node_id condition, bool level) {
  uint32_t depth = f->tree.guards[parent].depth;
  for (uint32_t above = parent; above; above = f->tree.guards[above].parent)
    if (f->tree.guards[above].condition == condition)
      return parent;
  if (depth == MOST_DEPTH || netlist_constant(f->logic, condition))
    return parent;
  uint64_t key = (uint64_t)parent << 33 | (uint64_t)condition << 1 | level;
  if (hmgeti(f->children, key) < 0) {
    hmput(f->children, key, array_count(f->tree.guards));
    arrput(f->tree.guards, ((guard){parent, depth + 1, condition, level}));
    need(f, condition, parent);
  }
  return hmget(f->children, key);
}

/* A conjunction becomes a chain of guards, so that `a & b` and `a & c` have `a` in common. The
 * older term goes first: it comes from the outer `if` of the source. */
static uint32_t narrow(finder *f, uint32_t parent, node_id condition, bool level, uint32_t terms) {
  const node *x = &f->logic->nodes[condition];
  if (x->op == OP_NOT)
    return narrow(f, parent, x->args[0], !level, terms);
  if (terms == 0 || x->op != (level ? OP_AND : OP_OR))
    return child(f, parent, condition, level);
  return narrow(f, narrow(f, parent, x->args[0], level, terms - 1), x->args[1], level, terms / 4);
}

static void need_arguments(finder *f, node_id id) {
  const node *x = &f->logic->nodes[id];
  uint32_t own = f->tree.of_node[id];

  for (uint32_t i = 0; i < op_table[x->op].arity; i++) {
    uint32_t under = own;
    if (i > 0 && x->op == OP_MUX)
      under = narrow(f, own, x->args[0], i == 1, MOST_TERMS);
    need(f, x->args[i], under);
  }
}

guard_tree guard_find(const step *s, uint32_t variant, arena *a) {
  const netlist *n = s->logic;
  finder f = {.logic = n, .tree.of_node = arena_new(a, uint32_t, array_count(n->nodes))};
  arrput(f.tree.guards, (guard){0});
  for (node_id id = 0; id < array_count(n->nodes); id++)
    f.tree.of_node[id] = NO_INDEX;
  for (uint32_t i = 0; i < array_count(n->states); i++)
    need(&f, step_next(s, variant, i), 0);
  array_each (w, n->writes) {
    if (w->variant != variant)
      continue;
    uint32_t enabled = step_mostly_writes(s, w) ? 0 : narrow(&f, 0, w->enable, true, MOST_TERMS);
    need(&f, w->enable, 0);
    need(&f, w->address, enabled);
    need(&f, w->data, enabled);
    need(&f, w->mask, enabled);
  }
  for (node_id id = array_count(n->nodes); id-- > 1;)
    if (f.tree.of_node[id] != NO_INDEX)
      need_arguments(&f, id);
  /* A wide operation's slices stay with it. */
  for (node_id id = 1; id < array_count(n->nodes); id++)
    if (step_slices_wide_op(n, id))
      f.tree.of_node[id] = f.tree.of_node[n->nodes[id].args[0]];
  hmfree(f.children);
  return f.tree;
}
