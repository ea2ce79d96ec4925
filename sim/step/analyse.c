#include "sim/step/analyse.h"

/* A state whose known bits keep shrinking is a counter, so all its higher bits become unknown at
 * once. In a pipeline deeper than MOST_SWEEPS, no bit is taken as known. */
enum { SWEEPS_BEFORE_WIDENING = 4, MOST_SWEEPS = 64 };

static void sweep_known(const netlist *n, analysis *facts) {
  for (node_id id = 1; id < array_count(n->nodes); id++) {
    const node *x = &n->nodes[id];
    facts->known[id] =
        x->op == OP_STATE ? facts->state_known[x->index] : known_derive(n, x, facts->known);
  }
}

/* Starts by assuming that each state keeps its initial value, and makes unknown each bit that a
 * step can change. */
static void find_known(const step *s, analysis *facts, arena *a) {
  const netlist *n = s->logic;
  uint32_t count = array_count(n->states);
  uint32_t *losses = arena_new(a, uint32_t, count);
  for (uint32_t i = 0; i < count; i++)
    facts->state_known[i] = n->states[i].initial
                                ? known_derive(n, &n->nodes[n->states[i].initial], facts->known)
                                : known_nothing(n->states[i].width);
  for (uint32_t sweep = 0, changed = 1; changed; sweep++) {
    sweep_known(n, facts);
    changed = 0;
    for (uint32_t i = 0; i < count; i++) {
      known_bits before = facts->state_known[i];
      known_bits after = before;
      for (uint32_t variant = 0; variant < s->variant_count; variant++)
        after = known_either(after, facts->known[step_next(s, variant, i)]);
      uint64_t lost = (before.must ^ after.must) | (before.may ^ after.may);
      if (sweep == MOST_SWEEPS)
        lost = 1;
      if (lost && (++losses[i] > SWEEPS_BEFORE_WIDENING || sweep == MOST_SWEEPS)) {
        lost = (lost | -lost) & low_mask(n->states[i].width);
        after = (known_bits){after.must & ~lost, after.may | lost};
      }
      facts->state_known[i] = after;
      changed += lost != 0;
    }
  }
}

static bool need(uint64_t *needed, uint64_t bits, uint32_t width) {
  uint64_t before = *needed;
  *needed |= width > 64 && bits ? UINT64_MAX : bits & low_mask(width);
  return *needed != before;
}

static bool need_node(const netlist *n, analysis *facts, node_id id, uint64_t bits) {
  return need(&facts->needed[id], bits, netlist_width(n, id));
}

/* The bits of argument `i` on which these bits of `x` depend. */
static uint64_t needed_of_argument(const netlist *n, const analysis *facts, const node *x,
                                   uint32_t i, uint64_t bits) {
  uint32_t width = netlist_width(n, x->args[i]);
  if (x->op == OP_MUX && i > 0) {
    known_bits select = facts->known[x->args[0]];
    return (i == 1 ? select.may : !select.must) ? bits : 0;
  }
  if (x->width > 64 || width > 64)
    return UINT64_MAX;
  switch (x->op) {
  case OP_NOT:
  case OP_XOR:
  case OP_ZEXT:
    return bits;
  /* In `a & b`, a bit of `a` is not needed where `b` is always 0. Where both are, `b` stays
   * needed. */
  case OP_AND:
    return bits & (facts->known[x->args[1 - i]].may | (i ? ~facts->known[x->args[1]].may : 0));
  case OP_OR:
    return bits & (~facts->known[x->args[1 - i]].must | (i ? facts->known[x->args[1]].must : 0));
  case OP_ADD:
  case OP_SUB:
  case OP_MUL:
    return low_mask(bit_length(bits));
  case OP_SHL:
    return i == 0 ? low_mask(bit_length(bits)) : UINT64_MAX;
  case OP_CONCAT:
    return i == 0 ? bits >> netlist_width(n, x->args[1]) : bits;
  case OP_SLICE:
    return bits << x->index;
  case OP_SEXT:
    return bits | (uint64_t)((bits >> (width - 1)) != 0) << (width - 1);
  default:
    return UINT64_MAX;
  }
}

/* Returns whether a state or a memory became more needed. */
static bool sweep_needed(const netlist *n, analysis *facts) {
  bool grew = false;
  array_each (u, n->updates)
    need_node(n, facts, u->value, facts->state_needed[u->state]);
  array_each (w, n->writes) {
    uint64_t bits = facts->known[w->enable].may ? facts->memory_needed[w->memory] : 0;
    need_node(n, facts, w->enable, bits ? 1 : 0);
    need_node(n, facts, w->address, bits ? UINT64_MAX : 0);
    need_node(n, facts, w->data, bits);
    need_node(n, facts, w->mask, bits);
  }
  for (node_id id = array_count(n->nodes); id-- > 1;) {
    const node *x = &n->nodes[id];
    uint64_t bits = facts->needed[id];
    if (analysis_is_fixed(facts, id))
      continue;
    if (x->op == OP_STATE)
      grew |= need(&facts->state_needed[x->index], bits, x->width);
    if (x->op == OP_READ)
      grew |= need(&facts->memory_needed[x->index], bits, x->width);
    for (uint32_t i = 0; i < op_table[x->op].arity; i++)
      need_node(n, facts, x->args[i], needed_of_argument(n, facts, x, i, bits));
  }
  return grew;
}

static void find_needed(const step *s, analysis *facts) {
  const netlist *n = s->logic;
  for (uint32_t sweep = 0; sweep == 0 || sweep_needed(n, facts); sweep++) {
    uint64_t others = sweep == 4 * MOST_SWEEPS ? UINT64_MAX : 0;
    for (uint32_t i = 0; i < array_count(n->states); i++)
      need(&facts->state_needed[i], s->state_roles[i].observed ? UINT64_MAX : others,
           n->states[i].width);
    for (uint32_t i = 0; i < array_count(n->memories); i++)
      need(&facts->memory_needed[i], s->memory_roles[i].observed ? UINT64_MAX : others,
           n->memories[i].width);
  }
}

analysis step_analyse(const step *s, arena *a) {
  const netlist *n = s->logic;
  analysis facts = {.known = arena_new(a, known_bits, array_count(n->nodes)),
                    .state_known = arena_new(a, known_bits, array_count(n->states)),
                    .needed = arena_new(a, uint64_t, array_count(n->nodes)),
                    .state_needed = arena_new(a, uint64_t, array_count(n->states)),
                    .memory_needed = arena_new(a, uint64_t, array_count(n->memories))};
  find_known(s, &facts, a);
  find_needed(s, &facts);
  return facts;
}
