/* Chooses how much of a lane's time one step covers, and builds that step. See binding.h. */
#include "sim/netlist/build.h"
#include "sim/step/coverage.h"
#include "sim/step/lane_shell.h"
#include "sim/step/recorded.h"
#include "sim/step/shortcut.h"

static node_id bit(netlist *n, bool value) {
  return netlist_add_const(n, 1, value);
}

static step *abandon(lane_shell *sh) {
  symbolic_end(&sh->design);
  step_destroy(sh->step);
  return NULL;
}

static bool settle_with_clock(lane_shell *sh, bool level, node_id time) {
  sh->design.time = time;
  shell_drive_all(sh, (node_id[]){bit(sh->logic, level)});
  if (!symbolic_settle(&sh->design))
    return false;
  shell_end_point(sh, sh->design.acting);
  return true;
}

/* One clock and no delays: the point at which it is low, then the one at which it rises. */
static step *schedule_cycle(const netlist *design, const binding *b) {
  lane_shell sh;
  shell_start(&sh, design, b, 1);
  netlist *n = sh.logic;
  symbolic *y = &sh.design;
  waveform clock = b->clocks[0];
  node_id period = netlist_add_const(n, 64, clock.high + clock.low);
  node_id rise = symbolic_plus(n, netlist_add_binary(n, OP_MUL, sh.cycles, period), clock.first);
  node_id fall = netlist_add_mux(n, netlist_add_any(n, sh.cycles),
                                 symbolic_plus(n, rise, -clock.low), netlist_add_const(n, 64, 0));
  if (!settle_with_clock(&sh, false, fall))
    return abandon(&sh);
  const node_id *when_low =
      arena_copy(&y->arena, y->states, array_count(design->states) * sizeof *y->states);
  coverage_defer(&sh);
  y->acting = netlist_add_not(n, y->ending);
  if (!settle_with_clock(&sh, true, rise))
    return abandon(&sh);
  node_id last = shell_end_cycle(&sh, y->acting);
  /* Only the host can see the state of a lane that ended while the clock was low. */
  for (uint32_t i = 0; i < array_count(design->states); i++)
    if (sh.step->state_roles[i].observed)
      y->next[i] = netlist_add_mux(n, y->acting, y->next[i], when_low[i]);
  shell_end_variant(&sh, netlist_add_or(n, y->ending, last));
  return shell_finish(&sh);
}

static lane_clocks start_point(lane_shell *sh) {
  netlist *n = sh->logic;
  symbolic *y = &sh->design;
  const binding *b = sh->binding;
  lane_clocks lc = {.levels = arena_new(&n->arena, node_id, b->clock_count),
                    .edges = arena_new(&n->arena, node_id, b->clock_count),
                    .were = arena_new(&n->arena, node_id, b->clock_count),
                    .held = arena_new(&n->arena, node_id, array_count(y->design->inputs))};
  y->time = lc.time = shell_add_state(sh, "time", 64, 0);
  lc.fresh = step_add_state(sh->step, "takes new inputs", 1, bit(n, true),
                            (role){ROLE_FRESH, .observed = true});
  lc.before = shell_add_state(sh, "the main clock before", 1, binding_starts_high(b));
  if (b->recorded)
    lc.recorded = recorded_start(sh);
  for (uint32_t i = 0; i < b->clock_count; i++) {
    lc.levels[i] = shell_add_state(sh, "a clock's level", 1, b->clocks[i].level);
    lc.edges[i] = shell_add_state(sh, "a clock's next edge", 64, b->clocks[i].first);
    if (i > 0)
      lc.were[i] = shell_add_state(sh, "a clock's last level", 1, b->clocks[i].level);
  }
  for (uint32_t i = 0; i < array_count(y->design->inputs); i++) {
    drive_kind kind = b->drives[i].kind;
    y->inputs[i] = kind == DRIVE_CLOCK ? lc.levels[b->drives[i].clock] : shell_drive(sh, i);
    if (!drive_is_held(&b->drives[i]))
      continue;
    const input_port *port = &y->design->inputs[i];
    node_id held = lc.held[i] = shell_add_state(sh, port->name, port->width, 0);
    node_id takes = b->recorded && kind == DRIVE_STREAM ? lc.recorded.takes : lc.fresh;
    y->inputs[i] = netlist_add_mux(n, takes, y->inputs[i], held);
    shell_set_next(sh, held, y->inputs[i]);
  }
  return lc;
}

/* Moves to the next point if `quiet`, which says that this one has settled. Returns its tick, which
 * is all ones if there is none. */
static node_id advance_time(lane_shell *sh, const lane_clocks *lc, node_id quiet) {
  netlist *n = sh->logic;
  const binding *b = sh->binding;
  node_id wake = sh->design.design->wake;
  node_id next = wake ? symbolic_value(&sh->design, wake) : netlist_add_ones(n, 64);
  for (uint32_t i = 0; i < b->clock_count; i++)
    next = i == 0 && !wake ? lc->edges[0]
                           : netlist_add_mux(n, netlist_add_binary(n, OP_LTU, lc->edges[i], next),
                                             lc->edges[i], next);
  if (b->recorded)
    next = recorded_advance(sh, &lc->recorded, quiet, next);
  shell_set_next(sh, lc->time, netlist_add_mux(n, quiet, next, lc->time));
  for (uint32_t i = 0; i < b->clock_count; i++) {
    node_id flips = netlist_add_and(n, quiet, netlist_add_eq(n, lc->edges[i], next));
    node_id level = lc->levels[i];
    node_id edge = lc->edges[i];
    lane_clocks_flip(n, b->clocks[i], flips, &level, &edge);
    shell_set_next(sh, lc->edges[i], edge);
    shell_set_next(sh, lc->levels[i], level);
    if (i > 0)
      shell_set_next(sh, lc->were[i], netlist_add_mux(n, quiet, lc->levels[i], lc->were[i]));
    if (i == 0 && b->cycle == CYCLE_CLOCK)
      shell_set_next(sh, lc->fresh, netlist_add_and(n, flips, lc->levels[0]));
  }
  return next;
}

