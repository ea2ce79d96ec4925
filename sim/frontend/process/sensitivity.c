/* At time zero, a four-state simulator wakes `always @(a)` when `a` goes from X to 0. A block that
 * only computes values simply runs once then. One with FLAG_WAKES, such as `always @(a) n++`, must
 * run exactly as often as in four states, so it also watches a bit that says whether `a` has left
 * X. */
#include "sim/frontend/process/sensitivity.h"

#include <string.h>

#include "sim/frontend/clock/generator.h"
#include "sim/frontend/draft/uses.h"
#include "sim/frontend/mutate/selector.h"
#include "sim/frontend/process/edge.h"

/* A signal that is computed from more nodes than this counts as given its value at time zero. */
enum { LARGEST_CONE = 256 };

/* `mirror` holds whether `signal` has left X, or its previous value. */
typedef struct watched {
  variable *mirror;
  node_id signal;
} watched;

bool sensitivity_initialisers_wake(lowering *l, const ast *a) {
  const char *file = lowering_locate(l, a).file;
  return file && strrchr(file, '.') && !strcmp(strrchr(file, '.'), ".v");
}

node_id sensitivity_has_value(lowering *l, node_id signal, const ast *at) {
  if (!*lowering_memo(l, MEMO_VALUED, signal)) {
    watched w = {variable_create(l, "$valued", 1, at), signal};
    arrput(l->first_values, w);
    *lowering_memo(l, MEMO_VALUED, signal) = w.mirror;
  }
  return ((variable *)*lowering_memo(l, MEMO_VALUED, signal))->placeholder;
}

static node_id gets_first_value(lowering *l, node_id signal, region r, const ast *at) {
  return edge_changed(l, sensitivity_has_value(l, signal, at), r, at);
}

/* 0 before time zero, and 1 from then on. */
static node_id from_time_zero(lowering *l) {
  variable *v = variable_global(l, GLOBAL_TIME_ZERO);
  variable_set_start(l, v, 0, l->one, false);
  return v->placeholder;
}

/* Whether a variable that processes assign has left X. */
static node_id has_been_assigned(lowering *l, variable *v) {
  bool in_setup = v->start != v->declared;
  array_each (d, v->drivers)
    in_setup |= d->kind == DRIVER_PROCEDURE || d->kind == DRIVER_LOGIC;
  array_each (clock, l->clocks)
    in_setup |= clock->played.variable == v;
  if (v->declared && v->usage.run_time_writers && sensitivity_initialisers_wake(l, v->declaration))
    return from_time_zero(l);
  if (v->declared || v->type->two_state)
    return l->one;
  if (in_setup)
    return from_time_zero(l);
  variable *assigned = *lowering_memo(l, MEMO_ASSIGNED, v->index);
  if (assigned)
    return assigned->placeholder;
  assigned = variable_create(l, "$assigned", 1, v->declaration);
  *lowering_memo(l, MEMO_ASSIGNED, v->index) = assigned;
  assigned->flops = v->flops;
  array_each (d, v->drivers)
    variable_drive(l, assigned, d->kind, both(l, d->trigger, d->patch.enable), l->one);
  return assigned->placeholder;
}

static bool is_delayed_wire(const variable *v) {
  bool is_delayed = v->usage.combinational;
  array_each (d, v->drivers)
    is_delayed &= d->kind == DRIVER_ACTIVE;
  return is_delayed;
}

/* Whether all that the signal is computed from has a value. Marks of mutants must not make its
 * cone too large. */
static node_id has_value(lowering *l, node_id signal) {
  node_id *cone = NULL;
  node_id all = l->one;
  bool has_variables = false;
  arrput(cone, selector_unmarked(l, signal));
  for (uint32_t i = 0; i < array_count(cone) && i < LARGEST_CONE; i++) {
    node x = l->draft->nodes[cone[i]];
    variable *v = x.op == OP_STATE ? l->states[x.index].owner : NULL;
    bool is_net = v && v->drivers && v->usage.combinational && !is_delayed_wire(v);
    for (uint32_t k = 0; k < op_table[x.op].arity; k++)
      arrput(cone, x.args[k]);
    array_each (d, is_net ? v->drivers : NULL)
      arrput(cone, selector_unmarked(l, d->patch.value));
    bool is_port =
        v && v->declaration && ast_has(v->declaration, FLAG_isPrimaryIO) && !v->usage.writers;
    if (x.op == OP_READ || x.op == OP_INPUT || is_port)
      all = both(l, all, from_time_zero(l));
    else if (v && v->declaration && !is_net)
      all = both(l, all, has_been_assigned(l, v));
    has_variables |= v != NULL;
  }
  if (array_count(cone) > LARGEST_CONE || !has_variables)
    all = from_time_zero(l);
  arrfree(cone);
  return all;
}

