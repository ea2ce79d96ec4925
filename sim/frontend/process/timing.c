/* Time: its units, sampled values, delayed wires, and the next tick at which something is due. */
#include <string.h>
#include <sys/param.h>

#include "sim/frontend/builtin/cover.h"
#include "sim/frontend/builtin/real.h"
#include "sim/frontend/execute/assign.h"
#include "sim/frontend/host/harness_tree.h"
#include "sim/frontend/process/classify.h"
#include "sim/frontend/process/edge.h"
#include "sim/frontend/process/process.h"
#include "sim/frontend/process/sensitivity.h"
#include "sim/frontend/process/thread.h"
#include "sim/frontend/tree/source.h"

bool delay_only_yields(lowering *l, const ast *s) {
  const ast *length = s->kind == AST_DELAY ? ast_child(s, LIST_lhsp) : NULL;
  return length && length->kind == AST_CONST && lowering_type(l, length)->width == 64 &&
         netlist_is_ones(l->draft, constant_value(l, length));
}

uint64_t ticks_per_unit(const lowering *l, int unit) {
  uint64_t ticks = 1;
  for (int i = l->draft->time_precision; i < unit; i++)
    ticks *= 10;
  return ticks;
}

node_id length_in_ticks(lowering *l, int unit, ast *length) {
  if (length && !strcmp(length->name, "1step"))
    return number(l, 64, 1);
  uint64_t scale = ticks_per_unit(l, unit);
  node_id value = evaluate(l, length);
  if (lowering_type(l, length)->kind == TYPE_REAL)
    return real_to_integer(l, real_multiply(l, value, real_constant(l, (double)scale)), 64, true);
  return apply_number(l, OP_MUL, resize(l, value, 64), scale);
}

node_id delay_ticks(lowering *l, ast *delay) {
  return length_in_ticks(l, source_time_unit(l, delay), ast_child(delay, LIST_lhsp));
}

bool delay_literal_ticks(lowering *l, ast *a, uint64_t *ticks) {
  const ast *length = a->kind == AST_DELAY ? ast_child(a, LIST_lhsp) : NULL;
  return length && length->kind == AST_CONST && netlist_as_u64(l->draft, delay_ticks(l, a), ticks);
}

uint64_t delay_shortest_wait(lowering *l, ast *a, uint64_t unit) {
  uint64_t shortest = UINT64_MAX;
  if (a->kind == AST_ASSIGNDLY)
    return shortest;
  if (delay_literal_ticks(l, a, &shortest))
    shortest = shortest ?: UINT64_MAX;
  else if (a->kind == AST_DELAY || a->kind == AST_EVENTCONTROL || a->kind == AST_WAIT)
    shortest = unit;
  ast_each_child (child, a) {
    uint64_t inner = delay_shortest_wait(l, child, unit);
    shortest = MIN(shortest, inner);
  }
  return shortest;
}

node_id delay_end_time(lowering *l, node_id ticks) {
  node_id sum = apply(l, OP_ADD, now(l), ticks);
  uint64_t known;
  if (netlist_as_u64(l->draft, ticks, &known) && known <= INT64_MAX)
    return sum;
  return choose(l, apply(l, OP_LTU, sum, now(l)), ones(l, 64), sum);
}

node_id evaluate_time(lowering *l, ast *a) {
  uint64_t scale = ticks_per_unit(l, parse_time_unit(ast_text(a, FIELD_timeunit)));
  if (a->kind == AST_TIMED)
    return real_divide(l, real_from_integer(l, now(l), false), real_constant(l, (double)scale));
  return apply_number(l, OP_DIVU, apply_number(l, OP_ADD, now(l), scale / 2), scale);
}

/* Whether nothing can have changed yet, at this time step, when the process runs. */
static bool runs_first(lowering *l, const ast *process) {
  const ast *sensitivity = ast_child(process, LIST_sentreep);
  if (l->has_threads || !sensitivity || process->kind != AST_ALWAYS)
    return false;
  ast_each (item, sensitivity, LIST_sensesp) {
    const variable *v = variable_under(l, ast_child(item, LIST_sensp));
    if (!v || !ast_has(v->declaration, FLAG_isPrimaryIO) || v->usage.writers)
      return false;
  }
  return true;
}

node_id evaluate_sampled(lowering *l, ast *a) {
  node_id value = settled_value(l, ast_child(a, LIST_exprp));
  /* A final block belongs to the last time step, whereas set-up comes before the first. */
  bool unchanged = l->run->mode == MODE_PROCEDURE ? !l->in_final : runs_first(l, l->run->process);
  if (is_constant(l, value) || unchanged || l->unsampled)
    return value;
  bool first = !variable_has_global(l, GLOBAL_SAMPLE_TIME);
  variable *stamp = variable_global(l, GLOBAL_SAMPLE_TIME);
  node_id mark = apply_number(l, OP_ADD, l->harness ? resize(l, harness_parity(l), 64) : now(l), 1);
  if (first)
    variable_drive(l, stamp, DRIVER_ACTIVE, l->one, mark);
  node_id fresh = differs(l, stamp->placeholder, mark);
  void **known = lowering_memo(l, MEMO_SAMPLE, value);
  if (!*known) {
    *known = variable_create(l, "$sampled", bits(l, value), a);
    variable_drive(l, *known, DRIVER_ACTIVE, fresh, value);
  }
  return choose(l, fresh, value, ((variable *)*known)->placeholder);
}