/* Whether the point, if it is `quiet` now, ends a cycle. */
static node_id ends_cycle(lane_shell *sh, const lane_clocks *lc, node_id quiet) {
  netlist *n = sh->logic;
  const binding *b = sh->binding;
  if (b->cycle == CYCLE_POINT) {
    shell_set_next(sh, lc->fresh, quiet);
    return quiet;
  }
  bool driven = b->cycle == CYCLE_CLOCK;
  node_id level = driven ? lc->levels[0] : symbolic_value(&sh->design, b->counted);
  node_id before = lc->before;
  shell_set_next(sh, before, netlist_add_mux(n, quiet, level, before));
  node_id moved = netlist_add_and(n, quiet, netlist_add_binary(n, OP_XOR, level, before));
  if (!driven)
    shell_set_next(sh, lc->fresh, netlist_add_and(n, moved, before));
  return netlist_add_and(n, moved, level);
}

static void end_point(lane_shell *sh, const lane_clocks *lc, node_id quiet, node_id unsettled) {
  netlist *n = sh->logic;
  shell_end_point(sh, quiet);
  if (sh->binding->recorded) /* no mark follows the last point */
    sh->design.ending =
        netlist_add_or(n, sh->design.ending, recorded_end_point(sh, &lc->recorded, quiet));
  node_id last = shell_end_cycle(sh, ends_cycle(sh, lc, quiet));
  node_id stops = netlist_add_or(n, netlist_add_and(n, quiet, sh->design.ending), last);
  node_id next = advance_time(sh, lc, quiet);
  if (sh->binding->clock_count == 0 && !sh->binding->recorded) {
    node_id idle = netlist_add_and(n, quiet, netlist_add_eq(n, next, netlist_add_ones(n, 64)));
    symbolic_record(&sh->design, netlist_add_and(n, idle, netlist_add_not(n, stops)), RECORD_IDLE,
                    NULL, 0);
    stops = netlist_add_or(n, stops, idle);
  }
  shell_end_variant(sh, netlist_add_or(n, stops, unsettled));
}

static step *finish_points(lane_shell *sh, const lane_clocks *lc) {
  if (sh->step->variants > 1)
    shortcut_add(sh, lc);
  return shell_finish(sh);
}

static step *schedule_point(const netlist *design, const binding *b) {
  lane_shell sh;
  shell_start(&sh, design, b, shortcut_suits(b) ? 2 : 1);
  lane_clocks lc = start_point(&sh);
  if (!symbolic_settle(&sh.design))
    return abandon(&sh);
  end_point(&sh, &lc, bit(sh.logic, true), bit(sh.logic, false));
  return finish_points(&sh, &lc);
}

static void record_unsettled(lane_shell *sh, node_id enable, const node_id *changing) {
  netlist *n = sh->logic;
  uint32_t states = array_count(sh->design.design->states);
  node_id *limbs = arena_new(&sh->design.arena, node_id, limb_count(states));
  for (uint32_t i = 0; i < states; i++)
    limbs[i / 32] = i % 32 ? netlist_add_concat(n, changing[i], limbs[i / 32]) : changing[i];
  symbolic_record(&sh->design, enable, RECORD_UNSETTLED, limbs, limb_count(states));
}

static step *schedule_region(const netlist *design, const binding *b) {
  lane_shell sh;
  shell_start(&sh, design, b, shortcut_suits(b) ? 2 : 1);
  netlist *n = sh.logic;
  symbolic *y = &sh.design;
  lane_clocks lc = start_point(&sh);
  node_id ending = y->ending = shell_add_state(&sh, "ending", 1, 0);
  node_id failed = y->failed = shell_add_state(&sh, "failed", 1, 0);
  node_id applied = shell_add_state(&sh, "regions applied", 32, 0);
  node_id spent = netlist_add_eq(n, applied, netlist_add_const(n, 32, design->settle_limit));

  node_id *changing = arena_new(&y->arena, node_id, array_count(design->states));
  node_id due = symbolic_apply_first(y, spent, changing);
  node_id quiet = netlist_add_not(n, due);
  node_id unsettled = netlist_add_and(n, due, spent);
  shell_set_next(&sh, ending, y->ending);
  shell_set_next(&sh, failed, y->failed);
  shell_set_next(
      &sh, applied,
      netlist_add_mux(n, due, symbolic_plus(n, applied, 1), netlist_add_const(n, 32, 0)));
  record_unsettled(&sh, netlist_add_and(n, unsettled, netlist_add_not(n, failed)), changing);
  shell_keep_outputs(&sh, unsettled);
  end_point(&sh, &lc, quiet, unsettled);
  return finish_points(&sh, &lc);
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
    return described(
        schedule_region(design, b), STEP_REGION,
        "a loop, or a process that waits, may need any number of delta cycles to settle");
  return one_clock
             ? described(s, STEP_CYCLE, "it has one clock, and a bounded number of delta cycles")
             : described(s, STEP_POINT, "its time steps are not only the edges of one clock");
}
