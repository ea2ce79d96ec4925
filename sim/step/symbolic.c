#include "sim/step/symbolic.h"

#include <string.h>

#include "sim/netlist/build.h"
#include "sim/netlist/edges.h"
#include "sim/netlist/host/calls.h"
#include "sim/netlist/host/sites.h"
#include "sim/netlist/simplify.h"
#include "sim/step/coverage.h"

/* Enough for a ripple counter or a chain of latches of 30 stages. */
enum { MOST_APPLICATIONS = 64 };

void symbolic_start(symbolic *y, const netlist *design, netlist *logic) {
  *y = (symbolic){.design = design, .logic = logic};
  y->inputs = arena_new(&y->arena, node_id, array_count(design->inputs));
  y->states = arena_new(&y->arena, node_id, array_count(design->states));
  y->next = arena_new(&y->arena, node_id, array_count(design->states));
  y->values = arena_new(&y->arena, node_id, array_count(design->nodes));
  y->applied = arena_new(&y->arena, applied_update, array_count(design->updates));
  y->triggered = edges_find_triggered(design, &y->arena);
  y->acting = netlist_add_const(logic, 1, 1);
  y->ending = y->failed = netlist_add_const(logic, 1, 0);
}

void symbolic_restart(symbolic *y, uint32_t variant) {
  y->variant = variant;
  y->seen_writes = y->record_rows = 0;
  for (uint32_t i = 0; i < array_count(y->design->states); i++)
    y->states[i] = y->next[i] = netlist_add_leaf(y->logic, OP_STATE, i);
  memset(y->applied, 0, array_count(y->design->updates) * sizeof *y->applied);
  symbolic_forget(y);
}

void symbolic_end(symbolic *y) {
  arrfree(y->pending);
  arena_free(&y->arena);
}

void symbolic_forget(symbolic *y) {
  memset(y->values, 0, array_count(y->design->nodes) * sizeof *y->values);
}

/* A step's reads see the memory as it was at the start, so its earlier writes are forwarded to
 * them. */
static node_id read_memory(symbolic *y, uint32_t index, node_id address) {
  node_id value = netlist_add_read(y->logic, index, address);
  for (uint32_t i = 0; i < y->seen_writes; i++)
    if (y->logic->writes[i].memory == index && y->logic->writes[i].variant == y->variant)
      value = netlist_add_bypass(y->logic, &y->logic->writes[i], address, value);
  return value;
}

static node_id translate(symbolic *y, node_id id) {
  node x = y->design->nodes[id];
  for (int i = 0; i < 3; i++)
    x.args[i] = y->values[x.args[i]];
  switch (x.op) {
  case OP_CONST:
    return netlist_add_limbs(y->logic, x.width, netlist_constant(y->design, id));
  case OP_INPUT:
    return y->inputs[x.index];
  case OP_STATE:
    return y->states[x.index];
  case OP_SEED:
    return y->seed;
  case OP_TIME:
    return y->time;
  case OP_READ:
    return read_memory(y, x.index, x.args[0]);
  default:
    return netlist_add(y->logic, x);
  }
}

/* Gives the node its value, or returns an argument that it needs first. */
static node_id try_value(symbolic *y, node_id id) {
  const node *x = &y->design->nodes[id];
  node_id select = x->op == OP_MUX ? y->values[x->args[0]] : NO_NODE;
  if (netlist_constant(y->logic, select)) {
    node_id arm = x->args[netlist_is_zero(y->logic, select) ? 2 : 1];
    y->values[id] = y->values[arm];
    return y->values[id] ? NO_NODE : arm;
  }
  for (int i = 0; i < 2 && x->op == OP_AND; i++)
    if (netlist_is_zero(y->logic, y->values[x->args[i]])) {
      y->values[id] = y->values[x->args[i]];
      return NO_NODE;
    }
  for (uint32_t i = 0; i < op_table[x->op].arity; i++)
    if (!y->values[x->args[i]])
      return x->args[i];
  y->values[id] = translate(y, id);
  return NO_NODE;
}

node_id symbolic_value(symbolic *y, node_id design_node) {
  if (!y->values[design_node])
    arrput(y->pending, design_node);
  while (array_count(y->pending)) {
    node_id needed = try_value(y, arrlast(y->pending));
    if (needed)
      arrput(y->pending, needed);
    else
      (void)arrpop(y->pending);
  }
  return y->values[design_node];
}

