#include "sim/step/speculate.h"

#include "sim/netlist/build.h"
#include "sim/netlist/cover.h"

/* Of each region in one point: how many applications run provoked logic, and how many there are.
 * Later ones only track signals. Four rounds of edges reach through a divider or a synchroniser. */
static const uint32_t provoked_rounds[REGION_COUNT] = {[REGION_ACTIVE] = 1, [REGION_NBA] = 4};
enum { MOST_ROUNDS = 8, MOST_SETTLING_IN_A_ROW = 3 };

void speculate_suppose(speculation *s, node_id condition) {
  s->holds = netlist_add_and(s->design->logic, s->holds, condition);
}

/* An stb_ds array of the design's nodes. */
static node_id *list_enables(const symbolic *y, region r) {
  const netlist *design = y->design;
  node_id *enables = NULL;
  array_each (u, design->updates)
    if (u->region == r)
      arrput(enables, u->enable);
  array_each (w, design->writes)
    if (w->region == r)
      arrput(enables, w->enable);
  array_each (e, design->effects)
    if (e->region == r)
      arrput(enables, e->enable);
  array_each (mark, y->cover ? y->cover->marks : NULL)
    if (mark->region == r)
      arrput(enables, mark->enable);
  return enables;
}

void speculate_rest(speculation *s) {
  symbolic *y = s->design;
  array_each (u, y->design->updates) {
    if (!netlist_is_ones(y->logic, symbolic_value(y, u->enable)))
      continue;
    node_id value = symbolic_value(y, u->value);
    if (!netlist_constant(y->logic, value))
      continue;
    speculate_suppose(s, netlist_add_eq(y->logic, y->states[u->state], value));
    y->states[u->state] = y->next[u->state] = value;
  }
  symbolic_forget(y);
}

void speculate_before(speculation *s) {
  symbolic *y = s->design;
  s->unprovoked = arena_new(&y->arena, node_id, array_count(y->design->nodes));
  for (region r = REGION_ACTIVE; r < REGION_COUNT; r++) {
    node_id *enables = list_enables(y, r);
    array_each (id, enables)
      s->unprovoked[*id] = symbolic_value(y, *id);
    arrfree(enables);
  }
}

static void suppose_disabled(speculation *s, region r, bool even_if_provoked) {
  symbolic *y = s->design;
  node_id *enables = list_enables(y, r);
  node_id *values = NULL;
  array_each (id, enables)
    arrput(values, symbolic_value(y, *id));
  for (uint32_t i = 0; i < array_count(enables); i++) {
    if (netlist_constant(y->logic, values[i]) ||
        (values[i] != s->unprovoked[enables[i]] && !even_if_provoked))
      continue;
    speculate_suppose(s, netlist_add_not(y->logic, values[i]));
    y->values[enables[i]] = netlist_add_const(y->logic, 1, 0);
  }
  arrfree(values);
  arrfree(enables);
}

void speculate_settle(speculation *s) {
  symbolic *y = s->design;
  uint32_t rounds[REGION_COUNT] = {0};
  uint32_t applications = 0;
  for (region r = 0; r < REGION_COUNT;) {
    if (r != REGION_SETTLE)
      suppose_disabled(s, r, rounds[r] >= provoked_rounds[r]);
    if (rounds[r] == (r == REGION_SETTLE ? MOST_SETTLING_IN_A_ROW : MOST_ROUNDS)) {
      speculate_suppose(s, netlist_add_not(y->logic, symbolic_is_due(y, r++)));
    } else if (symbolic_apply(y, r)) {
      rounds[REGION_SETTLE] = r == REGION_SETTLE ? rounds[r] : 0;
      rounds[r]++;
      applications++;
      r = 0;
    } else {
      r++;
    }
  }
  speculate_suppose(s, netlist_add_const(y->logic, 1, applications <= y->design->settle_limit));
}
