#include "tests/netlist/random_netlist.h"

#include "sim/netlist/cover.h"
#include "tests/netlist/random_logic.h"

enum { MOST_INPUTS = 16, MOST_CLOCKS = 3, MOST_PROBES = 4 };

/* A condition that holds for one application of its region. */
typedef struct {
  region region;
  node_id fires;
} trigger;

typedef struct {
  netlist *n;
  dice *d;
  random_logic logic;
  binding binding;
  drive *drives;
  node_id *clocks; /* signals of one bit that keep on changing */
  node_id *registers;
  trigger *triggers;
  bool plain;    /* one clock, and nothing that needs more than one round: the fast path */
  uint32_t size; /* scales the logic and the registers */
} maker;

static const char *fresh_name(maker *m, const char *stem, size_t number) {
  return arena_printf(&m->n->arena, "%s%zu", stem, number);
}

static node_id new_input(maker *m, uint32_t width, drive how) {
  m->drives[array_count(m->n->inputs)] = how;
  return add_input(m->n, fresh_name(m, "in", arrlenu(m->n->inputs)), width);
}

static node_id new_state(maker *m, const char *stem, uint32_t width) {
  node_id leaf = add_state(m->n, fresh_name(m, stem, arrlenu(m->n->states)), width);
  if (dice_one_in(m->d, 2))
    arrlast(m->n->states).initial = logic_constant(&m->logic, width);
  return leaf;
}

static node_id pick(maker *m, uint32_t width) {
  return logic_pick(&m->logic, width);
}

static node_id one(maker *m) {
  return netlist_add_ones(m->n, 1);
}

static node_id maybe(maker *m) {
  return dice_one_in(m->d, 2) ? one(m) : pick(m, 1);
}

/* Set in about one cycle of 2^bits. Input 0 is random. */
static node_id seldom(maker *m, uint32_t bits) {
  node_id noise = netlist_add_leaf(m->n, OP_INPUT, 0);
  node_id part = netlist_add_slice(m->n, noise, dice_below(m->d, 16), bits);
  return netlist_add_eq(m->n, part, netlist_add_const(m->n, bits, dice_word(m->d)));
}

static node_id any_clock(maker *m) {
  return arrlenu(m->clocks) ? m->clocks[dice_below(m->d, array_count(m->clocks))] : pick(m, 1);
}

static trigger any_trigger(maker *m) {
  return m->triggers[dice_below(m->d, array_count(m->triggers))];
}

static node_id new_edge(maker *m, node_id signal) {
  region r = dice_one_in(m->d, 8) ? REGION_ACTIVE : REGION_NBA;
  node_id fires = add_edge(m->n, r, dice_one_in(m->d, 4) ? netlist_add_not(m->n, signal) : signal);
  arrput(m->triggers, ((trigger){r, fires}));
  return fires;
}

static void make_inputs(maker *m) {
  static const drive_kind kinds[] = {DRIVE_RANDOM,   DRIVE_STREAM, DRIVE_STREAM,
                                     DRIVE_CONSTANT, DRIVE_SEED,   DRIVE_RESET};
  arrput(m->logic.pool, new_input(m, 24, (drive){.kind = DRIVE_RANDOM}));
  for (uint32_t count = dice_between(m->d, 1, 5); count > 0; count--) {
    drive how = {.kind = dice_pick(m->d, kinds)};
    uint32_t width = how.kind == DRIVE_RESET ? 1 : logic_width(&m->logic);
    uint32_t *value = arena_new(&m->n->arena, uint32_t, limb_count(width));
    dice_value(m->d, value, width);
    how.value = value;
    how.level = dice_one_in(m->d, 2);
    how.cycles = dice_below(m->d, 6);
    arrput(m->logic.pool, new_input(m, width, how));
  }
  if (dice_one_in(m->d, 4))
    arrput(m->logic.pool, netlist_add_leaf(m->n, OP_TIME, 0));
  if (dice_one_in(m->d, 4))
    arrput(m->logic.pool, netlist_add_leaf(m->n, OP_SEED, 0));
}

