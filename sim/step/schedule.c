/* Chooses how much of a lane's time one step covers, and builds that step. See binding.h. */
#include "sim/netlist/build.h"
#include "sim/step/coverage.h"
#include "sim/step/harness.h"
#include "sim/step/recorded.h"
#include "sim/step/shortcut.h"

static node_id bit(netlist *n, bool value) {
  return netlist_add_const(n, 1, value);
}

static node_id plus(netlist *n, node_id a, uint64_t b) {
  return netlist_add_binary(n, OP_ADD, a, netlist_add_const(n, netlist_width(n, a), b));
}

static step *abandon(harness *h) {
  symbolic_end(&h->design);
  step_destroy(h->step);
  return NULL;
}

static bool settle_with_clock(harness *h, bool level, node_id time) {
  h->design.time = time;
  harness_drive_all(h, (node_id[]){bit(h->logic, level)});
  if (!symbolic_settle(&h->design))
    return false;
  harness_end_point(h, h->design.acting);
  return true;
}

/* One clock and no delays: the point at which it is low, then the one at which it rises. */
static step *schedule_cycle(const netlist *design, const binding *b) {
  harness h;
  harness_start(&h, design, b, 1);
  netlist *n = h.logic;
  symbolic *y = &h.design;
  waveform clock = b->clocks[0];
  node_id period = netlist_add_const(n, 64, clock.high + clock.low);
  node_id rise = plus(n, netlist_add_binary(n, OP_MUL, h.cycles, period), clock.first);
  node_id fall = netlist_add_mux(n, netlist_add_any(n, h.cycles), plus(n, rise, -clock.low),
                                 netlist_add_const(n, 64, 0));
  if (!settle_with_clock(&h, false, fall))
    return abandon(&h);
  const node_id *when_low =
      arena_copy(&y->arena, y->states, array_count(design->states) * sizeof *y->states);
  coverage_defer(&h);
  y->acting = netlist_add_not(n, y->ending);
  if (!settle_with_clock(&h, true, rise))
    return abandon(&h);
  node_id last = harness_end_cycle(&h, y->acting);
  /* Only the host can see the state of a lane that ended while the clock was low. */
  for (uint32_t i = 0; i < array_count(design->states); i++)
    if (h.step->state_roles[i].observed)
      y->next[i] = netlist_add_mux(n, y->acting, y->next[i], when_low[i]);
  harness_end_path(&h, netlist_add_or(n, y->ending, last));
  return harness_finish(&h);
}

static timeline start_point(harness *h) {
  netlist *n = h->logic;
  symbolic *y = &h->design;
  const binding *b = h->binding;
  timeline t = {.levels = arena_new(&n->arena, node_id, b->clock_count),
                .edges = arena_new(&n->arena, node_id, b->clock_count),
                .were = arena_new(&n->arena, node_id, b->clock_count),
                .held = arena_new(&n->arena, node_id, array_count(y->design->inputs))};
  y->time = t.time = harness_add_state(h, "time", 64, 0);
  t.fresh = step_add_state(h->step, "takes new inputs", 1, bit(n, true),
                           (role){ROLE_FRESH, .observed = true});
  t.before = harness_add_state(h, "the main clock before", 1, binding_starts_high(b));
  if (b->recorded)
    t.recorded = recorded_start(h);
  for (uint32_t i = 0; i < b->clock_count; i++) {
    t.levels[i] = harness_add_state(h, "a clock's level", 1, b->clocks[i].level);
    t.edges[i] = harness_add_state(h, "a clock's next edge", 64, b->clocks[i].first);
    if (i > 0)
      t.were[i] = harness_add_state(h, "a clock's last level", 1, b->clocks[i].level);
  }
  for (uint32_t i = 0; i < array_count(y->design->inputs); i++) {
    drive_kind kind = b->drives[i].kind;
    y->inputs[i] = kind == DRIVE_CLOCK ? t.levels[b->drives[i].clock] : harness_drive(h, i);
    if (!drive_is_held(&b->drives[i]))
      continue;
    const input_port *port = &y->design->inputs[i];
    node_id held = t.held[i] = harness_add_state(h, port->name, port->width, 0);
    node_id takes = b->recorded && kind == DRIVE_STREAM ? t.recorded.takes : t.fresh;
    y->inputs[i] = netlist_add_mux(n, takes, y->inputs[i], held);
    harness_set_next(h, held, y->inputs[i]);
  }
  return t;
}

/* Moves to the next point, if `quiet`. Returns its tick, which is all ones if there is none. */
static node_id advance_time(harness *h, const timeline *t, node_id quiet) {
  netlist *n = h->logic;
  const binding *b = h->binding;
  node_id wake = h->design.design->wake;
  node_id next = wake ? symbolic_value(&h->design, wake) : netlist_add_ones(n, 64);
  for (uint32_t i = 0; i < b->clock_count; i++)
    next = i == 0 && !wake ? t->edges[0]
                           : netlist_add_mux(n, netlist_add_binary(n, OP_LTU, t->edges[i], next),
                                             t->edges[i], next);
  if (b->recorded)
    next = recorded_advance(h, &t->recorded, quiet, next);
  harness_set_next(h, t->time, netlist_add_mux(n, quiet, next, t->time));
  for (uint32_t i = 0; i < b->clock_count; i++) {
    node_id flips = netlist_add_and(n, quiet, netlist_add_eq(n, t->edges[i], next));
    node_id level = t->levels[i];
    node_id edge = t->edges[i];
    timeline_flip(n, b->clocks[i], flips, &level, &edge);
    harness_set_next(h, t->edges[i], edge);
    harness_set_next(h, t->levels[i], level);
    if (i > 0)
      harness_set_next(h, t->were[i], netlist_add_mux(n, quiet, t->levels[i], t->were[i]));
    if (i == 0 && b->cycle == CYCLE_CLOCK)
      harness_set_next(h, t->fresh, netlist_add_and(n, flips, t->levels[0]));
  }
  return next;
}

