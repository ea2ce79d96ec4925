/* A variant takes a lane through the regions in order, from its first, and then ends the time step.
 * The lane leaves that path where a trigger comes that the variant lacks, and then wants one that
 * has it. It also leaves where a region may be due once more, and then starts again in
 * VARIANT_EVENTS. So each lane sees the delta cycles that netlist.h prescribes, with idle ones
 * between. */
#include "sim/step/events/events.h"

#include "sim/netlist/known.h"
#include "sim/step/events/delays.h"
#include "sim/step/events/glide.h"
#include "sim/step/events/settle.h"

static void set_count(path *p, node_id counter, uint32_t value) {
  shell_set_next(&p->shell, counter,
                 netlist_add_const(p->logic, netlist_width(p->logic, counter), value));
}

static node_id count_delta_cycles(path *p) {
  netlist *n = p->logic;
  return netlist_add_binary(n, OP_ADD, p->applied,
                            netlist_add_resize(n, p->took, netlist_width(n, p->applied), false));
}

/* Only VARIANT_WHOLE stops at the very delta cycle that is one too many. Between two passes through
 * here, a lane takes at most one variant of each kind for each region. */
enum { MARGIN = 5 * PATH_DELTA_CYCLES };

static void guard_limit(path *p) {
  uint32_t limit = p->design->design->settle_limit;
  node_id is_safe = netlist_add_below(p->logic, p->applied, limit > MARGIN ? limit - MARGIN : 0);
  path_leave(p, p->whole,
             netlist_add_not(p->logic, netlist_add_or(p->logic, is_safe, p->is_quiet)));
  shell_set_next(&p->shell, p->is_quiet, path_bit(p, false));
}

static void enter(path *p, uint32_t variant) {
  lane_shell *sh = &p->shell;
  path_start(p, variant);
  step_variant own = path_variant(p);
  bool is_first = own.kind == VARIANT_EVENTS;
  if (own.kind == VARIANT_CYCLE)
    settle_assume_arrival(p);
  lane_clocks_drive(sh, &p->clocks, is_first ? p->clocks.fresh : path_bit(p, false));
  shell_set_next(sh, p->clocks.fresh, path_bit(p, false));
  shell_set_next(sh, p->applied, count_delta_cycles(p));
  set_count(p, p->took, 0);
  if (is_first) {
    shell_set_next(sh, p->causes,
                   netlist_add_binary(p->logic, OP_SHL, p->causes,
                                      netlist_add_const(p->logic, 32, CAUSE_BITS)));
  }
  if (is_first || variant == p->plan.asking)
    guard_limit(p);
  for (region r = 0; r < own.first; r++)
    settle_note_quiet(p, r);
}

/* Whether the lane must stand still after this time step, or the host may end it here. */
static node_id must_wait(path *p, node_id ends_cycle) {
  netlist *n = p->logic;
  lane_shell *sh = &p->shell;
  node_id ends_window = netlist_add_and(n, ends_cycle, netlist_add_eq(n, sh->done, sh->window));
  node_id waits = netlist_add_or(n, ends_window, netlist_add_not(n, shell_next(sh, sh->live)));
  return sh->marked ? netlist_add_or(n, waits, sh->marked) : waits;
}

/* Whether one process begins every time step and calls the host, as a harness's does. */
static bool has_leader(const path *p) {
  const binding *b = p->shell.binding;
  const netlist *d = p->design->design;
  for (uint32_t i = 0; i < array_count(d->inputs); i++)
    if (p->clocks.held[i])
      return false;
  return p->plan.asking && array_count(p->delays) == 1 && !b->clock_count && !b->recorded &&
         d->settle_limit > MARGIN;
}

/* Such a lane waits for the host after every few steps, and so each step adds to that wait. A path
 * therefore goes on into the next time step, as far as its NBAs. */
static void lead_in(path *p, node_id waits) {
  path_leave(p, 0, waits);
  lane_clocks_drive(&p->shell, &p->clocks, path_bit(p, false));
  p->is_leading = true;
  settle_path(p, REGION_SETTLE, REGION_NBA);
  settle_hand_over(p, REGION_NBA);
}

/* An upset may touch any state, and comes once in a lane. So only VARIANT_WHOLE has its logic. */
static void leave_if_upset(path *p) {
  lane_shell *sh = &p->shell;
  node_id comes = netlist_add_and(p->logic, symbolic_value(p->design, sh->binding->upset),
                                  lane_clocks_would_end_cycle(sh, &p->clocks));
  shell_set_next(sh, p->is_upset, comes);
  path_leave(p, p->whole, comes);
}

static void build_path(path *p, uint32_t variant) {
  enter(p, variant);
  settle_path(p, path_variant(p).first, REGION_COUNT);
  if (p->is_upset)
    leave_if_upset(p);
  node_id ends_cycle = lane_clocks_end(&p->shell, &p->clocks);
  set_count(p, p->applied, 0);
  set_count(p, p->took, 0);
  const node_id *ended = path_save(p);
  lane_clocks_advance(&p->shell, &p->clocks);
  p->glides = NO_NODE;
  if (glide_suits(p)) {
    path_commit(p);
    path_restore(p, ended);
    glide_to_main(p, must_wait(p, ends_cycle));
  } else if (has_leader(p)) {
    lead_in(p, must_wait(p, ends_cycle));
  }
  path_end(p);
  if (p->glides)
    shell_mark_rare(&p->shell, netlist_add_not(p->logic, p->glides));
}