/* A clock whose edges are among those of the main one, or one that is much slower. */
static waveform related_clock(maker *m, waveform main) {
  uint64_t period = main.high + main.low;
  bool slow = dice_one_in(m->d, 4);
  uint64_t lasts = period * (slow ? 8 : dice_below(m->d, 3));
  waveform w = {dice_one_in(m->d, 2), main.first + slow, lasts + main.high, lasts + main.low};
  if (dice_one_in(m->d, 2)) {
    w.first += dice_one_in(m->d, 2) ? main.high : period;
    w.high = w.low = lasts + period;
  }
  return w;
}

static void make_clocks(maker *m, uint32_t count) {
  waveform *waves = arena_new(&m->n->arena, waveform, MOST_CLOCKS);
  uint64_t scale = dice_one_in(m->d, 8) ? UINT64_C(1) << 30 : 1;
  for (uint32_t i = 0; i < count; i++) {
    waves[i].level = !m->plain && dice_one_in(m->d, 4);
    waves[i].first = dice_between(m->d, 1, 6) * scale;
    waves[i].high = dice_between(m->d, 2, 5) * scale;
    waves[i].low = dice_one_in(m->d, 2) ? waves[i].high : dice_between(m->d, 2, 5) * scale;
    if (i > 0 && dice_one_in(m->d, 2))
      waves[i] = related_clock(m, waves[0]);
    arrput(m->clocks, new_input(m, 1, (drive){.kind = DRIVE_CLOCK, .clock = i}));
    new_edge(m, arrlast(m->clocks));
  }
  m->binding.clocks = waves;
  m->binding.clock_count = count;
}

/* A process that flips a signal after delays of its own, and may stop for good. */
static void make_process(maker *m) {
  netlist *n = m->n;
  uint32_t scale = m->binding.clock_count && m->binding.clocks[0].high >> 30 ? 30 : 0;
  node_id wake = add_state(n, "wake", 64);
  arrlast(n->states).initial = netlist_add_const(n, 64, dice_below(m->d, 3));
  node_id flips = add_state(n, "flips", 1);
  node_id now = netlist_add_leaf(n, OP_TIME, 0);
  node_id fires = netlist_add_eq(n, now, wake);
  node_id delay = netlist_add_binary(n, OP_ADD, netlist_add_resize(n, pick(m, 2), 64, false),
                                     netlist_add_const(n, 64, 1));
  delay = netlist_add_binary(n, OP_SHL, delay, netlist_add_const(n, 6, scale));
  node_id next = netlist_add_binary(n, OP_ADD, now, delay);
  bool may_stop = !m->binding.clock_count || m->binding.cycle != CYCLE_SIGNAL;
  if (may_stop && dice_one_in(m->d, 2))
    next = netlist_add_mux(n, seldom(m, 5), netlist_add_ones(n, 64), next);
  add_update(n, REGION_ACTIVE, wake, fires, next);
  add_update(n, REGION_ACTIVE, flips, fires, netlist_add_not(n, flips));
  n->wake = wake;
  arrput(m->triggers, ((trigger){REGION_ACTIVE, fires}));
  arrput(m->clocks, flips);
  new_edge(m, flips);
}

static void make_divided_clock(maker *m) {
  node_id divided = new_state(m, "divided", 1);
  node_id fires = add_edge(m->n, REGION_NBA, any_clock(m));
  add_update(m->n, REGION_NBA, divided, fires, netlist_add_not(m->n, divided));
  arrput(m->clocks, divided);
  new_edge(m, divided);
}

static void make_time(maker *m) {
  static const cycle_kind kinds[] = {CYCLE_CLOCK, CYCLE_CLOCK, CYCLE_CLOCK, CYCLE_SIGNAL,
                                     CYCLE_POINT};
  binding *b = &m->binding;
  if (m->plain) {
    make_clocks(m, 1);
    return;
  }
  b->cycle = dice_pick(m->d, kinds);
  make_clocks(m,
              dice_one_in(m->d, 2) ? 1 : dice_between(m->d, b->cycle == CYCLE_CLOCK, MOST_CLOCKS));
  if (b->clock_count == 0 || dice_one_in(m->d, 4))
    make_process(m);
  while (dice_one_in(m->d, 4))
    make_divided_clock(m);
  b->counted = b->cycle == CYCLE_SIGNAL ? any_clock(m) : NO_NODE;
  if (dice_one_in(m->d, 3))
    arrput(m->logic.pool, any_clock(m));
}