void sensitivity_track_first_values(lowering *l) {
  array_each (w, l->first_values)
    variable_drive(l, w->mirror, DRIVER_LOGIC, l->one, has_value(l, w->signal));
  arrfree(l->first_values);
}

/* A block is not waiting while it runs, so what it assigns itself does not wake it. */
static node_id changed_by_others(lowering *l, variable *v, const ast *process) {
  watched w = {variable_create(l, "$before", v->width, process), v->placeholder};
  w.mirror->origin = ORIGIN_EDGE;
  for (uint32_t i = 0; v->declared && i < v->declared->count; i++)
    variable_set_start(l, w.mirror, v->declared->items[i].lsb, v->declared->items[i].value, true);
  arrput(l->own_changes, w);
  return differs(l, v->placeholder, w.mirror->placeholder);
}

void sensitivity_note_own_changes(lowering *l, node_id runs) {
  array_each (w, l->own_changes) {
    variable *v = l->states[l->draft->nodes[w->signal].index].owner;
    variable_drive(l, w->mirror, DRIVER_ACTIVE, either(l, runs, notes_edges(l)),
                   choose(l, runs, store_read(l, NULL, v, LAYER_BLOCKING, 0, v->width), w->signal));
  }
  arrfree(l->own_changes);
}

static node_id variable_changed(lowering *l, variable *v, const ast *process) {
  if (v->placeholder)
    return edge_changed(l, variable_settled(l, v), REGION_ACTIVE, process);
  return v->usage.run_time_writers
             ? edge_changed(l, variable_version(l, v)->placeholder, REGION_ACTIVE, process)
             : l->zero;
}

node_id sensitivity_inputs_changed(lowering *l, const ast *process) {
  use *uses = find_uses(l, process);
  node_id changed = ast_has(process, FLAG_WAKES) ? l->zero : edge_starting(l, REGION_ACTIVE);
  for (ptrdiff_t i = 0; i < hmlen(uses); i++) {
    variable *v = l->variables[uses[i].key];
    if (uses[i].value & USE_WRITTEN || ast_has(v->declaration, FLAG_isParam))
      continue;
    changed = either(l, changed, variable_changed(l, v, process));
    if (ast_has(process, FLAG_WAKES) && v->placeholder)
      changed = either(l, changed, gets_first_value(l, v->placeholder, REGION_ACTIVE, process));
  }
  hmfree(uses);
  return changed;
}

/* `always @* y.a = y.b;` waits for y, of which another process assigns a part. */
static node_id shared_inputs_changed(lowering *l, const ast *process, use *uses) {
  node_id changed = l->zero;
  for (ptrdiff_t i = 0; i < hmlen(uses); i++) {
    variable *v = l->variables[uses[i].key];
    if (uses[i].value & USE_WRITTEN && uses[i].value & USE_READ && v->placeholder &&
        v->usage.run_time_writers > 1 && !v->usage.counts_loop)
      changed = either(l, changed, changed_by_others(l, v, process));
  }
  return changed;
}

static bool is_wire(const variable *v) {
  return !ast_text_is(v->declaration, FIELD_varType, "VAR");
}

static node_id item_occurs(lowering *l, const ast *process, const ast *item, region r, use **uses) {
  ast *signal = ast_child(item, LIST_sensp);
  if (!signal || !ast_text_is(item, FIELD_edgeType, "CHANGED") ||
      lowering_type(l, signal)->kind == TYPE_EVENT)
    return edge_item(l, item, r);
  variable *v = variable_named(l, signal);
  bool is_own = r == REGION_ACTIVE && v && v->placeholder && !is_overlaid(v) &&
                !ast_child(item, LIST_condp) && hmget(*uses, v->index) & USE_BLOCKING;
  node_id occurs = is_own ? changed_by_others(l, v, process) : edge_item(l, item, r);
  if (!ast_has(process, FLAG_WAKES))
    return either(l, occurs, edge_starting(l, r));
  return is_own || ast_child(item, LIST_condp)
             ? occurs
             : either(l, occurs,
                      gets_first_value(l,
                                       v && v->placeholder && !is_wire(v)
                                           ? v->placeholder
                                           : settled_value(l, signal),
                                       r, item));
}

node_id sensitivity_trigger(lowering *l, const ast *process, region r) {
  const ast *sensitivity = ast_child(process, LIST_sentreep);
  use *uses = r == REGION_ACTIVE ? find_uses(l, process) : NULL;
  node_id occurs = sensitivity ? l->zero
                               : either(l, sensitivity_inputs_changed(l, process),
                                        shared_inputs_changed(l, process, uses));
  ast_each (item, sensitivity, LIST_sensesp)
    occurs = either(l, occurs, item_occurs(l, process, item, r, &uses));
  hmfree(uses);
  return occurs;
}
