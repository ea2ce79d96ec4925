#include "sim/step/events/lane_clocks.h"

#include <sys/param.h>

#include "sim/netlist/build.h"
#include "sim/netlist/known.h"

lane_clocks lane_clocks_add(lane_shell *sh) {
  netlist *n = sh->logic;
  const netlist *d = sh->design.design;
  const binding *b = sh->binding;
  lane_clocks lc = {.levels = arena_new(&n->arena, node_id, b->clock_count),
                    .left = arena_new(&n->arena, node_id, b->clock_count),
                    .held = arena_new(&n->arena, node_id, array_count(d->inputs))};
  lc.time = shell_add_state(sh, "time", 64, 0);
  lc.fresh = shell_add_state(sh, "takes new inputs", 1, 1);
  lc.before = shell_add_state(sh, "the main clock before", 1, binding_starts_high(b));
  lc.at_main = shell_add_state(sh, "the main clock has risen", 1, 0);
  if (b->recorded)
    lc.recorded = recorded_start(sh);
  for (const waveform *w = b->clocks; w < b->clocks + b->clock_count; w++)
    lc.width = MAX(lc.width, bit_length(MAX(w->first, w->high) + w->low));
  for (uint32_t i = 0; i < b->clock_count; i++) {
    lc.levels[i] = shell_add_state(sh, "a clock's level", 1, b->clocks[i].level);
    lc.left[i] = shell_add_state(sh, "the ticks until a clock flips", lc.width, b->clocks[i].first);
  }
  for (uint32_t i = 0; i < array_count(d->inputs); i++)
    if (drive_is_held(&b->drives[i]))
      lc.held[i] = shell_add_state(sh, d->inputs[i].name, d->inputs[i].width, 0);
  return lc;
}

void lane_clocks_drive(lane_shell *sh, const lane_clocks *lc, node_id takes) {
  symbolic *y = &sh->design;
  const binding *b = sh->binding;
  y->time = shell_next(sh, lc->time);
  for (uint32_t i = 0; i < array_count(y->design->inputs); i++) {
    const drive *d = &b->drives[i];
    if (!lc->held[i]) {
      y->inputs[i] =
          d->kind == DRIVE_CLOCK ? shell_next(sh, lc->levels[d->clock]) : shell_drive(sh, i);
      continue;
    }
    node_id changes = b->recorded && d->kind == DRIVE_STREAM ? lc->recorded.takes : takes;
    y->inputs[i] = shell_next(sh, lc->held[i]);
    if (!netlist_is_zero(sh->logic, takes))
      y->inputs[i] = netlist_add_mux(sh->logic, changes, shell_drive(sh, i), y->inputs[i]);
    shell_set_next(sh, lc->held[i], y->inputs[i]);
  }
  symbolic_forget(y);
}

void lane_clocks_pass(lane_shell *sh, const lane_clocks *lc, uint32_t clock, node_id ticks) {
  netlist *n = sh->logic;
  waveform w = sh->binding->clocks[clock];
  node_id level = shell_next(sh, lc->levels[clock]);
  node_id left = shell_next(sh, lc->left[clock]);
  node_id flips = netlist_add_eq(n, left, ticks);
  node_id lasts = netlist_add_mux(n, level, netlist_add_const(n, lc->width, w.low),
                                  netlist_add_const(n, lc->width, w.high));
  shell_set_next(sh, lc->left[clock],
                 netlist_add_mux(n, flips, lasts, netlist_add_binary(n, OP_SUB, left, ticks)));
  shell_set_next(sh, lc->levels[clock], netlist_add_binary(n, OP_XOR, level, flips));
}

static node_id least(netlist *n, node_id a, node_id b) {
  return netlist_add_mux(n, netlist_add_binary(n, OP_LTU, a, b), a, b);
}

node_id lane_clocks_soonest(lane_shell *sh, const lane_clocks *lc, uint32_t first) {
  node_id ticks = shell_next(sh, lc->left[first]);
  for (uint32_t i = first + 1; i < sh->binding->clock_count; i++)
    ticks = least(sh->logic, ticks, shell_next(sh, lc->left[i]));
  return ticks;
}

static node_id main_level(lane_shell *sh, const lane_clocks *lc) {
  return sh->binding->cycle == CYCLE_CLOCK ? shell_next(sh, lc->levels[0])
                                           : symbolic_value(&sh->design, sh->binding->counted);
}