static void make_latch(maker *m) {
  node_id open = dice_one_in(m->d, 2) ? any_clock(m) : pick(m, 1);
  node_id latch = new_state(m, "latch", logic_width(&m->logic));
  add_update(m->n, REGION_SETTLE, latch, open, pick(m, netlist_width(m->n, latch)));
  arrput(m->logic.pool, latch);
}

static void make_gated_clock(maker *m) {
  node_id clock = any_clock(m);
  node_id gate = new_state(m, "gate", 1);
  add_update(m->n, REGION_SETTLE, gate, netlist_add_not(m->n, clock), pick(m, 1));
  node_id gated = netlist_add_and(m->n, clock, gate);
  new_edge(m, gated);
  if (dice_one_in(m->d, 2))
    arrput(m->clocks, gated);
  if (dice_one_in(m->d, 4))
    arrput(m->logic.pool, gate);
}

/* A carry that ripples through its own result, and now and then an inverter that never rests. */
static void make_loop(maker *m) {
  netlist *n = m->n;
  uint32_t width = dice_between(m->d, 2, 8);
  node_id loop = new_state(m, "loop", width);
  node_id shifted = netlist_add_concat(n, netlist_add_slice(n, loop, 0, width - 1), pick(m, 1));
  node_id next = netlist_add_binary(n, OP_XOR, shifted, pick(m, width));
  if (dice_one_in(m->d, 3))
    next = netlist_add_mux(n, seldom(m, 6), netlist_add_not(n, loop), next);
  add_update(n, REGION_SETTLE, loop, one(m), next);
  arrput(m->logic.pool, loop);
}

/* Mostly inside the memory, and sometimes far beyond it. */
static node_id pick_address(maker *m, uint32_t index) {
  uint32_t bits = 64 - (uint32_t)__builtin_clzll(m->n->memories[index].depth);
  return pick(m, dice_one_in(m->d, 6) ? logic_width(&m->logic) : dice_between(m->d, 1, bits));
}

static uint32_t any_memory(maker *m) {
  return dice_below(m->d, array_count(m->n->memories));
}

static node_id pick_mask(maker *m, uint32_t width) {
  if (dice_one_in(m->d, 2))
    return netlist_add_ones(m->n, width);
  return dice_one_in(m->d, 3) ? logic_constant(&m->logic, width) : pick(m, width);
}

/* Logic that only one arm of a multiplexer needs, so that a kernel may skip it. */
static void make_branch(maker *m) {
  node_id select = dice_one_in(m->d, 2) ? seldom(m, dice_between(m->d, 1, 6)) : pick(m, 1);
  uint32_t width = logic_width(&m->logic);
  uint32_t shared = array_count(m->logic.pool);
  node_id other = pick(m, width);
  logic_grow(&m->logic, 4);
  node_id sum = pick(m, width);
  for (uint32_t count = dice_between(m->d, 2, 12); count > 0; count--) {
    logic_grow(&m->logic, 2);
    sum = netlist_add_binary(m->n, count % 2 ? OP_ADD : OP_XOR, sum, pick(m, width));
  }
  arrsetlen(m->logic.pool, shared);
  arrput(m->logic.pool, netlist_add_mux(m->n, select, sum, other));
}

static void make_logic(maker *m) {
  bool plain = m->plain || dice_one_in(m->d, 4);
  for (uint32_t count = m->size * dice_between(m->d, 3, 10); count > 0; count--) {
    logic_grow(&m->logic, dice_between(m->d, 1, 5));
    if (dice_one_in(m->d, 12))
      make_branch(m);
    uint32_t choice = dice_below(m->d, plain ? 6 : 16);
    if (choice < 6 && m->n->memories) {
      uint32_t index = any_memory(m);
      node_id word = netlist_add_read(m->n, index, pick_address(m, index));
      arrput(m->logic.pool, word);
    } else if (choice == 6 || choice == 7) {
      make_latch(m);
    } else if (choice == 8) {
      make_gated_clock(m);
    } else if (choice == 9) {
      make_loop(m);
    } else if (choice == 10) {
      new_edge(m, pick(m, 1));
    }
  }
}

