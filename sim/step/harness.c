#include "sim/step/harness.h"

#include <assert.h>

#include "sim/netlist/build.h"
#include "sim/netlist/build_mix.h"
#include "sim/netlist/mix.h"
#include "sim/step/coverage.h"

static void mark_effect(const netlist *d, uint32_t index, bool *needed) {
  const effect *e = &d->effects[index];
  needed[e->enable] = true;
  for (uint32_t i = 0; i < e->argument_count; i++)
    needed[e->arguments[i].value] = true;
}

/* Keeps whole whatever the final blocks read. */
static void observe_final(harness *h, const netlist *d) {
  bool *needed = arena_new(&h->design.arena, bool, array_count(d->nodes));
  array_each (s, d->final) {
    for (int i = 0; i < 3; i++)
      needed[s->args[i]] = true;
    if (s->kind == STATEMENT_EFFECT || s->kind == STATEMENT_FORMAT)
      mark_effect(d, s->kind == STATEMENT_EFFECT ? s->target : s->effect, needed);
    if (s->kind == STATEMENT_WRITE)
      h->step->memory_roles[s->target].observed = true;
  }
  for (node_id id = array_count(d->nodes); id-- > 1;) {
    const node *x = &d->nodes[id];
    if (!needed[id])
      continue;
    for (int i = 0; i < 3; i++)
      needed[x->args[i]] = true;
    if (x->op == OP_STATE)
      h->step->state_roles[x->index].observed = true;
    if (x->op == OP_READ)
      h->step->memory_roles[x->index].observed = true;
  }
}

static void observe_exposed(harness *h) {
  array_each (r, h->step->memory_roles)
    r->for_final = r->observed;
  array_each (index, h->binding->exposed_states)
    h->step->state_roles[*index].observed = true;
  array_each (index, h->binding->exposed_memories)
    h->step->memory_roles[*index].observed = h->step->memory_roles[*index].exposed = true;
}

static void add_design(harness *h, const netlist *d) {
  netlist *n = h->logic;
  for (uint32_t i = 0; i < array_count(d->states); i++) {
    const state *s = &d->states[i];
    node_id initial =
        s->initial ? symbolic_value(&h->design, s->initial) : netlist_add_const(n, s->width, 0);
    h->design.next[i] = h->design.states[i] = step_add_state(
        h->step, s->name, s->width, s->loaded ? NO_NODE : initial, (role){ROLE_DESIGN, .index = i});
  }
  array_each (s, d->setup)
    if (statement_sets_state(s))
      n->states[s->target].initial = NO_NODE;
  for (uint32_t i = 0; i < array_count(d->memories); i++)
    step_add_memory(h->step, &d->memories[i], (role){ROLE_DESIGN, .index = i});
  observe_final(h, d);
  observe_exposed(h);
}

static uint32_t add_buffer(harness *h, const char *name, role_kind kind) {
  memory buffer = {.name = name, .width = 32, .depth = UINT64_C(1) << 32};
  return step_add_memory(h->step, &buffer, (role){kind, .observed = kind != ROLE_STIMULUS});
}

node_id harness_add_reported(harness *h, const char *name, uint32_t width, uint32_t row,
                             uint64_t initial) {
  return step_add_state(h->step, name, width, netlist_add_const(h->logic, width, initial),
                        (role){ROLE_REPORT, row, .observed = true});
}

node_id harness_add_state(harness *h, const char *name, uint32_t width, uint64_t initial) {
  return step_add_state(h->step, name, width, netlist_add_const(h->logic, width, initial),
                        (role){.kind = ROLE_OWN});
}

