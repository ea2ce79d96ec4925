#include "sim/bind/input_uses.h"

#include "sim/netlist/edges.h"

enum { TRIGGERS = 1, DIRECTLY = 2, SAMPLED = 4 };

/* An edge compares a signal with a state that follows it. */
static void mark_roots(const netlist *n, uint8_t *marks) {
  array_each (u, n->updates) {
    if (u->region != REGION_SETTLE)
      marks[u->value] |= edges_is_tracking(n, u) ? TRIGGERS | DIRECTLY : SAMPLED;
  }
}

input_use *input_uses_find(arena *a, const netlist *n) {
  input_use *uses = arena_new(a, input_use, array_count(n->inputs));
  uint8_t *marks = arena_new(a, uint8_t, array_count(n->nodes));
  mark_roots(n, marks);
  for (node_id id = array_count(n->nodes); id-- > 1;) {
    const node *x = &n->nodes[id];
    uint8_t passed = x->op == OP_NOT ? marks[id] : marks[id] & ~DIRECTLY;
    for (uint32_t i = 0; i < op_table[x->op].arity; i++)
      marks[x->args[i]] |= passed;
    if (x->op == OP_INPUT)
      uses[x->index] = (input_use){marks[id] & TRIGGERS, marks[id] & DIRECTLY, marks[id] & SAMPLED};
  }
  return uses;
}
