#include "sim/step/lane_shell.h"

#include <assert.h>

#include "sim/netlist/build.h"
#include "sim/netlist/build_mix.h"
#include "sim/netlist/cone.h"
#include "sim/netlist/host/calls.h"
#include "sim/netlist/host/sites.h"
#include "sim/netlist/mix.h"
#include "sim/step/coverage.h"

static void mark_effect(const netlist *d, uint32_t index, bool *needed) {
  const effect *e = &d->effects[index];
  needed[e->enable] = true;
  for (uint32_t i = 0; i < e->argument_count; i++)
    needed[e->arguments[i].value] = true;
}

/* Marks what the final blocks read as observed, so that the optimiser keeps all its bits. */
static void observe_final(lane_shell *sh, const netlist *d) {
  bool *needed = arena_new(&sh->design.arena, bool, array_count(d->nodes));
  array_each (s, d->final) {
    for (int i = 0; i < 3; i++)
      needed[s->args[i]] = true;
    if (s->kind == STATEMENT_EFFECT || s->kind == STATEMENT_FORMAT)
      mark_effect(d, s->kind == STATEMENT_EFFECT ? s->target : s->effect, needed);
    if (s->kind == STATEMENT_WRITE)
      sh->step->memory_roles[s->target].observed = true;
  }
  cone_complete(d, needed);
  array_each (x, d->nodes) {
    if (needed[x - d->nodes] && x->op == OP_STATE)
      sh->step->state_roles[x->index].observed = true;
    if (needed[x - d->nodes] && x->op == OP_READ)
      sh->step->memory_roles[x->index].observed = true;
  }
}

static void observe_exposed(lane_shell *sh) {
  array_each (index, sh->binding->exposed_states)
    sh->step->state_roles[*index].observed = true;
  array_each (index, sh->binding->exposed_memories)
    sh->step->memory_roles[*index].observed = sh->step->memory_roles[*index].exposed = true;
}

static void add_design(lane_shell *sh, const netlist *d) {
  netlist *n = sh->logic;
  for (uint32_t i = 0; i < array_count(d->states); i++) {
    const state *s = &d->states[i];
    node_id initial =
        s->initial ? symbolic_value(&sh->design, s->initial) : netlist_add_const(n, s->width, 0);
    sh->design.next[i] = sh->design.states[i] =
        step_add_state(sh->step, s->name, s->width, s->loaded ? NO_NODE : initial,
                       (role){ROLE_DESIGN, .index = i});
  }
  array_each (s, d->setup)
    if (statement_sets_state(s))
      n->states[s->target].initial = NO_NODE;
  for (uint32_t i = 0; i < array_count(d->memories); i++)
    step_add_memory(sh->step, &d->memories[i],
                    (role){ROLE_DESIGN, .index = i, .varies = d->memories[i].varies});
  observe_final(sh, d);
  observe_exposed(sh);
  array_each (index, sh->binding->incidental_states)
    sh->step->state_roles[*index].incidental = true;
}

static uint32_t add_buffer(lane_shell *sh, const char *name, role_kind kind) {
  memory buffer = {.name = name, .width = 32, .depth = UINT64_C(1) << 32};
  return step_add_memory(sh->step, &buffer, (role){kind, .observed = kind != ROLE_STIMULUS});
}

node_id shell_add_reported(lane_shell *sh, const char *name, uint32_t width, uint32_t row,
                           uint64_t initial) {
  return step_add_state(sh->step, name, width, netlist_add_const(sh->logic, width, initial),
                        (role){ROLE_REPORT, row, .observed = true});
}

node_id shell_add_state(lane_shell *sh, const char *name, uint32_t width, uint64_t initial) {
  return step_add_state(sh->step, name, width, netlist_add_const(sh->logic, width, initial),
                        (role){.kind = ROLE_OWN});
}

static void add_asking(lane_shell *sh, const netlist *design) {
  role *r = &sh->step->memory_roles[call_reply_memory(design)];
  r->observed = r->exposed = r->replies = true;
  sh->design.asks = sh->asks =
      step_add_state(sh->step, "waits for a reply", 1, netlist_add_const(sh->logic, 1, 0),
                     (role){ROLE_ASKS, .observed = true});
  if (!sites_any(design))
    return;
  sh->read = step_add_state(sh->step, "rows since a read", 32, netlist_add_const(sh->logic, 32, 0),
                            (role){ROLE_READ, .observed = true});
  sh->design.read = netlist_add_const(sh->logic, 32, 0);
  memory cursors = {.name = "cursors", .width = 32, .depth = CURSORS_ARE_FRESH};
  sh->design.cursors =
      step_add_memory(sh->step, &cursors, (role){ROLE_CURSORS, .observed = true, .exposed = true});
}