void harness_start(harness *h, const netlist *design, const binding *b, uint32_t paths) {
  step *s = step_create(NULL);
  s->paths = paths;
  *h = (harness){.step = s, .logic = s->logic, .binding = b};
  symbolic *y = &h->design;
  symbolic_start(y, design, s->logic);
  add_design(h, design);
  h->stimulus = add_buffer(h, "stimulus", ROLE_STIMULUS);
  h->trace = add_buffer(h, "trace", ROLE_TRACE);
  y->records = add_buffer(h, "records", ROLE_RECORDS);

  y->seed = step_add_state(s, "the lane's seed", 64, NO_NODE, (role){.kind = ROLE_SEED});
  h->limit = step_add_state(s, "the lane's limit", 64, NO_NODE, (role){.kind = ROLE_LIMIT});
  h->last_tick = step_add_state(s, "the last tick", 64, netlist_add_const(s->logic, 64, 0),
                                (role){ROLE_TIME, .observed = array_count(design->final) > 0});
  h->live = harness_add_reported(h, "live", 1, REPORT_ENDED, 1);
  h->done = harness_add_reported(h, "cycles of this window", 32, REPORT_DONE, 0);
  y->recorded = h->recorded = harness_add_reported(h, "rows of records", 32, REPORT_RECORDS, 0);
  h->cycles = harness_add_reported(h, "cycles", 64, REPORT_CYCLES, 0);
  for (uint32_t i = 0; i < 2; i++)
    h->signature[i] = harness_add_reported(h, "signature", 32, REPORT_SIGNATURE + i, 0);
  h->outputs = arena_new(&s->logic->arena, node_id, array_count(design->outputs));
  for (uint32_t i = 0, row = REPORT_OUTPUTS; i < array_count(design->outputs); i++) {
    uint32_t width = netlist_width(design, design->outputs[i].value);
    h->outputs[i] = harness_add_reported(h, design->outputs[i].name, width, row, 0);
    row += limb_count(width);
  }
  if (b->stop)
    h->stop =
        harness_add_reported(h, "stop", netlist_width(design, b->stop), window_stop_row(design), 0);
  if (b->marks)
    y->printed = h->printed = harness_add_state(h, "printed", 1, 0);
  coverage_start(h, window_cover_row(design, b));
  h->watched = arena_new(&s->logic->arena, node_id, array_count(b->watched));
  for (uint32_t i = 0, row = window_watched_row(design, b); i < array_count(b->watched); i++) {
    uint32_t width = netlist_width(design, b->watched[i]);
    h->watched[i] = harness_add_reported(h, "a watched signal", width, row, 0);
    row += limb_count(width);
  }
}

void harness_start_shortcut(harness *h) {
  symbolic general = h->design;
  symbolic *y = &h->design;
  symbolic_start(y, general.design, h->logic);
  y->path = PATH_SHORTCUT;
  y->seed = general.seed;
  y->records = general.records;
  y->recorded = h->recorded;
  y->printed = h->printed;
  y->cover = general.cover;
  y->covered = general.covered;
  for (uint32_t i = 0; i < array_count(y->design->states); i++)
    y->states[i] = y->next[i] = netlist_add_leaf(h->logic, OP_STATE, i);
  symbolic_end(&general);
}

void harness_set_next(harness *h, node_id state_node, node_id value) {
  step_set_next(h->step, h->design.path, state_node, value);
}

/* The first row of the present cycle, in a buffer that has `rows` for each. */
static node_id cycle_row(harness *h, uint32_t rows) {
  return netlist_add_binary(h->logic, OP_MUL, h->done, netlist_add_const(h->logic, 32, rows));
}

node_id harness_stimulus(harness *h, uint32_t row) {
  node_id base = cycle_row(h, window_stimulus_rows(h->design.design, h->binding));
  node_id address =
      netlist_add_binary(h->logic, OP_ADD, base, netlist_add_const(h->logic, 32, row));
  return netlist_add_read(h->logic, h->stimulus, address);
}

static node_id stream_limb(harness *h, uint32_t input, uint32_t limb) {
  const netlist *d = h->design.design;
  uint32_t row = limb;
  for (uint32_t i = 0; i < input; i++)
    row += h->binding->drives[i].kind == DRIVE_STREAM ? limb_count(d->inputs[i].width) : 0;
  return harness_stimulus(h, row);
}

static node_id drive_plainly(harness *h, uint32_t input) {
  netlist *n = h->logic;
  const input_port *port = &h->design.design->inputs[input];
  const drive *d = &h->binding->drives[input];
  assert(d->kind != DRIVE_CLOCK);
  if (d->kind == DRIVE_CONSTANT)
    return netlist_add_limbs(n, port->width, d->value);
  if (d->kind == DRIVE_SEED)
    return netlist_add_resize(n, h->design.seed, port->width, false);
  if (d->kind == DRIVE_RESET) {
    node_id held = netlist_add_below(n, h->cycles, d->cycles);
    return d->level ? held : netlist_add_not(n, held);
  }
  node_id value = NO_NODE;
  for (uint32_t i = 0; i < limb_count(port->width); i++) {
    node_id limb = d->kind == DRIVE_STREAM
                       ? stream_limb(h, input, i)
                       : netlist_add_draw(n, h->design.seed, mix_site(port->name, i), h->cycles);
    value = value ? netlist_add_concat(n, limb, value) : limb;
  }
  return netlist_add_slice(n, value, 0, port->width);
}

node_id harness_drive(harness *h, uint32_t input) {
  const drive *d = &h->binding->drives[input];
  node_id plain = drive_plainly(h, input);
  if (!d->overridden)
    return plain;
  node_id overridden = symbolic_value(&h->design, d->overridden);
  return netlist_add_mux(h->logic, overridden, symbolic_value(&h->design, d->override), plain);
}

void harness_drive_all(harness *h, const node_id *levels) {
  symbolic *y = &h->design;
  for (uint32_t i = 0; i < array_count(y->design->inputs); i++) {
    const drive *d = &h->binding->drives[i];
    y->inputs[i] = d->kind == DRIVE_CLOCK ? levels[d->clock] : harness_drive(h, i);
  }
  symbolic_forget(y);
}