variable *create_wake(lowering *l, const ast *at) {
  variable *wake = variable_create(l, "$wake", 64, at);
  wake->origin = ORIGIN_THREAD;
  variable_set_start(l, wake, 0, ones(l, 64), true);
  arrput(l->wakes, wake->placeholder);
  return wake;
}

/* What a delay lets through, and when. It is inertial: a change cancels one that is on its way. */
typedef struct {
  node_id arrives, value;
} arrival;

/* A wire's first value takes the delay too, even if it is 0. Only what waits on the wire can tell
 * whether that value comes later than time zero. */
static node_id is_first_value(lowering *l, const ast *s, node_id value) {
  const variable *target = variable_under(l, ast_child(s, LIST_lhsp));
  if (!target || !target->usage.sensed)
    return edge_starting(l, REGION_ACTIVE);
  variable *begun = variable_create(l, "$begun", 1, s);
  node_id is_first = both(l, sensitivity_has_value(l, value, s), invert(l, begun->placeholder));
  variable_drive(l, begun, DRIVER_ACTIVE, is_first, l->one);
  return is_first;
}

static arrival delay_value(lowering *l, const ast *s, ast *delay, node_id value) {
  variable *coming = variable_create(l, "$coming", bits(l, value), s);
  variable *wake = create_wake(l, s);
  node_id ticks = delay_ticks(l, delay);
  if (ast_child(delay, LIST_rhsp))
    ticks = choose(l, any(l, value), ticks,
                   length_in_ticks(l, source_time_unit(l, delay), ast_child(delay, LIST_rhsp)));
  node_id arrives = apply(l, OP_EQ, wake->placeholder, now(l));
  node_id changes = either(l, differs(l, value, coming->placeholder), is_first_value(l, s, value));
  node_id acts = either(l, arrives, changes);
  variable_drive(l, coming, DRIVER_ACTIVE, acts, value);
  variable_drive(l, wake, DRIVER_ACTIVE, acts,
                 choose(l, changes, delay_end_time(l, ticks), ones(l, 64)));
  if (!is_constant(l, ticks)) {
    variable *length = variable_create(l, "$length", 64, s);
    variable_drive(l, length, DRIVER_ACTIVE, changes, ticks);
    ticks = length->placeholder;
  }
  arrput(l->arrivals, choose(l, arrives, ticks, number(l, 64, 0)));
  return (arrival){arrives, coming->placeholder};
}

void lower_delayed_wire(lowering *l, ast *s) {
  ast *own = ast_child(s, LIST_timingControlp);
  ast *target = ast_child(s, LIST_lhsp);
  execution run;
  if (!wire_is_delayed(l, s)) { /* a part of a concatenation */
    execution_begin(l, &run, MODE_COMBINATIONAL);
    execute(l, s);
    process_commit(l, l->one);
    execution_end(l);
    return;
  }
  execution_begin(l, &run, MODE_THREAD);
  l->settled++;
  node_id value = resize(l, evaluate_as(l, ast_child(s, LIST_rhsp), lowering_type(l, target)),
                         width_of(l, target));
  l->settled--;
  if (l->selector) /* a mutant can act even if the wire never changes without one */
    cover_commit(l, REGION_SETTLE, l->one);
  if (run.retry || run.effects || run.writes)
    lowering_refuse(l, s, "a function that prints or loops without bound, in a delayed assignment");
  for (const stored *x = store_list(l, run.flow.store); x; x = x->next)
    if (x->variable->origin == ORIGIN_DRAW) /* it draws again whenever an operand changes */
      variable_drive(l, x->variable, DRIVER_ACTIVE,
                     both(l, sensitivity_inputs_changed(l, s), x->patch.enable), x->patch.value);
  run.flow.store = NULL;
  arrival a = delay_value(l, s, own ? own : net_delay(l, s), value);
  if (own && net_delay(l, s)) {
    variable *driven = variable_create(l, "$driven", bits(l, value), s);
    variable_drive(l, driven, DRIVER_ACTIVE, a.arrives, a.value);
    a = delay_value(l, s, net_delay(l, s), driven->placeholder);
  }
  branch b = branch_begin(l, a.arrives);
  assign_value(l, target, a.value);
  branch_end(l, &b);
  process_commit(l, a.arrives);
  execution_end(l);
}

void lower_wake(lowering *l) {
  node_id soonest = NO_NODE;
  array_each (wake, l->wakes)
    soonest = soonest ? choose(l, apply(l, OP_LTU, *wake, soonest), *wake, soonest) : *wake;
  l->draft->wake = soonest;
}