/* Whether the point, if it is `quiet` now, ends a cycle. */
static node_id ends_cycle(harness *h, const timeline *t, node_id quiet) {
  netlist *n = h->logic;
  const binding *b = h->binding;
  if (b->cycle == CYCLE_POINT) {
    harness_set_next(h, t->fresh, quiet);
    return quiet;
  }
  bool driven = b->cycle == CYCLE_CLOCK;
  node_id level = driven ? t->levels[0] : symbolic_value(&h->design, b->counted);
  node_id before = t->before;
  harness_set_next(h, before, netlist_add_mux(n, quiet, level, before));
  node_id moved = netlist_add_and(n, quiet, netlist_add_binary(n, OP_XOR, level, before));
  if (!driven)
    harness_set_next(h, t->fresh, netlist_add_and(n, moved, before));
  return netlist_add_and(n, moved, level);
}

static void end_point(harness *h, const timeline *t, node_id quiet, node_id unsettled) {
  netlist *n = h->logic;
  harness_end_point(h, quiet);
  if (h->binding->recorded) /* no mark follows the last point */
    h->design.ending =
        netlist_add_or(n, h->design.ending, recorded_end_point(h, &t->recorded, quiet));
  node_id last = harness_end_cycle(h, ends_cycle(h, t, quiet));
  node_id stops = netlist_add_or(n, netlist_add_and(n, quiet, h->design.ending), last);
  node_id next = advance_time(h, t, quiet);
  if (h->binding->clock_count == 0 && !h->binding->recorded) {
    node_id idle = netlist_add_and(n, quiet, netlist_add_eq(n, next, netlist_add_ones(n, 64)));
    symbolic_record(&h->design, netlist_add_and(n, idle, netlist_add_not(n, stops)), RECORD_IDLE,
                    NULL, 0);
    stops = netlist_add_or(n, stops, idle);
  }
  harness_end_path(h, netlist_add_or(n, stops, unsettled));
}

static step *finish_points(harness *h, const timeline *t) {
  if (h->step->paths > 1)
    shortcut_add(h, t);
  return harness_finish(h);
}

static step *schedule_point(const netlist *design, const binding *b) {
  harness h;
  harness_start(&h, design, b, shortcut_suits(b) ? 2 : 1);
  timeline t = start_point(&h);
  if (!symbolic_settle(&h.design))
    return abandon(&h);
  end_point(&h, &t, bit(h.logic, true), bit(h.logic, false));
  return finish_points(&h, &t);
}

static void record_unsettled(harness *h, node_id enable, const node_id *changing) {
  netlist *n = h->logic;
  uint32_t states = array_count(h->design.design->states);
  node_id *limbs = arena_new(&h->design.arena, node_id, limb_count(states));
  for (uint32_t i = 0; i < states; i++)
    limbs[i / 32] = i % 32 ? netlist_add_concat(n, changing[i], limbs[i / 32]) : changing[i];
  symbolic_record(&h->design, enable, RECORD_UNSETTLED, limbs, limb_count(states));
}

static step *schedule_region(const netlist *design, const binding *b) {
  harness h;
  harness_start(&h, design, b, shortcut_suits(b) ? 2 : 1);
  netlist *n = h.logic;
  symbolic *y = &h.design;
  timeline t = start_point(&h);
  node_id ending = y->ending = harness_add_state(&h, "ending", 1, 0);
  node_id failed = y->failed = harness_add_state(&h, "failed", 1, 0);
  node_id applied = harness_add_state(&h, "regions applied", 32, 0);
  node_id spent = netlist_add_eq(n, applied, netlist_add_const(n, 32, design->settle_limit));

  node_id *changing = arena_new(&y->arena, node_id, array_count(design->states));
  node_id due = symbolic_apply_first(y, spent, changing);
  node_id quiet = netlist_add_not(n, due);
  node_id unsettled = netlist_add_and(n, due, spent);
  harness_set_next(&h, ending, y->ending);
  harness_set_next(&h, failed, y->failed);
  harness_set_next(&h, applied,
                   netlist_add_mux(n, due, plus(n, applied, 1), netlist_add_const(n, 32, 0)));
  record_unsettled(&h, netlist_add_and(n, unsettled, netlist_add_not(n, failed)), changing);
  harness_keep_outputs(&h, unsettled);
  end_point(&h, &t, quiet, unsettled);
  return finish_points(&h, &t);
}

static step *described(step *s, step_kind kind, const char *why) {
  s->kind = kind;
  s->why = why;
  return s;
}

step *step_schedule(const netlist *design, const binding *b) {
  bool one_clock = b->cycle == CYCLE_CLOCK && b->clock_count == 1 && !b->recorded &&
                   !b->clocks[0].level && !design->wake;
  step *s = one_clock ? schedule_cycle(design, b) : schedule_point(design, b);
  if (!s)
    return described(schedule_region(design, b), STEP_REGION,
                     "a loop, or a process that waits, may need any number of rounds to settle");
  return one_clock ? described(s, STEP_CYCLE, "it has one clock, and settles in bounded rounds")
                   : described(s, STEP_POINT, "its points of time are not those of one clock");
}