static node_id next_of(const harness *h, node_id state_node) {
  return step_next(h->step, h->design.path, h->logic->nodes[state_node].index);
}

static void set_if(harness *h, node_id enable, node_id state_node, node_id value) {
  harness_set_next(h, state_node, netlist_add_mux(h->logic, enable, value, next_of(h, state_node)));
}

void harness_keep_outputs(harness *h, node_id enable) {
  const netlist *d = h->design.design;
  for (uint32_t i = 0; i < array_count(d->outputs); i++)
    set_if(h, enable, h->outputs[i], symbolic_value(&h->design, d->outputs[i].value));
  if (h->stop)
    set_if(h, enable, h->stop, symbolic_value(&h->design, h->binding->stop));
  for (uint32_t i = 0; i < array_count(h->binding->watched); i++)
    set_if(h, enable, h->watched[i], symbolic_value(&h->design, h->binding->watched[i]));
  set_if(h, enable, h->last_tick, h->design.time);
}

void harness_end_point(harness *h, node_id enable) {
  harness_keep_outputs(h, enable);
  coverage_sample(h, enable);
  uint32_t count = h->binding->probe_count;
  if (count == 0)
    return;
  node_id *values = arena_new(&h->design.arena, node_id, count + 1);
  values[0] = h->design.time;
  for (uint32_t i = 0; i < count; i++)
    values[i + 1] = symbolic_value(&h->design, h->binding->probes[i]);
  symbolic_record(&h->design, enable, RECORD_PROBES, values, count + 1);
}

static node_id plus_one(netlist *n, node_id count) {
  return netlist_add_binary(n, OP_ADD, count, netlist_add_const(n, netlist_width(n, count), 1));
}

static void record_mark(harness *h, node_id ends, node_id last, const node_id signature[2]) {
  netlist *n = h->logic;
  symbolic *y = &h->design;
  node_id *values = NULL;
  arrput(values, y->time);
  arrput(values, plus_one(n, h->cycles));
  arrput(values, signature[0]);
  arrput(values, signature[1]);
  array_each (port, y->design->outputs)
    arrput(values, symbolic_value(y, port->value));
  node_id goes_on = netlist_add_not(n, netlist_add_or(n, last, y->ending));
  h->marked = netlist_add_and(n, netlist_add_and(n, ends, y->printed), goes_on);
  symbolic_record(y, h->marked, RECORD_MARK, values, array_count(values));
  y->printed = netlist_add_and(n, y->printed, netlist_add_not(n, ends));
  arrfree(values);
}

node_id harness_end_cycle(harness *h, node_id enable) {
  netlist *n = h->logic;
  const netlist *d = h->design.design;
  node_id signature[2] = {h->signature[0], h->signature[1]};
  node_id base = cycle_row(h, window_output_rows(d));
  uint32_t row = 0;
  array_each (port, d->outputs) {
    node_id value = symbolic_value(&h->design, port->value);
    uint32_t limbs = limb_count(netlist_width(n, value));
    node_id padded = netlist_add_resize(n, value, 32 * limbs, false);
    for (uint32_t i = 0; i < limbs; i++)
      netlist_add_signature(n, signature, netlist_add_slice(n, padded, 32 * i, 32));
    if (h->binding->trace)
      row = symbolic_write_limbs(&h->design, h->trace, enable, base, row, value);
  }
  for (int i = 0; i < 2; i++)
    set_if(h, enable, h->signature[i], signature[i]);
  if (!h->binding->recorded)
    set_if(h, enable, h->done, plus_one(n, h->done));
  set_if(h, enable, h->cycles, plus_one(n, h->cycles));
  node_id last = netlist_add_eq(n, plus_one(n, h->cycles), h->limit);
  if (h->stop)
    last =
        netlist_add_or(n, last, netlist_add_any(n, symbolic_value(&h->design, h->binding->stop)));
  if (h->printed)
    record_mark(h, enable, last, signature);
  return netlist_add_and(n, enable, last);
}

void harness_end_path(harness *h, node_id stops) {
  symbolic *y = &h->design;
  for (uint32_t i = 0; i < array_count(y->design->states); i++)
    harness_set_next(h, netlist_add_leaf(h->logic, OP_STATE, i), y->next[i]);
  harness_set_next(h, h->live, netlist_add_not(h->logic, stops));
  harness_set_next(h, h->recorded, y->recorded);
  if (h->printed)
    harness_set_next(h, h->printed, y->printed);
  coverage_end_path(h, stops);
  if (y->record_rows > h->step->record_rows)
    h->step->record_rows = y->record_rows;
}

step *harness_finish(harness *h) {
  symbolic_end(&h->design);
  netlist_compact(h->logic);
  return h->step;
}
