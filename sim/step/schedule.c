/* Makes a step of a whole cycle where that is possible and cheap, and otherwise schedules by
 * trigger. */
#include "sim/netlist/build.h"
#include "sim/netlist/cover.h"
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

static bool settle(lane_shell *sh) {
  uint32_t nodes = array_count(sh->design.design->nodes);
  return symbolic_settle(&sh->design, MOST_REPEATS * nodes + SPARE_NODES);
}

static bool settle_with_clock(lane_shell *sh, bool level, node_id time) {
  sh->design.time = time;
  shell_drive_all(sh, (node_id[]){bit(sh->logic, level)});
  if (!settle(sh))
    return false;
  shell_keep_outputs(sh, sh->design.acting);
  shell_probe(sh, sh->design.acting);
  return true;
}

static const node_id *copy_states(symbolic *y) {
  return arena_copy(&y->arena, y->states, array_count(y->design->states) * sizeof *y->states);
}

/* Goes on from a settled rise to the next fall, with new values for all inputs but the resets. */
static bool try_fall(lane_shell *sh) {
  symbolic *y = &sh->design;
  const node_id *before =
      arena_copy(&y->arena, y->inputs, array_count(y->design->inputs) * sizeof *y->inputs);
  shell_set_next(sh, sh->cycles, symbolic_plus(sh->logic, sh->cycles, 1));
  shell_set_next(sh, sh->done, symbolic_plus(sh->logic, sh->done, 1));
  y->time = symbolic_plus(sh->logic, y->time, 1);
  shell_drive_all(sh, (node_id[]){bit(sh->logic, false)});
  for (uint32_t i = 0; i < array_count(y->design->inputs); i++)
    y->inputs[i] = sh->binding->drives[i].kind == DRIVE_RESET ? before[i] : y->inputs[i];
  return symbolic_settle(y, 2 * array_count(sh->logic->nodes) + SPARE_NODES);
}

/* Flags the design's nodes that may change between a rise and the next fall, while no reset does.
 * A step of its own tries that out: the fall at the start of a step may also come with an
 * asynchronous reset, and so changes nearly every register. Returns NULL if it does not settle. */
static const bool *find_varying(const netlist *design, const binding *b, arena *a) {
  lane_shell sh;
  shell_start(&sh, design, b, step_create(NULL));
  symbolic *y = &sh.design;
  y->cover = NULL;
  bool settles = settle_with_clock(&sh, false, sh.last_tick) &&
                 settle_with_clock(&sh, true, symbolic_plus(sh.logic, sh.last_tick, 1));
  const node_id *when_high = copy_states(y);
  uint32_t writes = array_count(sh.logic->writes);
  settles = settles && try_fall(&sh);
  bool *states = arena_new(a, bool, array_count(design->states));
  bool *memories = arena_new(a, bool, array_count(sh.logic->memories));
  for (uint32_t i = 0; i < array_count(design->states); i++)
    states[i] = y->states[i] != when_high[i];
  for (; writes < array_count(sh.logic->writes); writes++)
    memories[sh.logic->writes[writes].memory] = true;
  abandon(&sh);
  return settles ? cover_find_varying(a, design, b, states, memories) : NULL;
}

/* Whether the present cycle is the last of some reset, so that the next starts with other values.
 */
static node_id ends_reset(lane_shell *sh) {
  netlist *n = sh->logic;
  node_id ends = bit(n, false);
  for (uint32_t i = 0; i < array_count(sh->design.design->inputs); i++) {
    const drive *d = &sh->binding->drives[i];
    if (d->kind == DRIVE_RESET && d->cycles)
      ends = netlist_add_or(n, ends,
                            netlist_add_eq(n, sh->cycles, netlist_add_const(n, 64, d->cycles - 1)));
  }
  return ends;
}

/* Call this once the cycle is built. */
static void add_sample_variant(lane_shell *sh, const bool *varying) {
  netlist *n = sh->logic;
  node_id wants = step_add_state(sh->step, "wants a sample", 1, bit(n, false),
                                 (role){ROLE_WANTS, 0, .observed = true});
  node_id has_risen = shell_add_state(sh, "the clock has risen", 1, 1);
  shell_set_next(sh, wants, ends_reset(sh));
  shell_set_next(sh, has_risen, sh->design.acting);
  shell_start_variant(sh, 0);
  /* The inputs are still those of the cycle that has ended. */
  shell_set_next(sh, sh->cycles, symbolic_plus(n, sh->cycles, UINT64_MAX));
  shell_drive_all(sh, (node_id[]){bit(n, true)});
  shell_set_next(sh, sh->cycles, sh->cycles);
  coverage_catch_up(sh, varying, has_risen);
  shell_set_next(sh, wants, bit(n, false));
  shell_flush(sh);
}

/* Only the host and VARIANT_SAMPLE can see the state of a lane that ended while the clock was
 * low. */
static void keep_if_ended(lane_shell *sh, const node_id *when_low) {
  symbolic *y = &sh->design;
  bool *sampled = arena_new(&y->arena, bool, array_count(y->design->states));
  if (y->cover)
    coverage_find_registers(sh, sampled);
  for (uint32_t i = 0; i < array_count(y->design->states); i++)
    if (sampled[i] || sh->step->state_roles[i].observed)
      y->next[i] = netlist_add_mux(sh->logic, y->acting, y->next[i], when_low[i]);
}

/* One clock and no delays: the point at which it is low, then the one at which it rises. */
static step *schedule_cycle(const netlist *design, const binding *b) {
  static const step covered = {
      .variants = {{VARIANT_SAMPLE}, {VARIANT_CYCLE}}, .variant_count = 2, .busiest = 1};
  lane_shell sh;
  shell_start(&sh, design, b, step_create(b->cover ? &covered : NULL));
  shell_start_variant(&sh, sh.step->busiest);
  netlist *n = sh.logic;
  symbolic *y = &sh.design;
  waveform clock = b->clocks[0];
  node_id period = netlist_add_const(n, 64, clock.high + clock.low);
  node_id rise = symbolic_plus(n, netlist_add_binary(n, OP_MUL, sh.cycles, period), clock.first);
  node_id fall = netlist_add_mux(n, netlist_add_any(n, sh.cycles),
                                 symbolic_plus(n, rise, -clock.low), netlist_add_const(n, 64, 0));
  if (!settle_with_clock(&sh, false, fall))
    return abandon(&sh);
  const node_id *when_low = copy_states(y);
  const node_id *samples = b->cover ? coverage_sample_low(&sh) : NULL;
  y->acting = netlist_add_not(n, y->ending);
  if (!settle_with_clock(&sh, true, rise))
    return abandon(&sh);
  const bool *varying = b->cover ? find_varying(design, b, &y->arena) : NULL;
  if (b->cover)
    coverage_sample_high(&sh, varying, samples);
  node_id last = shell_end_cycle(&sh, y->acting);
  keep_if_ended(&sh, when_low);
  shell_stop(&sh, netlist_add_or(n, y->ending, last));
  shell_flush(&sh);
  if (b->cover)
    add_sample_variant(&sh, varying);
  return shell_finish(&sh);
}

/* An upset may start any edge, so in a whole cycle it would double the logic. */
step *step_schedule(const netlist *design, const binding *b, uint32_t small_size) {
  bool one_clock = b->cycle == CYCLE_CLOCK && b->clock_count == 1 && !b->recorded &&
                   !b->clocks[0].level && !design->wake && !b->upset;
  step *s = one_clock && !small_size ? schedule_cycle(design, b) : NULL;
  return s ?: events_schedule(design, b, small_size);
}
