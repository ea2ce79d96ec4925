#include "sim/frontend/clock/delayed_flop.h"

#include "sim/frontend/clock/gate.h"
#include "sim/frontend/clock/generator.h"
#include "sim/frontend/process/edge.h"
#include "sim/frontend/process/process.h"
#include "sim/frontend/process/thread.h"

/* Where a clock's period is not known at import, a delay of one time unit is taken to be shorter.
 * So is one of less than half the default period, in a design with many of them. A lane for which
 * that is wrong fails. */
enum { HALF_DEFAULT_PERIOD = 5, MANY_DELAYS = 16, MOST_EDGES = 4 };

/* An asynchronous reset only assigns constants, so one time for all its flops is enough. */
typedef struct delayed_reset {
  node_id edge, asserted;
  variable *due;
  node_id lands; /* an edge, so that the flops stay purely edge-triggered */
  struct delayed_reset *next;
} delayed_reset;

static bool ends_before_next_edge(lowering *l, postponement until) {
  const ast *sensitivity = ast_child(l->run->process, LIST_sentreep);
  uint64_t shortest = UINT64_MAX;
  bool is_quick = false; /* what makes the clock may go round within the delay */
  ast_each (item, sensitivity, LIST_sensesp) {
    node_id signal = edge_signal(l, item);
    if (!signal)
      return false;
    signal = clock_gate_source(l, signal);
    uint64_t period = generator_period(l, signal);
    ast *writer = (ast *)clock_writer(l, signal);
    is_quick |= writer && delay_shortest_wait(l, writer, UINT64_MAX) <= until.ticks / 2;
    shortest = period && period < shortest ? period : shortest;
  }
  if (!sensitivity || ast_count(sensitivity, LIST_sensesp) > MOST_EDGES)
    return false;
  if (shortest != UINT64_MAX)
    return until.ticks < shortest;
  uint64_t unit =
      ticks_per_unit(l, until.unit > l->draft->time_unit ? until.unit : l->draft->time_unit);
  return until.ticks <= unit ||
         (!is_quick && l->delayed_nbas >= MANY_DELAYS && until.ticks < HALF_DEFAULT_PERIOD * unit);
}

/* The writes go to a twin of the variable, so that they stay apart from the block's plain `<=`. */
bool delayed_flop_write(lowering *l, const place *p, node_id value, postponement until) {
  execution *run = l->run;
  variable *v = p->variable;
  if (run->mode != MODE_TRIGGERED || run->process->kind != AST_ALWAYS || !until.ticks ||
      l->harness || ast_has(run->process, FLAG_POSTS) || !v || !v->declaration || v->floats ||
      v->usage.combinational || v->usage.set_in_final ||
      (v->twin && v->twin->delay != until.ticks) || !ends_before_next_edge(l, until))
    return false;
  if (!v->twin) {
    v->twin = variable_create_twin(l, v);
    v->twin->delay = until.ticks;
  }
  place early = *p;
  early.variable = v->twin;
  place_write(l, &early, value, LAYER_NONBLOCKING);
  run->delays_flops = true;
  return true;
}

/* A folder that knows the level which the item's signal has after its edge. */
static folder after_edge(lowering *l, const ast *item, node_id *asserted) {
  node_id signal = edge_watched(l, item, settled_value(l, ast_child(item, LIST_sensp)));
  bool level = ast_text_is(item, FIELD_edgeType, "POS");
  *asserted = level ? signal : invert(l, signal);
  for (; l->draft->nodes[signal].op == OP_NOT; level = !level)
    signal = l->draft->nodes[signal].args[0];
  folder f = {.l = l};
  fold_assume(&f, signal, number(l, 1, level));
  return f;
}

static bool is_reset(lowering *l, const ast *item, const stored *patches) {
  node_id asserted;
  folder f = after_edge(l, item, &asserted);
  bool constant = true;
  for (const stored *x = patches; x && constant; x = x->next) {
    node_id enable = x->variable->delay ? fold_value(&f, x->patch.enable) : l->zero;
    constant = enable == l->zero || (enable && fold_value(&f, x->patch.value));
  }
  fold_forget(&f);
  return constant;
}

/* The one item that is no reset, or else the first. NULL if there are several. */
static const ast *find_clock(lowering *l, const ast *sensitivity, const stored *patches) {
  const ast *first = ast_child(sensitivity, LIST_sensesp), *clock = NULL;
  ast_each (item, ast_next(first) ? sensitivity : NULL, LIST_sensesp) {
    if (edge_item(l, item, REGION_NBA) == l->zero || is_reset(l, item, patches))
      continue;
    if (clock)
      return NULL;
    clock = item;
  }
  return clock ?: first;
}

static flop_group *group_of(lowering *l, node_id edge, uint64_t ticks, const ast *process) {
  void **first = lowering_memo(l, MEMO_FLOPS, edge);
  flop_group *g = *first;
  while (g && g->ticks != ticks)
    g = g->next;
  if (g)
    return g;
  g = arena_new(&l->arena, flop_group, 1);
  *g = (flop_group){.next = *first, .at = process, .ticks = ticks, .edge = edge, .starts = l->zero};
  *first = g;
  g->busy = variable_create(l, "$delaying", 1, process);
  g->due = create_wake(l, process);
  g->ends = apply(l, OP_EQ, g->due->placeholder, now(l));
  arrput(l->flop_groups, g);
  return g;
}

static void fail_at(lowering *l, const flop_group *g, node_id edge, node_id condition,
                    const char *message) {
  execution run;
  execution_begin(l, &run, MODE_POSTED);
  fail_if(l, condition, g->at, message);
  process_commit(l, edge);
  execution_end(l);
}