void shell_start(lane_shell *sh, const netlist *design, const binding *b, step *s) {
  *sh = (lane_shell){.step = s, .logic = s->logic, .binding = b};
  symbolic *y = &sh->design;
  symbolic_start(y, design, s->logic);
  add_design(sh, design);
  sh->stimulus = add_buffer(sh, "stimulus", ROLE_STIMULUS);
  sh->trace = add_buffer(sh, "trace", ROLE_TRACE);
  y->records = add_buffer(sh, "records", ROLE_RECORDS);
  s->memory_roles[y->records].probed = b->probe_count && !b->probed_cycles;

  y->seed = step_add_state(s, "the lane's seed", 64, NO_NODE, (role){.kind = ROLE_SEED});
  sh->limit = step_add_state(s, "the lane's limit", 64, NO_NODE, (role){.kind = ROLE_LIMIT});
  if (b->probed_cycles)
    sh->probed = step_add_state(s, "the probed cycles", 64, NO_NODE, (role){.kind = ROLE_PROBED});
  sh->last_tick = step_add_state(s, "the last tick", 64, netlist_add_const(s->logic, 64, 0),
                                 (role){ROLE_TIME, .observed = array_count(design->final) > 0});
  sh->window = step_add_state(s, "the window's last cycle", 32, NO_NODE,
                              (role){ROLE_WINDOW, .observed = true});
  sh->live = shell_add_reported(sh, "live", 1, REPORT_ENDED, 1);
  sh->done = shell_add_reported(sh, "cycles of this window", 32, REPORT_DONE, 0);
  y->recorded = sh->recorded = shell_add_reported(sh, "rows of records", 32, REPORT_RECORDS, 0);
  sh->cycles = shell_add_reported(sh, "cycles", 64, REPORT_CYCLES, 0);
  for (uint32_t i = 0; i < 2; i++)
    sh->signature[i] = shell_add_reported(sh, "signature", 32, REPORT_SIGNATURE + i, 0);
  sh->outputs = arena_new(&s->logic->arena, node_id, array_count(design->outputs));
  for (uint32_t i = 0, row = REPORT_OUTPUTS; i < array_count(design->outputs); i++) {
    uint32_t width = netlist_width(design, design->outputs[i].value);
    sh->outputs[i] = shell_add_reported(sh, design->outputs[i].name, width, row, 0);
    row += limb_count(width);
  }
  if (b->stop)
    sh->stop =
        shell_add_reported(sh, "stop", netlist_width(design, b->stop), window_stop_row(design), 0);
  if (b->marks)
    y->printed = sh->printed = shell_add_state(sh, "printed", 1, 0);
  if (call_any_waits(design))
    add_asking(sh, design);
  coverage_start(sh, window_cover_row(design, b));
  sh->watched = arena_new(&s->logic->arena, node_id, array_count(b->watched));
  for (uint32_t i = 0, row = window_watched_row(design, b); i < array_count(b->watched); i++) {
    uint32_t width = netlist_width(design, b->watched[i]);
    sh->watched[i] = shell_add_reported(sh, "a watched signal", width, row, 0);
    arrlast(s->state_roles).incidental = b->incidental_states != NULL;
    row += limb_count(width);
  }
}

void shell_start_variant(lane_shell *sh, uint32_t variant) {
  symbolic_restart(&sh->design, variant);
  sh->design.recorded = sh->recorded;
  sh->design.printed = sh->printed;
  sh->design.asks = sh->asks;
  sh->design.read = sh->read ? netlist_add_const(sh->logic, 32, 0) : NO_NODE;
  sh->marked = NO_NODE;
  coverage_restart(sh);
}

void shell_set_next(lane_shell *sh, node_id state_node, node_id value) {
  step_set_next(sh->step, sh->design.variant, state_node, value);
}

/* The first row of the present cycle, in a buffer that has `rows` for each. */
static node_id cycle_row(lane_shell *sh, uint32_t rows) {
  return netlist_add_binary(sh->logic, OP_MUL, shell_next(sh, sh->done),
                            netlist_add_const(sh->logic, 32, rows));
}

node_id shell_stimulus(lane_shell *sh, uint32_t row) {
  node_id base = cycle_row(sh, window_stimulus_rows(sh->design.design, sh->binding));
  return netlist_add_read(sh->logic, sh->stimulus, symbolic_plus(sh->logic, base, row));
}