/* The main clock is high in a lane that is at its rise, which folds away the clock gates' logic. */
static void build_asking(path *p) {
  lane_shell *sh = &p->shell;
  enter(p, p->plan.asking);
  settle_path(p, REGION_ACTIVE, REGION_NBA);
  if (path_has_main(p)) {
    path_leave(p, 0, netlist_add_not(p->logic, p->clocks.at_main));
    shell_set_next(sh, p->clocks.levels[0], path_bit(p, true));
    lane_clocks_drive(sh, &p->clocks, path_bit(p, false));
    settle_arrive(p);
  } else if (has_leader(p)) {
    settle_hand_over(p, REGION_NBA);
  }
  path_end(p);
}

static void record_unsettled(path *p, node_id enable, const node_id *changing) {
  uint32_t states = array_count(p->design->design->states);
  node_id *limbs = arena_new(&p->arena, node_id, limb_count(states));
  for (uint32_t i = 0; i < states; i++)
    limbs[i / 32] = i % 32 ? netlist_add_concat(p->logic, changing[i], limbs[i / 32]) : changing[i];
  symbolic_record(p->design, enable, RECORD_UNSETTLED, limbs, limb_count(states));
}

static void build_whole(path *p) {
  netlist *n = p->logic;
  symbolic *y = p->design;
  lane_shell *sh = &p->shell;
  enter(p, p->whole);
  node_id limit = netlist_add_const(n, netlist_width(n, p->applied), y->design->settle_limit);
  node_id spent = netlist_add_eq(n, count_delta_cycles(p), limit);
  node_id *changing = arena_new(&p->arena, node_id, array_count(y->design->states));
  node_id due = symbolic_apply_first(y, spent, changing);
  node_id unsettled = netlist_add_and(n, due, spent);
  record_unsettled(p, path_unless(p, unsettled, p->failed), changing);
  shell_keep_outputs(sh, unsettled);
  shell_stop(sh, unsettled);
  shell_set_next(sh, p->took, netlist_add_resize(n, due, netlist_width(n, p->took), false));
  if (p->is_upset) {
    symbolic_make(y, sh->binding->upsets, sh->binding->upset_writes, p->is_upset);
    shell_set_next(sh, p->is_upset, path_bit(p, false));
    due = netlist_add_or(n, due, p->is_upset);
  }
  shell_set_next(sh, p->is_quiet, netlist_add_not(n, due));
  path_end(p);
}

static void add_states(path *p) {
  lane_shell *sh = &p->shell;
  for (uint32_t i = 0; i <= p->whole; i++)
    p->wants[i] = step_add_state(sh->step, "wants a variant", 1, path_bit(p, i == 0),
                                 (role){ROLE_WANTS, i, .observed = true});
  p->causes = step_add_state(sh->step, "the causes of small events", CAUSE_BITS * KEPT_CAUSES,
                             netlist_add_const(p->logic, CAUSE_BITS * KEPT_CAUSES, 0),
                             (role){ROLE_CAUSES, .observed = true});
  p->is_quiet = shell_add_state(sh, "nothing is due", 1, 0);
  if (sh->binding->upset)
    p->is_upset = shell_add_state(sh, "is upset", 1, 0);
  p->ending = shell_add_state(sh, "ending", 1, 0);
  p->failed = shell_add_state(sh, "failed", 1, 0);
  p->applied = shell_add_state(sh, "delta cycles",
                               bit_length(p->design->design->settle_limit | PATH_DELTA_CYCLES), 0);
  p->took = shell_add_state(sh, "the last step's delta cycles", bit_length(PATH_DELTA_CYCLES), 0);
}

static step *create_step(const netlist *design, const domain_plan *plan) {
  step like = {.variant_count = plan->variant_count, .busiest = plan->busiest};
  memcpy(like.variants, plan->variants, sizeof like.variants);
  uint32_t last = plan->variant_count - 1;
  array_each (d, plan->domains) {
    uint32_t first = (uint32_t)__builtin_ctz(d->variants);
    bool is_main = plan->variants[first].kind == VARIANT_WHOLE && d->variants >> last & 1;
    bool is_clock = domains_is_clock(plan, &design->nodes[d->root]) && !d->falls;
    arrput(like.domains,
           ((step_domain){d->name, d->at, d->size, is_main ? last : first, d->cause, is_clock}));
  }
  step *s = step_create(&like);
  arrfree(like.domains);
  return s;
}

step *events_schedule(const netlist *design, const binding *b, uint32_t small_size) {
  path p = {.plan = domains_plan(design, b, small_size), .delays = delays_find(design)};
  shell_start(&p.shell, design, b, create_step(design, &p.plan));
  p.logic = p.shell.logic;
  p.design = &p.shell.design;
  p.clocks = lane_clocks_add(&p.shell);
  p.whole = step_wanted_count(p.shell.step) - 1;
  add_states(&p);
  for (uint32_t variant = 0; variant < p.plan.variant_count; variant++)
    if (variant == p.whole)
      build_whole(&p);
    else if (variant && variant == p.plan.asking)
      build_asking(&p);
    else
      build_path(&p, variant);
  domains_free(&p.plan);
  arrfree(p.delays);
  arena_free(&p.arena);
  return shell_finish(&p.shell);
}