static node_id is_set(lowering *l, const variable *due) {
  return differs(l, due->placeholder, ones(l, 64));
}

static node_id is_pending(lowering *l, const delayed_reset *r) {
  return both(l, is_set(l, r->due), differs(l, r->due->placeholder, now(l)));
}

/* Returns when the reset's constants are to be written. */
static node_id delay_reset(lowering *l, flop_group *g, const ast *item, node_id asserted,
                           node_id trigger) {
  node_id edge = edge_item(l, item, REGION_NBA);
  delayed_reset *r = g->resets;
  while (r && r->edge != edge)
    r = r->next;
  if (r)
    return r->lands;
  r = arena_new(&l->arena, delayed_reset, 1);
  *r = (delayed_reset){edge, asserted, create_wake(l, item), .next = g->resets};
  g->resets = r;
  node_id ends = apply(l, OP_EQ, r->due->placeholder, now(l));
  /* sim/bind knows a reset by a block's trigger, under which its level is read. */
  node_id kept = choose(l, ends, ones(l, 64), r->due->placeholder);
  node_id due = apply_number(l, OP_ADD, now(l), g->ticks);
  node_id starts = both(l, both(l, asserted, invert(l, is_pending(l, r))), edge);
  variable_drive(l, r->due, DRIVER_NONBLOCKING, either(l, trigger, ends),
                 choose(l, starts, due, kept));
  l->busy = either(l, l->busy, ends);
  return r->lands = edge_of_bit(l, ends, true, REGION_NBA, item);
}

static void commit_reset(lowering *l, const ast *item, const stored *patches, node_id trigger) {
  node_id asserted;
  folder f = after_edge(l, item, &asserted);
  for (const stored *x = patches; x; x = x->next) {
    variable *v = x->variable->delay ? x->variable->twin : NULL;
    if (!v || fold_value(&f, x->patch.enable) == l->zero)
      continue;
    node_id value = fold_value(&f, x->patch.value);
    driver d = {DRIVER_LATE_RESET, delay_reset(l, v->flops, item, asserted, trigger),
                (patch){x->patch.lsb, x->patch.width, l->one, value, value}};
    arrput(v->drivers, d);
  }
  fold_forget(&f);
}

bool delayed_flop_commit(lowering *l, ast *process, node_id trigger) {
  if (!l->run->delays_flops)
    return true;
  const ast *sensitivity = ast_child(process, LIST_sentreep);
  const stored *patches = store_list(l, l->run->flow.store);
  const ast *clock = find_clock(l, sensitivity, patches);
  node_id edge = clock ? edge_item(l, clock, REGION_NBA) : l->zero;
  bool fits = edge != l->zero;
  node_id source = fits ? edge_of_bit(l, clock_gate_source(l, edge_signal(l, clock)),
                                      ast_text_is(clock, FIELD_edgeType, "POS"), REGION_NBA, clock)
                        : NO_NODE;
  for (const stored *x = patches; x; x = x->next) {
    const flop_group *g = x->variable->delay ? x->variable->twin->flops : NULL;
    fits &= !g || g->edge == source;
  }
  ast_set(process, FLAG_POSTS, !fits);
  if (fits && source != edge)
    hmput(l->gated_edges, edge, source);
  for (const stored *x = patches; fits && x; x = x->next) {
    if (!x->variable->delay)
      continue;
    variable *v = x->variable->twin;
    v->flops = group_of(l, source, x->variable->delay, process);
    v->flops->starts =
        either(l, v->flops->starts, both(l, source == edge ? l->one : edge, x->patch.enable));
    arrput(v->drivers, ((driver){DRIVER_EARLY, edge, x->patch}));
  }
  ast_each (item, fits ? sensitivity : NULL, LIST_sensesp)
    if (item != clock && edge_item(l, item, REGION_NBA) != l->zero)
      commit_reset(l, item, patches, trigger);
  return fits;
}

/* A reset that comes again within the delay changes nothing, unless another came between. */
static void check_reset(lowering *l, const flop_group *g, const delayed_reset *r) {
  node_id due = r->due->placeholder, waits = is_pending(l, r), overtaken = l->zero;
  for (const delayed_reset *other = g->resets; other; other = other->next)
    if (other != r)
      overtaken =
          either(l, overtaken,
                 both(l, is_pending(l, other), apply(l, OP_LTU, due, other->due->placeholder)));
  const char *message = "the reset's pulse is shorter than the delay of these flops";
  fail_at(l, g, g->edge, both(l, waits, invert(l, r->asserted)), message);
  fail_at(l, g, r->edge, both(l, waits, overtaken), message);
}

void delayed_flop_lower_all(lowering *l) {
  array_each (item, l->flop_groups) {
    const flop_group *g = *item;
    node_id acts = either(l, g->edge, g->ends);
    node_id starts = both(l, g->edge, g->starts);
    variable_drive(l, g->busy, DRIVER_NONBLOCKING, acts, starts);
    variable_drive(l, g->due, DRIVER_NONBLOCKING, acts,
                   choose(l, starts, apply_number(l, OP_ADD, now(l), g->ticks), ones(l, 64)));
    l->busy = either(l, l->busy, g->ends);
    fail_at(l, g, g->edge, is_set(l, g->due),
            "the clock's next edge has come before the delay of these flops has ended");
    for (const delayed_reset *r = g->resets; r; r = r->next)
      check_reset(l, g, r);
    node_id gated = l->zero;
    for (ptrdiff_t i = 0; i < hmlen(l->gated_edges); i++)
      gated = l->gated_edges[i].value == g->edge ? either(l, gated, l->gated_edges[i].key) : gated;
    fail_at(
        l, g, gated, invert(l, g->edge),
        "a clock gate of these flops has opened between two edges, which their delay rules out");
  }
}