static void drive_register(maker *m, node_id leaf) {
  netlist *n = m->n;
  uint32_t width = netlist_width(n, leaf);
  trigger t = any_trigger(m);
  node_id enable = netlist_add_and(n, t.fires, maybe(m));
  node_id value = pick(m, width);
  if (dice_one_in(m->d, 2))
    value = netlist_add_binary(n, OP_ADD, value, leaf);
  if (dice_one_in(m->d, 6)) {
    node_id reset = dice_one_in(m->d, 2) ? seldom(m, 2) : pick(m, 1);
    enable = netlist_add_or(n, enable, add_edge(n, t.region, reset));
    value = netlist_add_mux(n, reset, logic_constant(&m->logic, width), value);
  }
  add_update(n, t.region, leaf, enable, value);
  trigger second = any_trigger(m);
  if (second.region != t.region && dice_one_in(m->d, 2))
    add_update(n, second.region, leaf, second.fires, pick(m, width));
}

static void make_write(maker *m) {
  trigger t = any_trigger(m);
  memory_write w = {.region = t.region, .memory = any_memory(m)};
  uint32_t width = m->n->memories[w.memory].width;
  w.enable = netlist_add_and(m->n, t.fires, maybe(m));
  w.address = pick_address(m, w.memory);
  w.data = pick(m, width);
  w.mask = pick_mask(m, width);
  arrput(m->n->writes, w);
}

/* A memory that is used wherever the first one is, as the banks of one SRAM are. */
static void make_sibling(maker *m) {
  netlist *n = m->n;
  uint32_t width = dice_between(m->d, 1, 12);
  uint32_t sibling = array_count(n->memories);
  add_memory(n, fresh_name(m, "sibling", sibling), width, n->memories[0].depth);
  for (uint32_t i = 0, count = array_count(n->writes); i < count; i++) {
    memory_write w = n->writes[i];
    if (w.memory != 0)
      continue;
    w.memory = sibling;
    w.enable = netlist_add_and(n, w.enable, maybe(m));
    w.data = pick(m, width);
    w.mask = pick_mask(m, width);
    arrput(n->writes, w);
  }
}

/* The output alone reads them, so each is read at the same address. */
static void make_banks(maker *m) {
  uint32_t first = array_count(m->n->memories);
  for (uint32_t count = dice_between(m->d, 2, 6); count > 0; count--)
    make_sibling(m);
  node_id address = pick_address(m, first);
  for (uint32_t i = first; i < array_count(m->n->memories); i++)
    add_output(m->n, fresh_name(m, "bank", i), netlist_add_read(m->n, i, address));
}

static void make_effect(maker *m) {
  static const effect_kind kinds[] = {EFFECT_PRINT, EFFECT_PRINT, EFFECT_FINISH, EFFECT_FAIL};
  effect_kind kind = dice_pick(m->d, kinds);
  trigger t = any_trigger(m);
  node_id enable = netlist_add_and(m->n, t.fires, kind == EFFECT_PRINT ? maybe(m) : seldom(m, 5));
  if (kind == EFFECT_FINISH) {
    add_effect(m->n, t.region, kind, enable, "", NO_NODE);
    return;
  }
  node_id first = pick(m, logic_width(&m->logic));
  add_effect(m->n, t.region, kind, enable, "%d %h\n", first, pick(m, 8), NO_NODE);
}

static node_id start_value(maker *m, uint32_t width, bool seeded) {
  node_id value = logic_constant(&m->logic, width);
  if (!seeded)
    return value;
  node_id seed = netlist_add_resize(m->n, netlist_add_leaf(m->n, OP_SEED, 0), width, false);
  return netlist_add_binary(m->n, OP_XOR, value, seed);
}

static void make_setup(maker *m) {
  netlist *n = m->n;
  array_each (leaf, m->registers)
    if (dice_one_in(m->d, 4))
      add_statement(&n->setup, STATEMENT_ASSIGN, n->nodes[*leaf].index,
                    start_value(m, netlist_width(n, *leaf), dice_one_in(m->d, 2)));
  array_each (each, n->memories)
    each->varies = dice_one_in(m->d, 3);
  for (uint32_t count = n->memories ? dice_below(m->d, 12) : 0; count > 0; count--) {
    statement s = {.kind = STATEMENT_WRITE, .target = any_memory(m)};
    uint32_t width = n->memories[s.target].width;
    s.args[0] = netlist_add_const(n, 8, dice_below(m->d, 8));
    s.args[1] = start_value(m, width, n->memories[s.target].varies);
    s.args[2] = netlist_add_ones(n, width);
    arrput(n->setup, s);
  }
}

