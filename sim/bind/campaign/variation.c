/* What faults, mutants and monitors have in common. */
#include "sim/bind/campaign/passes.h"
#include "sim/bind/resets.h"
#include "sim/netlist/cone.h"

/* A counted clock has stopped once it is late by so many periods, and by as long as it has run. */
enum { PATIENCE = 1 << 20 };

static node_id add_state(netlist *n, const char *name, uint32_t width) {
  arrput(n->states, ((state){name, width, .origin = ORIGIN_RUN}));
  return netlist_add_leaf(n, OP_STATE, array_count(n->states) - 1);
}

node_id variation_add_incidental(binder *b, netlist *n, const char *name, uint32_t width) {
  node_id leaf = add_state(n, name, width);
  arrlast(n->states).loaded = true;
  arrput(b->bound->binding.incidental_states, array_count(n->states) - 1);
  return leaf;
}

void variation_add_tally(binder *b, netlist *n, node_id leaf, node_id value) {
  update tally = {.state = n->nodes[leaf].index, netlist_add_const(n, 1, 1), value};
  arrput(b->bound->binding.tallies, tally);
}

node_id variation_cycle(binder *b, netlist *n) {
  if (!b->cycle) {
    b->cycle = add_state(n, "$cycle", 32);
    variation_add_tally(b, n, b->cycle,
                        netlist_add_binary(n, OP_ADD, b->cycle, netlist_add_const(n, 32, 1)));
  }
  return b->cycle;
}

/* A fault can stop the signal that counts the cycles, so that the lane would never reach its limit.
 * This effect has no printer, so the lane ends as one in which nothing is left to happen. */
static void add_watchdog(binder *b) {
  netlist *n = b->netlist;
  const binding *clocking = &b->bound->binding;
  uint64_t period = 1;
  for (int unit = n->time_precision; unit < n->time_unit && period < UINT32_MAX; unit++)
    period *= 10;
  period = clocking->clock_count ? clocking->clocks->high + clocking->clocks->low : period;
  node_id now = netlist_add_leaf(n, OP_TIME, 0);
  node_id last = add_state(n, "$last_cycle", 64), has_ended = add_state(n, "$stalled", 1);
  variation_add_tally(b, n, last, now);
  node_id due = netlist_add_binary(n, OP_ADD, netlist_add_binary(n, OP_ADD, last, last),
                                   netlist_add_const(n, 64, PATIENCE * period));
  node_id ends =
      netlist_add_and(n, netlist_add_binary(n, OP_LTU, due, now), netlist_add_not(n, has_ended));
  arrput(n->updates,
         ((update){
             .region = REGION_NBA, n->nodes[has_ended].index, ends, netlist_add_const(n, 1, 1)}));
  arrput(n->effects,
         ((effect){.region = REGION_NBA, .kind = EFFECT_FINISH, .enable = ends, .format = ""}));
}

static bool setup_reads_parameter(const bound_design *bound) {
  const netlist *n = bound->netlist;
  arena scratch = {0};
  bool *needed = arena_new(&scratch, bool, array_count(n->nodes));
  netlist roots = {.setup = n->setup, .updates = bound->init_trackers};
  array_each (e, n->effects)
    if (e->region == REGION_PROCEDURE)
      arrput(roots.effects, *e);
  cone_start(&roots, needed);
  arrfree(roots.effects);
  resets_mark_read(bound, needed);
  cone_complete(n, needed);
  bool reads = false;
  array_each (x, n->nodes)
    reads |= needed[x - n->nodes] && x->op == OP_STATE &&
             x->index - bound->parameter_state < bound->parameter_limbs;
  arena_free(&scratch);
  return reads;
}

void variation_finish(binder *b) {
  if (b->bound->binding.cycle == CYCLE_SIGNAL && b->variation->purpose != PURPOSE_REFERENCE)
    add_watchdog(b);
  b->bound->setup_reads_parameter = setup_reads_parameter(b->bound);
}
