#include "sim/interp/plusarg_stores.h"

/* What depends on the value of a plusarg: a flag for each node and for each state. */
typedef struct {
  bool *nodes, *states;
} dependents;

/* Returns whether it has found another state. */
static bool spread(const netlist *n, dependents *d) {
  for (node_id id = 1; id < array_count(n->nodes); id++) {
    const node *x = &n->nodes[id];
    d->nodes[id] = x->op == OP_STATE
                       ? d->states[x->index]
                       : d->nodes[x->args[0]] || d->nodes[x->args[1]] || d->nodes[x->args[2]];
  }
  bool any = false;
  array_each (s, n->setup)
    if (s->kind == STATEMENT_ASSIGN && d->nodes[s->args[0]] && !d->states[s->target])
      any = d->states[s->target] = true;
  return any;
}

const bool *plusarg_stores_find(const netlist *n, arena *a) {
  enum { MOST_COPIES = 8 }; /* from variable to variable */
  uint32_t count = array_count(n->setup);
  bool *found = arena_new(a, bool, count);
  arena scratch = {0};
  dependents d = {arena_new(&scratch, bool, array_count(n->nodes)),
                  arena_new(&scratch, bool, array_count(n->states))};
  bool goes_on = false;
  array_each (s, n->setup)
    if (s->kind == STATEMENT_READ_PLUSARG)
      goes_on = d.states[s->target] = true;
  for (int copies = 0; goes_on && copies <= MOST_COPIES; copies++)
    goes_on = spread(n, &d);
  for (uint32_t i = count, loop_start = count; i--;) {
    const statement *s = &n->setup[i];
    if (s->kind == STATEMENT_JUMP && s->target <= i && s->target < loop_start)
      loop_start = s->target;
    found[i] = s->kind == STATEMENT_WRITE && i < loop_start &&
               (d.nodes[s->args[0]] || d.nodes[s->args[1]]);
  }
  arena_free(&scratch);
  return found;
}