static node_id stream_limb(lane_shell *sh, uint32_t input, uint32_t limb) {
  const netlist *d = sh->design.design;
  uint32_t row = limb;
  for (uint32_t i = 0; i < input; i++)
    row += sh->binding->drives[i].kind == DRIVE_STREAM ? limb_count(d->inputs[i].width) : 0;
  return shell_stimulus(sh, row);
}

static node_id drive_plainly(lane_shell *sh, uint32_t input) {
  netlist *n = sh->logic;
  const input_port *port = &sh->design.design->inputs[input];
  const drive *d = &sh->binding->drives[input];
  node_id cycles = shell_next(sh, sh->cycles);
  assert(d->kind != DRIVE_CLOCK);
  if (d->kind == DRIVE_CONSTANT)
    return netlist_add_limbs(n, port->width, d->value);
  if (d->kind == DRIVE_SEED)
    return netlist_add_resize(n, sh->design.seed, port->width, false);
  if (d->kind == DRIVE_RESET) {
    node_id held = netlist_add_below(n, cycles, d->cycles);
    return d->level ? held : netlist_add_not(n, held);
  }
  node_id value = NO_NODE;
  for (uint32_t i = 0; i < limb_count(port->width); i++) {
    node_id limb = d->kind == DRIVE_STREAM
                       ? stream_limb(sh, input, i)
                       : netlist_add_draw(n, sh->design.seed, mix_site(port->name, i), cycles);
    value = value ? netlist_add_concat(n, limb, value) : limb;
  }
  return netlist_add_slice(n, value, 0, port->width);
}

node_id shell_drive(lane_shell *sh, uint32_t input) {
  const drive *d = &sh->binding->drives[input];
  node_id plain = drive_plainly(sh, input);
  if (!d->overridden)
    return plain;
  node_id overridden = symbolic_value(&sh->design, d->overridden);
  return netlist_add_mux(sh->logic, overridden, symbolic_value(&sh->design, d->override), plain);
}

void shell_drive_all(lane_shell *sh, const node_id *levels) {
  symbolic *y = &sh->design;
  for (uint32_t i = 0; i < array_count(y->design->inputs); i++) {
    const drive *d = &sh->binding->drives[i];
    y->inputs[i] = d->kind == DRIVE_CLOCK ? levels[d->clock] : shell_drive(sh, i);
  }
  symbolic_forget(y);
}

node_id shell_next(const lane_shell *sh, node_id state_node) {
  return step_next(sh->step, sh->design.variant, sh->logic->nodes[state_node].index);
}

static void set_if(lane_shell *sh, node_id enable, node_id state_node, node_id value) {
  shell_set_next(sh, state_node,
                 netlist_add_mux(sh->logic, enable, value, shell_next(sh, state_node)));
}

void shell_keep_outputs(lane_shell *sh, node_id enable) {
  const netlist *d = sh->design.design;
  for (uint32_t i = 0; i < array_count(d->outputs); i++)
    set_if(sh, enable, sh->outputs[i], symbolic_value(&sh->design, d->outputs[i].value));
  if (sh->stop)
    set_if(sh, enable, sh->stop, symbolic_value(&sh->design, sh->binding->stop));
  for (uint32_t i = 0; i < array_count(sh->binding->watched); i++)
    set_if(sh, enable, sh->watched[i], symbolic_value(&sh->design, sh->binding->watched[i]));
  set_if(sh, enable, sh->last_tick, sh->design.time);
}

void shell_probe(lane_shell *sh, node_id enable) {
  uint32_t count = sh->binding->probe_count;
  if (count == 0)
    return;
  if (sh->probed) {
    netlist *n = sh->logic;
    node_id left = netlist_add_binary(n, OP_SUB, sh->limit, shell_next(sh, sh->cycles));
    node_id is_early = netlist_add_binary(n, OP_LTU, sh->probed, left);
    enable = netlist_add_and(n, netlist_add_not(n, is_early), enable);
  }
  node_id *values = arena_new(&sh->design.arena, node_id, count + 1);
  values[0] = sh->design.time;
  for (uint32_t i = 0; i < count; i++)
    values[i + 1] = symbolic_value(&sh->design, sh->binding->probes[i]);
  symbolic_record(&sh->design, enable, RECORD_PROBES, values, count + 1);
}

void shell_sample(lane_shell *sh, node_id enable) {
  coverage_sample(sh, enable);
  shell_probe(sh, enable);
}

