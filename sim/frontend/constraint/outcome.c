/* Adds the outcome of a `randomize` to the lane's trail: see sim/netlist/variation/trail.h. */
#include "sim/frontend/constraint/problem.h"
#include "sim/netlist/variation/trail.h"

static void emit_record(maker *m, const char *kind, ast *site, ast *value) {
  ast *s = emit(m, make_node(m, AST_TRAIL, NULL));
  s->name = kind;
  if (site)
    make_add(m, s, LIST_exprsp, site);
  make_add(m, s, LIST_exprsp, make_read(make_copy(m, value)));
}

static void emit_value(problem *p, ast *leaf, void *context) {
  (void)context;
  emit_record(p->m, "V", NULL, leaf);
}

typedef struct {
  problem *problem;
  ast *array;
} keyed_walk;

static void emit_keyed(expansion *x, ast *key, void *context) {
  const keyed_walk *w = context;
  emit_leaves(w->problem, make_item(x, w->array, key), emit_value, NULL);
}

static bool emit_part(problem *p, ast *part, const path *at) {
  maker *m = p->m;
  const type *t = make_type(m, part);
  bool is_keyed = t->kind == TYPE_ASSOCIATIVE && !t->copies && !t->has_handles;
  ast *is_off = make_is_off(p, at);
  emit_if (m, is_off ? make_not(m, is_off) : make_number(m, 1)) {
    if (is_keyed)
      emit_in_order(p->x, part, emit_keyed, &(keyed_walk){p, part});
    else if (t->kind == TYPE_QUEUE && !t->copies)
      emit_value(p, make_size(m, make_copy(m, part)), NULL);
    else if (t->kind == TYPE_BITS && !t->handle)
      emit_value(p, part, NULL);
  }
  return !is_keyed;
}

void emit_outcome(problem *p) {
  maker *m = p->m;
  location at = lowering_locate(m->l, p->mark);
  emit_record(m, "R", make_number(m, trail_site(at.file, at.line)), make_ref(m, p->ok));
  p->purpose = WALK_OUTCOME;
  emit_if (m, make_ref(m, p->ok))
    walk_variables(p, emit_part);
}
