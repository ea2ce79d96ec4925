/* Makes a step of a whole cycle where that is possible and cheap, and otherwise schedules by
 * trigger. */
#include "sim/netlist/build.h"
#include "sim/step/coverage.h"
#include "sim/step/events/events.h"
#include "sim/step/lane_shell.h"

/* Behind a clock divider or multiplexer an edge can come in several delta cycles, and a whole cycle
 * repeats the logic for each. It may have so many times the design's nodes, and a few more. */
enum { MOST_REPEATS = 4, SPARE_NODES = 4096 };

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
  uint32_t nodes = array_count(sh->design.design->nodes);
  if (!symbolic_settle(&sh->design, MOST_REPEATS * nodes + SPARE_NODES))
    return false;
  shell_keep_outputs(sh, sh->design.acting);
  shell_sample(sh, sh->design.acting);
  return true;
}

/* One clock and no delays: the point at which it is low, then the one at which it rises. */
static step *schedule_cycle(const netlist *design, const binding *b) {
  lane_shell sh;
  shell_start(&sh, design, b, step_create(NULL));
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
  node_id stops = netlist_add_or(n, y->ending, last);
  coverage_catch_up(&sh, stops);
  shell_stop(&sh, stops);
  shell_flush(&sh);
  return shell_finish(&sh);
}

step *step_schedule(const netlist *design, const binding *b, uint32_t small_size) {
  bool one_clock = b->cycle == CYCLE_CLOCK && b->clock_count == 1 && !b->recorded &&
                   !b->clocks[0].level && !design->wake;
  step *s = one_clock && !small_size ? schedule_cycle(design, b) : NULL;
  return s ?: events_schedule(design, b, small_size);
}