static void print_finally(maker *m, node_id value) {
  uint32_t index = add_effect(m->n, REGION_PROCEDURE, EFFECT_PRINT, one(m), "%h\n", value, NO_NODE);
  add_statement(&m->n->final, STATEMENT_EFFECT, index, NO_NODE);
}

static void make_final(maker *m) {
  print_finally(m, netlist_add_leaf(m->n, OP_TIME, 0));
  array_each (leaf, m->registers)
    if (dice_one_in(m->d, 2))
      print_finally(m, *leaf);
  for (uint32_t address = 0; m->n->memories && address < 4; address++)
    print_finally(m, netlist_add_read(m->n, any_memory(m), netlist_add_const(m->n, 4, address)));
}

static node_id any_node(maker *m) {
  return m->logic.pool[dice_below(m->d, array_count(m->logic.pool))];
}

static void make_observers(maker *m) {
  for (uint32_t count = dice_between(m->d, 2, 6); count > 0; count--)
    add_output(m->n, fresh_name(m, "out", count), any_node(m));
  array_each (leaf, m->registers)
    if (dice_one_in(m->d, 2))
      add_output(m->n, m->n->states[m->n->nodes[*leaf].index].name, *leaf);
  node_id *probes = arena_new(&m->n->arena, node_id, MOST_PROBES);
  m->binding.probe_count = dice_one_in(m->d, 4) ? dice_between(m->d, 1, MOST_PROBES) : 0;
  for (uint32_t i = 0; i < m->binding.probe_count; i++)
    probes[i] = any_node(m);
  m->binding.probes = probes;
  m->binding.trace = !dice_one_in(m->d, 4);
}

/* Half of the recordings hold the clocks too, as a VCD file does. */
static void make_recording(maker *m) {
  binding *b = &m->binding;
  bool holds_clocks = dice_one_in(m->d, 2);
  b->recorded = true;
  b->checked = dice_one_in(m->d, 2);
  b->trace = false;
  for (uint32_t i = 0; i < array_count(m->n->inputs); i++)
    if (holds_clocks && m->drives[i].kind == DRIVE_CLOCK)
      m->drives[i].kind = DRIVE_STREAM;
  b->clock_count = holds_clocks ? 0 : b->clock_count;
  if (holds_clocks && b->cycle == CYCLE_CLOCK) {
    b->cycle = CYCLE_SIGNAL;
    b->counted = m->clocks[0];
  }
}

/* The host writes a settable override's states between windows. Set-up draws any other's. */
static node_id new_override_state(maker *m, bool settable, uint32_t width) {
  netlist *n = m->n;
  uint32_t index = array_count(n->states);
  node_id leaf = add_state(n, fresh_name(m, "override", index), width);
  n->states[index].loaded = settable;
  node_id bit =
      netlist_add_slice(n, netlist_add_leaf(n, OP_SEED, 0), dice_between(m->d, 21, 31), 1);
  if (settable)
    arrput(m->binding.exposed_states, index);
  else
    add_statement(&n->setup, STATEMENT_ASSIGN, index,
                  width > 1 ? start_value(m, width, true) : bit);
  return leaf;
}

static void make_override(maker *m, uint32_t index) {
  netlist *n = m->n;
  drive *how = &m->drives[index];
  how->settable = dice_one_in(m->d, 2);
  how->overridden = new_override_state(m, how->settable, 1);
  how->override = new_override_state(m, how->settable, n->inputs[index].width);
  node_id equal = netlist_add_eq(n, netlist_add_leaf(n, OP_INPUT, index), how->override);
  add_output(n, fresh_name(m, how->settable ? "settable" : "overridden", index),
             netlist_add_and(n, how->overridden, equal));
}

