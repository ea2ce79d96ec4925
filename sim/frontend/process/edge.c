/* One `before` state serves every process that waits, in one region, for one edge of a signal. */
#include "sim/frontend/process/edge.h"

#include "sim/frontend/objects/objects.h"

typedef enum { EDGE_RISE, EDGE_FALL, EDGE_CHANGE, EDGE_OTHER } edge_kind;

static edge_kind kind_of(const ast *item) {
  if (ast_text_is(item, FIELD_edgeType, "POS"))
    return EDGE_RISE;
  if (ast_text_is(item, FIELD_edgeType, "NEG"))
    return EDGE_FALL;
  return ast_text_is(item, FIELD_edgeType, "CHANGED BOTH EVENT") ? EDGE_CHANGE : EDGE_OTHER;
}

static variable *as_variable(lowering *l, node_id value) {
  const node *x = &l->draft->nodes[value];
  return x->op == OP_STATE ? l->states[x->index].owner : NULL;
}

node_id edge_follow_wires(lowering *l, node_id value) {
  for (int hops = 0; hops < 1000; hops++) {
    const variable *v = as_variable(l, value);
    const driver *d = v && array_count(v->drivers) == 1 ? v->drivers : NULL;
    if (!d || v->usage.writers != 1 || d->kind != DRIVER_LOGIC || d->patch.enable != l->one ||
        d->patch.width != v->width || !as_variable(l, d->patch.value))
      break;
    value = d->patch.value;
  }
  return value;
}

/* The state that holds the signal's previous value. If the signal's first value is not known, the
 * state starts so that time zero makes no edge. */
static node_id before(lowering *l, node_id value, edge_kind kind, region r, const ast *at) {
  void **known = lowering_memo(l, MEMO_EDGE, (uint64_t)value << 4 | r << 2 | kind);
  if (*known)
    return ((variable *)*known)->placeholder;
  const variable *signal = as_variable(l, value);
  variable *v = variable_create(l, "$before", bits(l, value), at);
  if (signal)
    v->name = arena_printf(&l->result->arena, "%s$before", signal->name);
  *known = v;
  v->origin = ORIGIN_EDGE;
  v->follows = value;
  if (kind == EDGE_RISE)
    variable_set_start(l, v, 0, l->one, true);
  if (r == REGION_NBA)
    variable_drive(l, v, DRIVER_NONBLOCKING, l->one, value);
  else
    variable_drive(l, v, DRIVER_ACTIVE, notes_edges(l), value);
  return v->placeholder;
}

node_id edge_changed(lowering *l, node_id value, region r, const ast *at) {
  return is_constant(l, value) ? l->zero : differs(l, value, before(l, value, EDGE_CHANGE, r, at));
}

node_id edge_of_bit(lowering *l, node_id bit, bool rises, region r, const ast *at) {
  return rises ? both(l, bit, invert(l, before(l, bit, EDGE_RISE, r, at)))
               : both(l, before(l, bit, EDGE_FALL, r, at), invert(l, bit));
}

node_id edge_starting(lowering *l, region r) {
  return invert(l,
                variable_global(l, r == REGION_NBA ? GLOBAL_STARTED : GLOBAL_RESUMED)->placeholder);
}

static bool is_event(lowering *l, const ast *item) {
  return lowering_type(l, ast_child(item, LIST_sensp))->kind == TYPE_EVENT;
}

node_id edge_watched(lowering *l, const ast *item, node_id value) {
  if (is_event(l, item))
    return resize(l, value, EVENT_COUNT_WIDTH);
  return ast_text_is(item, FIELD_edgeType, "CHANGED") ? value : slice(l, value, 0, 1);
}

node_id edge_condition(lowering *l, ast *condition) {
  return any(l, settled_value(l, condition));
}

/* `@(posedge clk iff enable)`. A thread also wakes if the guard uses a null handle, and then fails.
 */
static node_id with_guard(lowering *l, const ast *item, node_id occurs) {
  ast *guard = ast_child(item, LIST_condp);
  node_id fails = l->run && l->run->thread ? objects_meets_null(l, guard) : l->zero;
  return guard ? both(l, occurs, either(l, edge_condition(l, guard), fails)) : occurs;
}

node_id edge_between(lowering *l, const ast *item, node_id was, node_id after) {
  edge_kind kind = kind_of(item);
  node_id occurs = kind == EDGE_RISE   ? both(l, after, invert(l, was))
                   : kind == EDGE_FALL ? both(l, was, invert(l, after))
                                       : differs(l, was, after);
  if (kind == EDGE_OTHER)
    lowering_refuse(l, item, "an event control of the kind %s", ast_text(item, FIELD_edgeType));
  return with_guard(l, item, occurs);
}

static node_id compare_levels(lowering *l, const ast *item, region r) {
  ast *signal = ast_child(item, LIST_sensp);
  if (!signal)
    return ast_text_is(item, FIELD_edgeType, "NEVER") ? l->zero : refused_value(l, item);
  node_id value = edge_watched(l, item, edge_follow_wires(l, settled_value(l, signal)));
  if (is_constant(l, value))
    return l->zero;
  if (!ast_text_is(item, FIELD_edgeType, "BOTH"))
    return edge_between(l, item, before(l, value, kind_of(item), r, item), value);
  return with_guard(l, item,
                    either(l, both(l, value, invert(l, before(l, value, EDGE_RISE, r, item))),
                           both(l, before(l, value, EDGE_FALL, r, item), invert(l, value))));
}

/* A glitch may be over before REGION_NBA is applied. REGION_ACTIVE sees it, and keeps the edge in a
 * flag until then. */
static node_id catch_pulse(lowering *l, const ast *item) {
  variable *caught = variable_create(l, "$caught", 1, item);
  node_id occurs = both(l, compare_levels(l, item, REGION_ACTIVE), notes_edges(l));
  variable_drive(l, caught, DRIVER_ACTIVE, occurs, l->one);
  variable_drive(l, caught, DRIVER_NONBLOCKING, l->one, l->zero);
  return caught->placeholder;
}

static bool may_pulse(lowering *l, const ast *item) {
  ast *signal = ast_child(item, LIST_sensp);
  while (signal && signal->kind == AST_SEL)
    signal = ast_child(signal, LIST_fromp);
  const variable *v = variable_named(l, signal);
  if (v && v->placeholder && !v->usage.pulses)
    v = as_variable(l, edge_follow_wires(l, v->placeholder));
  return v && v->usage.pulses;
}

node_id edge_signal(lowering *l, const ast *item) {
  ast *signal = ast_child(item, LIST_sensp);
  if (!signal || kind_of(item) > EDGE_FALL || ast_child(item, LIST_condp) || may_pulse(l, item) ||
      ast_contains(signal, AST_EXPRSTMT))
    return NO_NODE;
  return edge_watched(l, item, edge_follow_wires(l, settled_value(l, signal)));
}

node_id edge_item(lowering *l, const ast *item, region r) {
  return r == REGION_NBA && may_pulse(l, item) ? catch_pulse(l, item) : compare_levels(l, item, r);
}

node_id edge_any(lowering *l, const ast *sensitivity, region r) {
  node_id occurs = l->zero;
  ast_each (item, sensitivity, LIST_sensesp)
    occurs = either(l, occurs, edge_item(l, item, r));
  return occurs;
}