uint32_t symbolic_write_limbs(symbolic *y, uint32_t buffer, node_id enable, node_id base,
                              uint32_t row, node_id value) {
  netlist *n = y->logic;
  uint32_t limbs = limb_count(netlist_width(n, value));
  node_id padded = netlist_add_resize(n, value, 32 * limbs, false);
  for (uint32_t i = 0; i < limbs; i++) {
    memory_write w = {.variant = y->variant, .memory = buffer, .enable = enable};
    w.address = symbolic_plus(n, base, row + i);
    w.data = netlist_add_slice(n, padded, 32 * i, 32);
    w.mask = netlist_add_ones(n, 32);
    arrput(n->writes, w);
  }
  return row + limbs;
}

static void record_tagged(symbolic *y, node_id enable, node_id tag, const node_id *values,
                          uint32_t count) {
  netlist *n = y->logic;
  if (netlist_is_zero(n, enable))
    return;
  uint32_t rows = symbolic_write_limbs(y, y->records, enable, y->recorded, 0, tag);
  for (uint32_t i = 0; i < count; i++)
    rows = symbolic_write_limbs(y, y->records, enable, y->recorded, rows, values[i]);
  y->recorded = netlist_add_mux(n, enable, symbolic_plus(n, y->recorded, rows), y->recorded);
  y->record_rows += rows;
  if (y->read)
    y->read = netlist_add_mux(n, netlist_add_and(n, enable, netlist_add_any(n, y->read)),
                              symbolic_plus(n, y->read, rows), y->read);
}

void symbolic_record(symbolic *y, node_id enable, uint32_t tag, const node_id *values,
                     uint32_t count) {
  record_tagged(y, enable, netlist_add_const(y->logic, 32, tag), values, count);
}

static node_id gated(symbolic *y, node_id gate, node_id design_enable) {
  return netlist_add_and(y->logic, symbolic_value(y, design_enable), gate);
}

/* What the update's state becomes. Where an asynchronous reset is the only edge that can come,
 * the enable decides the value's outer multiplexer, and the rest of the value is dropped. */
static node_id updated(symbolic *y, const update *u, node_id gate) {
  node_id present = y->states[u->state];
  node_id enable = gated(y, gate, u->enable);
  if (netlist_is_zero(y->logic, enable))
    return present;
  node_id value = simplify_given(y->logic, symbolic_value(y, u->value), enable, true);
  applied_update *last = &y->applied[u - y->design->updates];
  if (last->enable != enable || last->value != value || last->result != present)
    *last = (applied_update){enable, value, netlist_add_mux(y->logic, enable, value, present)};
  return last->result;
}

/* Comes before the effect's record. Where a step makes two requests, the host serves both. */
static void note_for_cursors(symbolic *y, const effect *e, node_id enable, const node_id *values) {
  netlist *n = y->logic;
  node_id none = netlist_add_const(n, 32, 0);
  if (e->kind == EFFECT_REQUEST) {
    node_id is_barred = netlist_add_or(n, y->failed, y->asks);
    node_id start = sites_has(y->design, e) ? netlist_add_not(n, is_barred) : none;
    y->read = netlist_add_mux(n, enable, netlist_add_resize(n, start, 32, false), y->read);
  } else if (e->kind == EFFECT_CLOSE) {
    node_id cursor = netlist_add_and(n, values[0], netlist_add_const(n, 32, CURSOR_COUNT - 1));
    node_id first = netlist_add_binary(n, OP_MUL, cursor, netlist_add_const(n, 32, CURSOR_ROWS));
    symbolic_write_limbs(y, y->cursors, enable, first, CURSOR_DESCRIPTOR, none);
  }
}

static void make_effect(symbolic *y, const effect *e, node_id enable) {
  netlist *n = y->logic;
  node_id *values = arena_new(&y->arena, node_id, e->argument_count);
  for (uint32_t i = 0; i < e->argument_count; i++)
    values[i] = symbolic_value(y, e->arguments[i].value);
  enable = netlist_add_and(n, enable, y->acting);
  if (y->read)
    note_for_cursors(y, e, enable, values);
  node_id chosen = netlist_add_const(n, 32, 0);
  if (e->choice) {
    node_id choice = symbolic_value(y, e->choice);
    chosen = netlist_add_mux(n, netlist_add_below(n, choice, e->choice_count), choice, chosen);
  }
  record_tagged(y, netlist_add_and(n, enable, netlist_add_not(n, y->failed)),
                symbolic_plus(n, chosen, (uint64_t)(e - y->design->effects)), values,
                e->argument_count);
  if (y->printed && call_may_print(e))
    y->printed = netlist_add_or(n, y->printed, enable);
  if (e->kind == EFFECT_REQUEST)
    y->asks = netlist_add_or(n, y->asks, enable);
  if (e->kind == EFFECT_FAIL)
    y->failed = netlist_add_or(n, y->failed, enable);
  if (e->kind == EFFECT_FAIL || e->kind == EFFECT_FINISH)
    y->ending = netlist_add_or(n, y->ending, enable);
}

