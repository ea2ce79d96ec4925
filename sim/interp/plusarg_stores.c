#include "sim/interp/plusarg_stores.h"

/* Follows set-up from its first statement to its last. */
typedef struct {
  const netlist *netlist;
  bool *holds;     /* of each state: whether its value comes from a plusarg */
  uint32_t *clean; /* of each node: the epoch in which it was found to depend on no such state */
  uint32_t epoch;
  node_id *stack;
} tracker;

static bool depends_on_plusarg(tracker *t, node_id id) {
  array_clear(t->stack);
  for (arrput(t->stack, id); array_count(t->stack);) {
    id = arrpop(t->stack);
    const node *x = &t->netlist->nodes[id];
    if (x->op == OP_STATE && t->holds[x->index]) {
      t->epoch++;
      return true;
    }
    for (int i = 0; i < 3 && x->args[i] && t->clean[id] != t->epoch; i++)
      arrput(t->stack, x->args[i]);
    t->clean[id] = t->epoch;
  }
  return false;
}

static void follow(tracker *t, const statement *s) {
  bool holds = s->kind == STATEMENT_READ_PLUSARG ||
               (s->kind == STATEMENT_ASSIGN && t->epoch && depends_on_plusarg(t, s->args[0]));
  t->epoch += holds && !t->holds[s->target];
  t->holds[s->target] = holds;
}

const bool *plusarg_stores_find(const netlist *n, arena *a) {
  uint32_t count = array_count(n->setup);
  bool *found = arena_new(a, bool, count);
  arena scratch = {0};
  tracker t = {n, arena_new(&scratch, bool, array_count(n->states)),
               .clean = arena_new(&scratch, uint32_t, array_count(n->nodes))};
  array_each (s, n->setup)
    if (statement_sets_state(s))
      follow(&t, s);
    else if (s->kind == STATEMENT_WRITE && t.epoch)
      found[s - n->setup] = depends_on_plusarg(&t, s->args[1]);
  for (uint32_t i = count, loop_start = count; i--;) {
    const statement *s = &n->setup[i];
    if (s->kind == STATEMENT_JUMP && s->target <= i && s->target < loop_start)
      loop_start = s->target;
    found[i] &= i < loop_start;
  }
  arrfree(t.stack);
  arena_free(&scratch);
  return found;
}