static void make_coverage(maker *m) {
  static const cover_kind kinds[] = {COVER_LINE, COVER_BRANCH, COVER_USER, COVER_TOGGLE};
  netlist *n = m->n;
  for (uint32_t point = 0, count = dice_between(m->d, 4, 12); point < count; point++) {
    cover_point p = {dice_pick(m->d, kinds), fresh_name(m, "point", point), "m", "s", .lines = ""};
    node_id held = m->registers[dice_below(m->d, array_count(m->registers))];
    if (p.kind ==
        COVER_TOGGLE) /* registers, and logic of them alone, are sampled in their own ways */
      p.value = dice_one_in(m->d, 2)   ? any_node(m)
                : dice_one_in(m->d, 2) ? held
                                       : netlist_add_not(n, held);
    arrput(n->cover_points, p);
    for (uint32_t hits = p.value ? 0 : dice_between(m->d, 1, 2); hits > 0; hits--) {
      trigger t = dice_one_in(m->d, 2) ? any_trigger(m) : (trigger){REGION_SETTLE, pick(m, 1)};
      node_id enable = netlist_add_and(n, t.fires, dice_one_in(m->d, 3) ? seldom(m, 4) : maybe(m));
      arrput(n->cover_hits, ((cover_hit){t.region, point, enable}));
    }
  }
  cover_plan plan = cover_plan_make(n, &m->binding);
  m->binding.cover = arena_copy(&n->arena, &plan, sizeof plan);
}

/* What a run's options add to a binding. Input 0 stays random, so that `seldom` does. */
static void make_run_features(maker *m) {
  binding *b = &m->binding;
  if (dice_one_in(m->d, 6))
    make_recording(m);
  for (uint32_t i = 1; i < array_count(m->n->inputs); i++)
    if (m->drives[i].kind != DRIVE_CLOCK && dice_one_in(m->d, 8))
      make_override(m, i);
  if (dice_one_in(m->d, 4)) {
    uint32_t width = logic_width(&m->logic);
    node_id value = pick(m, width);
    b->stop = netlist_add_mux(m->n, seldom(m, 4), value, netlist_add_const(m->n, width, 0));
  }
  b->marks = dice_one_in(m->d, 2);
  for (uint32_t count = dice_one_in(m->d, 4) ? dice_between(m->d, 1, 4) : 0; count > 0; count--)
    arrput(b->watched, pick(m, logic_width(&m->logic)));
  if (!b->exposed_states && dice_one_in(m->d, 2)) /* a steered batch has no coverage */
    make_coverage(m);
}

binding random_netlist(netlist *n, uint64_t seed) {
  static const uint64_t depths[] = {1, 2, 5, 8, 16, 100, 1024, 5000};
  dice d = {seed, 0};
  maker m = {.n = n, .d = &d, .drives = arena_new(&n->arena, drive, MOST_INPUTS)};
  m.logic = logic_start(n, &d, dice_one_in(&d, 4) ? 100 : 40);
  m.logic.cheap = true;
  m.plain = dice_one_in(&d, 3);
  m.size = dice_one_in(&d, m.plain ? 3 : 12) ? 5 : 1;
  m.binding.drives = m.drives;
  n->settle_limit = dice_one_in(&d, 8) ? dice_between(&d, 3, 80) : dice_between(&d, 90, 130);
  make_inputs(&m);
  make_time(&m);
  for (uint32_t count = m.size * dice_between(&d, 1, 6); count > 0; count--) {
    arrput(m.registers, new_state(&m, "reg", logic_width(&m.logic)));
    arrput(m.logic.pool, arrlast(m.registers));
  }
  for (uint32_t count = dice_below(&d, 3); count > 0; count--) {
    uint32_t width = logic_width(&m.logic);
    add_memory(n, fresh_name(&m, "mem", count), width, dice_pick(&d, depths));
  }
  make_logic(&m);
  array_each (leaf, m.registers)
    drive_register(&m, *leaf);
  for (uint32_t count = n->memories ? dice_below(&d, 5) : 0; count > 0; count--)
    make_write(&m);
  for (uint32_t count = dice_below(&d, 5); count > 0; count--)
    make_effect(&m);
  if (n->memories && dice_one_in(&d, 2))
    make_banks(&m);
  make_setup(&m);
  if (dice_one_in(&d, 3))
    make_final(&m);
  make_observers(&m);
  make_run_features(&m);
  arrfree(m.logic.pool);
  arrfree(m.clocks);
  arrfree(m.registers);
  arrfree(m.triggers);
  return m.binding;
}

void random_binding_free(binding *b) {
  if (b->cover)
    cover_plan_free((cover_plan *)b->cover);
  arrfree(b->watched);
  arrfree(b->exposed_states);
}