static void record_mark(lane_shell *sh, node_id ends, node_id last, const node_id signature[2]) {
  netlist *n = sh->logic;
  symbolic *y = &sh->design;
  node_id *values = NULL;
  arrput(values, y->time);
  arrput(values, symbolic_plus(n, sh->cycles, 1));
  arrput(values, signature[0]);
  arrput(values, signature[1]);
  array_each (port, y->design->outputs)
    arrput(values, symbolic_value(y, port->value));
  node_id goes_on = netlist_add_not(n, netlist_add_or(n, last, y->ending));
  sh->marked = netlist_add_and(n, netlist_add_and(n, ends, y->printed), goes_on);
  symbolic_record(y, sh->marked, RECORD_MARK, values, array_count(values));
  y->printed = netlist_add_and(n, y->printed, netlist_add_not(n, ends));
  arrfree(values);
}

node_id shell_end_cycle(lane_shell *sh, node_id enable) {
  netlist *n = sh->logic;
  const netlist *d = sh->design.design;
  node_id signature[2] = {sh->signature[0], sh->signature[1]};
  node_id base = cycle_row(sh, window_output_rows(d));
  uint32_t row = 0;
  array_each (port, d->outputs) {
    node_id value = symbolic_value(&sh->design, port->value);
    uint32_t limbs = limb_count(netlist_width(n, value));
    node_id padded = netlist_add_resize(n, value, 32 * limbs, false);
    for (uint32_t i = 0; i < limbs; i++)
      netlist_add_signature(n, signature, netlist_add_slice(n, padded, 32 * i, 32));
    if (sh->binding->trace)
      row = symbolic_write_limbs(&sh->design, sh->trace, enable, base, row, value);
  }
  for (int i = 0; i < 2; i++)
    set_if(sh, enable, sh->signature[i], signature[i]);
  if (!sh->binding->recorded)
    set_if(sh, enable, sh->done, symbolic_plus(n, sh->done, 1));
  set_if(sh, enable, sh->cycles, symbolic_plus(n, sh->cycles, 1));
  node_id last = netlist_add_eq(n, symbolic_plus(n, sh->cycles, 1), sh->limit);
  if (sh->stop)
    last =
        netlist_add_or(n, last, netlist_add_any(n, symbolic_value(&sh->design, sh->binding->stop)));
  if (sh->printed)
    record_mark(sh, enable, last, signature);
  symbolic_make(&sh->design, sh->binding->tallies, NULL, enable);
  return netlist_add_and(n, enable, last);
}

void shell_flush(lane_shell *sh) {
  symbolic *y = &sh->design;
  netlist *n = sh->logic;
  for (uint32_t i = 0; i < array_count(y->design->states); i++)
    n->updates[i * sh->step->variant_count + y->variant].value = y->next[i];
  shell_set_next(sh, sh->recorded, y->recorded);
  if (sh->printed)
    shell_set_next(sh, sh->printed, y->printed);
  if (sh->asks)
    shell_set_next(sh, sh->asks, y->asks);
  if (sh->read)
    shell_set_next(sh, sh->read, y->read);
  coverage_flush(sh);
  if (y->record_rows > sh->step->record_rows)
    sh->step->record_rows = y->record_rows;
}

void shell_stop(lane_shell *sh, node_id stops) {
  shell_set_next(sh, sh->live, netlist_add_not(sh->logic, stops));
}

void shell_mark_rare(lane_shell *sh, node_id condition) {
  netlist *n = sh->logic;
  sh->rare = sh->rare
                 ?: step_add_state(sh->step, "takes a rare branch", 1, netlist_add_const(n, 1, 0),
                                   (role){ROLE_OWN, .observed = true, .rare = true});
  shell_set_next(sh, sh->rare, condition);
}

/* A lane that asks stops as one that has ended does, so no kernel's loop needs another test. */
static void stop_if_asking(lane_shell *sh) {
  netlist *n = sh->logic;
  for (sh->design.variant = 0; sh->design.variant < sh->step->variant_count; sh->design.variant++) {
    node_id live = shell_next(sh, sh->live), asks = shell_next(sh, sh->asks);
    if (asks == sh->asks)
      continue;
    shell_set_next(sh, sh->asks, netlist_add_and(n, asks, live));
    shell_set_next(sh, sh->live, netlist_add_and(n, live, netlist_add_not(n, asks)));
  }
}

step *shell_finish(lane_shell *sh) {
  if (sh->asks)
    stop_if_asking(sh);
  symbolic_end(&sh->design);
  netlist_compact(sh->logic);
  return sh->step;
}