node_id lane_clocks_would_end_cycle(lane_shell *sh, const lane_clocks *lc) {
  netlist *n = sh->logic;
  if (sh->binding->cycle == CYCLE_POINT)
    return netlist_add_const(n, 1, 1);
  node_id level = main_level(sh, lc);
  return netlist_add_and(n, level, netlist_add_not(n, shell_next(sh, lc->before)));
}

static node_id ends_cycle(lane_shell *sh, const lane_clocks *lc) {
  netlist *n = sh->logic;
  node_id ends = lane_clocks_would_end_cycle(sh, lc);
  if (sh->binding->cycle == CYCLE_POINT) {
    shell_set_next(sh, lc->fresh, ends);
    return ends;
  }
  node_id level = main_level(sh, lc), before = shell_next(sh, lc->before);
  shell_set_next(sh, lc->before, level);
  if (sh->binding->cycle == CYCLE_SIGNAL)
    shell_set_next(sh, lc->fresh, netlist_add_and(n, before, netlist_add_not(n, level)));
  return ends;
}

node_id lane_clocks_end(lane_shell *sh, const lane_clocks *lc) {
  netlist *n = sh->logic;
  symbolic *y = &sh->design;
  const binding *b = sh->binding;
  node_id always = netlist_add_const(n, 1, 1);
  node_id ends = ends_cycle(sh, lc);
  shell_sample(sh, always);
  if (b->recorded) /* no mark follows the last point */
    y->ending = netlist_add_or(n, y->ending, recorded_end_point(sh, &lc->recorded));
  bool may_stop_unforeseen = b->recorded || b->clock_count == 0;
  shell_keep_outputs(sh, may_stop_unforeseen ? always : netlist_add_or(n, ends, y->ending));
  shell_stop(sh, netlist_add_or(n, y->ending, shell_end_cycle(sh, ends)));
  return ends;
}

/* Without a clock, a lane ends once nothing is left to happen. */
static void stop_if_idle(lane_shell *sh, node_id next) {
  netlist *n = sh->logic;
  node_id live = shell_next(sh, sh->live);
  node_id idle = netlist_add_eq(n, next, netlist_add_ones(n, 64));
  symbolic_record(&sh->design, netlist_add_and(n, idle, live), RECORD_IDLE, NULL, 0);
  shell_set_next(sh, sh->live, netlist_add_and(n, live, netlist_add_not(n, idle)));
}

/* `other` is the next tick that is not a clock's, or NO_NODE. Returns the next tick. */
static node_id advance_clocks(lane_shell *sh, const lane_clocks *lc, node_id other) {
  netlist *n = sh->logic;
  const binding *b = sh->binding;
  node_id now = sh->design.time;
  node_id was_high = shell_next(sh, lc->levels[0]);
  node_id ticks = lane_clocks_soonest(sh, lc, 0);
  node_id next = netlist_add_binary(n, OP_ADD, now, netlist_add_resize(n, ticks, 64, false));
  if (other) {
    node_id is_first = netlist_add_binary(n, OP_LTU, other, next);
    node_id until = netlist_add_binary(n, OP_SUB, netlist_add_slice(n, other, 0, lc->width),
                                       netlist_add_slice(n, now, 0, lc->width));
    ticks = netlist_add_mux(n, is_first, until, ticks);
    next = netlist_add_mux(n, is_first, other, next);
  }
  for (uint32_t i = 0; i < b->clock_count; i++)
    lane_clocks_pass(sh, lc, i, ticks);
  node_id is_high = shell_next(sh, lc->levels[0]);
  if (b->cycle == CYCLE_CLOCK) {
    shell_set_next(sh, lc->fresh, netlist_add_and(n, was_high, netlist_add_not(n, is_high)));
    shell_set_next(sh, lc->at_main, netlist_add_and(n, is_high, netlist_add_not(n, was_high)));
  }
  return next;
}

void lane_clocks_advance(lane_shell *sh, const lane_clocks *lc) {
  netlist *n = sh->logic;
  const binding *b = sh->binding;
  node_id wake = sh->design.design->wake;
  node_id other = wake ? symbolic_value(&sh->design, wake) : NO_NODE;
  if (b->recorded)
    other = other ? least(n, other, lc->recorded.next) : lc->recorded.next;
  node_id next = b->clock_count ? advance_clocks(sh, lc, other) : other ?: netlist_add_ones(n, 64);
  shell_set_next(sh, lc->time, next);
  if (b->recorded)
    recorded_advance(sh, &lc->recorded, next);
  else if (b->clock_count == 0)
    stop_if_idle(sh, next);
}
