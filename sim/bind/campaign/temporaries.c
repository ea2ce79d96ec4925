#include "sim/bind/campaign/temporaries.h"

#include "sim/netlist/cone.h"

/* A variable's own signal shows its state, and does not read it. */
static void need_signals(arena *a, const netlist *n, bool *needed) {
  bool *is_shown = arena_new(a, bool, array_count(n->nodes));
  array_each (s, n->signals) {
    needed[s->value] |= n->nodes[s->value].op != OP_STATE || is_shown[s->value];
    is_shown[s->value] = true;
  }
}

const bool *temporaries_find(arena *a, const netlist *n) {
  bool *is_temporary = arena_new(a, bool, array_count(n->states));
  bool *needed = arena_new(a, bool, array_count(n->nodes));
  netlist roots = *n;
  roots.updates = NULL;
  roots.signals = roots.unshown = NULL;
  roots.setup = NULL;
  roots.cover_points = NULL;
  cone_start(&roots, needed);
  need_signals(a, n, needed);
  array_each (s, n->states)
    is_temporary[s - n->states] = s->is_bypassed;
  for (bool has_grown = true; has_grown;) {
    array_each (u, n->updates)
      if (!is_temporary[u->state])
        needed[u->enable] = needed[u->value] = true;
    cone_complete(n, needed);
    has_grown = false;
    array_each (x, n->nodes)
      if (x->op == OP_STATE && needed[x - n->nodes] && is_temporary[x->index]) {
        is_temporary[x->index] = false;
        has_grown = true;
      }
  }
  return is_temporary;
}
