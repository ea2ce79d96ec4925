#include "sim/solve/order.h"

#include <stdlib.h>

/* A chain of dists, each in the guard of the next, is followed so far. */
enum { DEEPEST_GUARDS = 64 };

/* ---- Heights ---- */

/* The variables come first. Each precedence is a vertex between its two sides, so that one array
 * before another does not need an edge for each pair of elements. */
typedef struct {
  uint32_t *later;
  uint32_t next, height;
  enum { UNSEEN, OPEN, DONE } progress;
} vertex;

static void measure(vertex *vertices, uint32_t variable_count, uint32_t start) {
  uint32_t *stack = NULL;
  arrput(stack, start);
  while (arrlenu(stack)) {
    vertex *v = &vertices[arrlast(stack)];
    v->progress = OPEN;
    if (v->next == array_count(v->later)) {
      v->progress = DONE;
      arrsetlen(stack, arrlenu(stack) - 1);
      continue;
    }
    uint32_t to = v->later[v->next];
    if (vertices[to].progress == UNSEEN) {
      arrput(stack, to);
      continue;
    }
    if (vertices[to].progress == DONE)
      v->height = max_u32(v->height, vertices[to].height + (to < variable_count));
    v->next++;
  }
  arrfree(stack);
}

void order_find_heights(term_store *t, const precedence *precedences) {
  if (!precedences)
    return;
  uint32_t variables = array_count(t->heights), count = variables + array_count(precedences);
  vertex *vertices = memory_checked(calloc(count, sizeof *vertices));
  for (uint32_t middle = variables; middle < count; middle++) {
    const precedence *p = &precedences[middle - variables];
    node_id *earlier = terms_variables(t, &p->earlier, 1);
    node_id *later = terms_variables(t, &p->later, 1);
    array_each (id, earlier)
      arrput(vertices[t->logic->nodes[*id].index].later, middle);
    array_each (id, later)
      arrput(vertices[middle].later, t->logic->nodes[*id].index);
  }
  for (uint32_t i = 0; i < variables; i++) {
    measure(vertices, variables, i);
    t->heights[i] = max_u32(t->heights[i], vertices[i].height);
  }
  for (uint32_t i = 0; i < count; i++)
    arrfree(vertices[i].later);
  free(vertices);
}

/* ---- Turns ---- */

typedef struct {
  const rule *rule;
  node_id *inputs;  /* see rule_inputs */
  node_id *outputs; /* the variables of its value */
  uint32_t height;  /* the least of theirs */
  bool is_taken;
} weighting;

typedef struct {
  term_store *terms;
  node_id *left; /* the variables that have no turn yet */
  weighting *dists;
  order_turn *turns;
} scheduler;

static weighting weighting_of(term_store *t, const rule *r) {
  weighting w = {r, rule_inputs(t, r), terms_variables(t, &r->value, 1), .height = UINT32_MAX};
  array_each (id, w.outputs)
    w.height = min_u32(w.height, terms_height(t, *id));
  return w;
}

/* The greatest height among those left, or among those of `only` that are left; -1 for none. */
static int64_t top_height(const scheduler *s, const node_id *only) {
  int64_t top = -1;
  array_each (id, s->left)
    if ((!only || terms_contain(only, *id)) && terms_height(s->terms, *id) > top)
      top = terms_height(s->terms, *id);
  return top;
}

static void take_variables(scheduler *s, int64_t height, const node_id *only) {
  node_id *taken = NULL;
  size_t kept = 0;
  array_each (id, s->left) {
    if (terms_height(s->terms, *id) == height && (!only || terms_contain(only, *id)))
      arrput(taken, *id);
    else
      s->left[kept++] = *id;
  }
  arrsetlen(s->left, kept);
  if (taken)
    arrput(s->turns, ((order_turn){NULL, terms_keep(s->terms, taken)}));
}

static bool feeds(const weighting *from, const weighting *to) {
  array_each (id, from->outputs)
    if (terms_contain(to->inputs, *id))
      return true;
  return false;
}

/* In `if (kind) len dist {...}; kind dist {...}`, the second dist comes first. */
static void take_dist(scheduler *s, weighting *w, int depth) {
  w->is_taken = true;
  if (arrlenu(w->inputs)) {
    array_each (other, s->dists)
      if (!other->is_taken && depth < DEEPEST_GUARDS && feeds(other, w))
        take_dist(s, other, depth + 1);
    for (int64_t height; (height = top_height(s, w->inputs)) >= 0;)
      take_variables(s, height, w->inputs);
  }
  arrput(s->turns, ((order_turn){.dist = w->rule}));
}

order_turn *order_turns(term_store *t, const rule *rules) {
  scheduler s = {t, .left = rules_variables(t, rules, arrlenu(rules))};
  array_each (r, rules)
    if (r->items)
      arrput(s.dists, weighting_of(t, r));
  for (int64_t height; (height = top_height(&s, NULL)) >= 0;) {
    array_each (w, s.dists)
      if (!w->is_taken && w->height >= height)
        take_dist(&s, w, 0);
    take_variables(&s, height, NULL);
  }
  arrfree(s.dists);
  return terms_keep(t, s.turns);
}
