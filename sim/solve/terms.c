#include "sim/solve/terms.h"

#include <stdlib.h>

term_store terms_create(void) {
  return (term_store){netlist_create(), .stamp = 1};
}

void terms_destroy(term_store *t) {
  array_each (array, t->kept)
    arrfree(*array);
  arrfree(t->kept);
  arrfree(t->facts);
  arrfree(t->sources);
  arrfree(t->heights);
  netlist_destroy(t->logic);
}

void *terms_keep(term_store *t, void *array) {
  if (array)
    arrput(t->kept, array);
  return array;
}

node_id terms_add_variable(term_store *t, uint32_t width, uint32_t height) {
  arrput(t->logic->states, ((state){"", .width = width}));
  arrput(t->heights, height);
  return netlist_add_leaf(t->logic, OP_STATE, array_count(t->heights) - 1);
}

static void learn_facts(term_store *t) {
  for (node_id id = array_count(t->facts); id < array_count(t->logic->nodes); id++) {
    const node *x = &t->logic->nodes[id];
    node_id sole = x->op == OP_STATE ? id : NO_NODE;
    for (int i = 0; i < 3 && x->args[i]; i++)
      sole = terms_join_variables(sole, t->facts[x->args[i]].variable);
    arrput(t->facts, ((struct term_facts){.variable = sole}));
  }
}

node_id terms_variable(term_store *t, node_id id) {
  if (id >= arrlenu(t->facts))
    learn_facts(t);
  return t->facts[id].variable;
}

bool terms_ends_cone(term_store *t, node_id id) {
  op_code op = t->logic->nodes[id].op;
  return !terms_is_open(t, id) && op != OP_ZEXT && op != OP_SEXT && op != OP_NOT;
}

node_id *terms_cone(term_store *t, const node_id *roots, size_t count, cone_extent extent) {
  node_id *cone = NULL, *stack = NULL;
  learn_facts(t);
  t->facts[NO_NODE] = (struct term_facts){NO_NODE, ++t->stamp, NO_INDEX};
  arrsetcap(cone, 32);
  arrsetcap(stack, count + 32);
  while (count)
    arrput(stack, roots[--count]);
  while (arrlenu(stack)) {
    node_id id = arrlast(stack);
    size_t before = arrlenu(stack);
    struct term_facts *f = &t->facts[id];
    bool goes_on = f->stamp != t->stamp && (extent == CONE_WHOLE || !terms_ends_cone(t, id));
    for (int i = 3; goes_on && i-- > 0;)
      if (t->facts[t->logic->nodes[id].args[i]].stamp != t->stamp)
        arrput(stack, t->logic->nodes[id].args[i]);
    if (arrlenu(stack) > before)
      continue;
    arrsetlen(stack, before - 1);
    if (f->stamp != t->stamp) {
      f->stamp = t->stamp;
      f->place = array_count(cone);
      arrput(cone, id);
    }
  }
  arrfree(stack);
  return cone;
}

node_id *terms_variables(term_store *t, const node_id *roots, size_t count) {
  node_id *cone = terms_cone(t, roots, count, CONE_OPEN);
  size_t kept = 0;
  array_each (id, cone)
    if (t->logic->nodes[*id].op == OP_STATE)
      cone[kept++] = *id;
  arrsetlen(cone, kept);
  qsort(cone, kept, sizeof *cone, array_compare_32);
  return terms_keep(t, cone);
}

bool terms_contain(const node_id *sorted, node_id id) {
  return sorted && bsearch(&id, sorted, arrlenu(sorted), sizeof id, array_compare_32);
}

void terms_substitute(term_store *t, const replacement *changes, size_t change_count,
                      node_id *const *roots, size_t root_count) {
  node_id *old = NULL;
  for (size_t i = 0; i < root_count; i++)
    arrput(old, *roots[i]);
  node_id *cone = terms_cone(t, old, root_count, CONE_WHOLE);
  node_id *now = memory_checked(calloc(arrlenu(cone) + 1, sizeof *now));
  for (const replacement *c = changes; c < changes + change_count; c++)
    if (terms_place(t, c->from) != NO_INDEX)
      now[terms_place(t, c->from)] = c->to;
  for (size_t at = 0; at < arrlenu(cone); at++) {
    node x = t->logic->nodes[cone[at]];
    bool differs = false;
    for (int i = 0; i < 3 && x.args[i]; i++) {
      node_id arg = now[terms_place(t, x.args[i])];
      differs |= arg != x.args[i];
      x.args[i] = arg;
    }
    if (!now[at])
      now[at] = differs ? netlist_add(t->logic, x) : cone[at];
  }
  for (size_t i = 0; i < root_count; i++)
    *roots[i] = old[i] ? now[terms_place(t, old[i])] : NO_NODE;
  free(now);
  arrfree(cone);
  arrfree(old);
}

node_id terms_replace(term_store *t, node_id root, node_id from, node_id to) {
  terms_substitute(t, &(replacement){from, to}, 1, &(node_id *){&root}, 1);
  return root;
}

node_id terms_wired_variable(term_store *t, node_id id, uint32_t *lsb) {
  for (*lsb = 0;;) {
    const node *x = &t->logic->nodes[id];
    if (x->op == OP_STATE)
      return id;
    if (x->op == OP_ZEXT || x->op == OP_SEXT) {
      id = x->args[0];
    } else if (x->op == OP_CONCAT && !terms_is_open(t, x->args[0])) {
      id = x->args[1];
    } else if (x->op == OP_CONCAT && !terms_is_open(t, x->args[1])) {
      *lsb += netlist_width(t->logic, x->args[1]);
      id = x->args[0];
    } else {
      return NO_NODE;
    }
  }
}