/* Returns whether it may be enabled. */
static bool make_write(symbolic *y, const memory_write *w, node_id gate) {
  netlist *n = y->logic;
  if (netlist_is_zero(n, gated(y, gate, w->enable)))
    return false;
  memory_write made = *w;
  made.variant = y->variant;
  made.enable = netlist_add_and(n, gated(y, gate, w->enable), y->acting);
  made.address = symbolic_value(y, w->address);
  made.data = symbolic_value(y, w->data);
  made.mask = symbolic_value(y, w->mask);
  arrput(n->writes, made);
  return true;
}

/* Applies the region where `gate` is set, but leaves the present values as they are. Returns
 * whether it may have done anything. */
static bool apply(symbolic *y, region r, node_id gate) {
  netlist *n = y->logic;
  bool any = false;
  array_each (u, y->design->updates) {
    node_id present = y->states[u->state];
    bool acts = u->region == r && !(y->idle && y->idle[u - y->design->updates]);
    node_id result = acts ? updated(y, u, gate) : present;
    node_id *next = &y->next[u->state];
    if (result == present)
      continue;
    *next = *next == present ? result : netlist_add_mux(n, gate, result, *next);
    any = true;
  }
  array_each (w, y->design->writes)
    any |= w->region == r && make_write(y, w, gate);
  array_each (e, y->design->effects) {
    if (e->region != r || netlist_is_zero(n, gated(y, gate, e->enable)))
      continue;
    make_effect(y, e, gated(y, gate, e->enable));
    any = true;
  }
  if (any)
    coverage_apply(y, r, gate);
  return any;
}

static void move_on(symbolic *y) {
  memcpy(y->states, y->next, array_count(y->design->states) * sizeof *y->states);
  y->seen_writes = array_count(y->logic->writes);
  symbolic_forget(y);
}

bool symbolic_apply(symbolic *y, region r) {
  if (!apply(y, r, netlist_add_const(y->logic, 1, 1)))
    return false;
  move_on(y);
  return true;
}

void symbolic_make(symbolic *y, const update *updates, const memory_write *writes, node_id gate) {
  array_each (u, updates)
    y->next[u->state] = netlist_add_mux(y->logic, gated(y, gate, u->enable),
                                        symbolic_value(y, u->value), y->next[u->state]);
  array_each (w, writes)
    make_write(y, w, gate);
  if (updates || writes)
    move_on(y);
}

/* Applying a region that is not due changes nothing, so each lane sees the order that netlist.h
 * prescribes, with idle applications between. */
bool symbolic_settle(symbolic *y, uint32_t most_nodes) {
  uint32_t applications = 0;
  for (region r = 0; r < REGION_COUNT;) {
    if (!symbolic_apply(y, r++))
      continue;
    if (++applications > MOST_APPLICATIONS || applications > y->design->settle_limit ||
        array_count(y->logic->nodes) > most_nodes)
      return false;
    r = 0;
  }
  return true;
}

/* Whether the region is due. If it is the `first` that may be, `changing` takes its states. */
static node_id is_due(symbolic *y, region r, node_id first, node_id *changing) {
  netlist *n = y->logic;
  node_id due = netlist_add_const(n, 1, 0);
  array_each (u, y->design->updates) {
    if (u->region != r || y->triggered[u - y->design->updates])
      continue;
    node_id same = netlist_add_eq(n, symbolic_value(y, u->value), y->states[u->state]);
    node_id differs = gated(y, netlist_add_not(n, same), u->enable);
    changing[u->state] = netlist_add_or(n, changing[u->state], netlist_add_and(n, first, differs));
    due = netlist_add_or(n, due, differs);
  }
  array_each (w, y->design->writes)
    if (w->region == r)
      due = netlist_add_or(n, due, symbolic_value(y, w->enable));
  array_each (e, y->design->effects)
    if (e->region == r)
      due = netlist_add_or(n, due, symbolic_value(y, e->enable));
  return due;
}

node_id symbolic_apply_first(symbolic *y, node_id barred, node_id *changing) {
  netlist *n = y->logic;
  node_id due = netlist_add_const(n, 1, 0);
  for (uint32_t i = 0; i < array_count(y->design->states); i++)
    changing[i] = due;
  for (region r = 0; r < REGION_COUNT; r++) {
    node_id first = netlist_add_not(n, due);
    due = netlist_add_or(n, due, is_due(y, r, first, changing));
    apply(y, r, netlist_add_and(n, first, netlist_add_not(n, barred)));
  }
  return due;
}
