#include "sim/step/events/glide.h"

#include "sim/step/events/delays.h"
#include "sim/step/events/settle.h"

/* Ticks are counted from the start of the glide, in the width of lane_clocks.left. */
typedef struct {
  path *path;
  lane_shell *shell;
  const lane_clocks *clocks;
  node_id start;  /* the time */
  node_id passed; /* for the other clocks */
  node_id rise;
} glider;

bool glide_suits(const path *p) {
  variant_kind kind = path_variant(p).kind;
  return path_has_main(p) && (kind == VARIANT_CYCLE || kind == VARIANT_EVENTS) &&
         p->design->design->settle_limit > PATH_DELTA_CYCLES;
}

static node_id time_after(const glider *g, node_id ticks) {
  netlist *n = g->path->logic;
  return netlist_add_binary(n, OP_ADD, g->start, netlist_add_resize(n, ticks, 64, false));
}

static node_id since_passed(const glider *g, node_id ticks) {
  return netlist_add_binary(g->path->logic, OP_SUB, ticks, g->passed);
}

/* Whether an edge of another clock can lie strictly inside that half of the main clock's cycle. */
static bool may_interrupt(const binding *b, bool is_high) {
  const waveform *main = b->clocks;
  uint64_t period = main->high + main->low;
  uint64_t start = waveform_rise(main, 0) + (is_high ? 0 : main->high);
  for (const waveform *w = main + 1; w < main + b->clock_count; w++) {
    uint64_t grid = waveform_common_period(main, w);
    uint64_t rise = waveform_rise(w, 0);
    for (int falls = 0; falls < 2; falls++) {
      uint64_t phase = (rise + (falls ? w->high : 0) + period - start % period) % grid;
      if ((phase ?: grid) < (is_high ? main->high : main->low))
        return true;
    }
  }
  return false;
}

/* Moves the time and the other clocks. */
static void pass_to(glider *g, node_id ticks) {
  lane_shell *sh = g->shell;
  node_id more = since_passed(g, ticks);
  for (uint32_t i = 1; i < sh->binding->clock_count; i++) {
    node_id left = shell_next(sh, g->clocks->left[i]);
    path_leave(g->path, 0, netlist_add_binary(sh->logic, OP_LTU, left, more));
    lane_clocks_pass(sh, g->clocks, i, more);
  }
  g->passed = ticks;
  shell_set_next(sh, g->clocks->time, time_after(g, ticks));
}

static void move_to(glider *g, node_id ticks) {
  delays_bar(g->path, time_after(g, g->rise));
  pass_to(g, ticks);
}

static void take_time_step(glider *g, node_id is_real, node_id takes_inputs) {
  lane_clocks_drive(g->shell, g->clocks, takes_inputs);
  settle_path(g->path, REGION_SETTLE, REGION_COUNT);
  path_leave(g->path, 0, g->path->design->ending);
  shell_sample(g->shell, is_real);
}

/* The end of a delay that follows every rise of the main clock. */
static void take_certain_delay(glider *g) {
  path *p = g->path;
  uint64_t ticks = delays_find_certain(p);
  if (!ticks || ticks >= g->shell->binding->clocks[0].high)
    return;
  delays_bar_others(p, ticks, time_after(g, g->rise));
  pass_to(g, netlist_add_const(p->logic, g->clocks->width, ticks));
  take_time_step(g, path_bit(p, true), path_bit(p, false));
}

/* The next edge of the other clocks, if it comes before `end`. If not, no time passes, and the time
 * step finds nothing due. */
static void take_other_edge(glider *g, node_id end) {
  netlist *n = g->path->logic;
  node_id left = lane_clocks_soonest(g->shell, g->clocks, 1);
  node_id comes = netlist_add_binary(n, OP_LTU, left, since_passed(g, end));
  move_to(g, netlist_add_mux(n, comes, netlist_add_binary(n, OP_ADD, g->passed, left), g->passed));
  take_time_step(g, comes, path_bit(g->path, false));
}

/* A lane at the end of its window does not glide, but it must not read stimulus past that end. */
static void take_fall(glider *g, node_id ticks, node_id was_high, node_id waits) {
  lane_shell *sh = g->shell;
  node_id done = shell_next(sh, sh->done);
  move_to(g, ticks);
  shell_set_next(sh, g->clocks->levels[0], path_bit(g->path, false));
  shell_set_next(sh, sh->done,
                 netlist_add_mux(sh->logic, waits, netlist_add_const(sh->logic, 32, 0), done));
  take_time_step(g, was_high, was_high);
  shell_set_next(sh, sh->done, done);
}

static void take_rise(glider *g) {
  path *p = g->path;
  lane_shell *sh = g->shell;
  const lane_clocks *lc = g->clocks;
  move_to(g, g->rise);
  shell_set_next(sh, lc->levels[0], path_bit(p, true));
  shell_set_next(sh, lc->left[0],
                 netlist_add_const(sh->logic, lc->width, sh->binding->clocks[0].high));
  shell_set_next(sh, lc->before, path_bit(p, false));
  shell_set_next(sh, lc->at_main, path_bit(p, true));
  shell_set_next(sh, p->took, netlist_add_const(sh->logic, netlist_width(sh->logic, p->took), 0));
  lane_clocks_drive(sh, lc, path_bit(p, false));
  path_confirm(p);
  p->glides = p->on_path;
  settle_path(p, REGION_SETTLE, REGION_NBA);
  settle_arrive(p);
}

void glide_to_main(path *p, node_id waits) {
  netlist *n = p->logic;
  lane_shell *sh = &p->shell;
  const lane_clocks *lc = &p->clocks;
  node_id none = netlist_add_const(n, lc->width, 0);
  node_id is_high = shell_next(sh, lc->levels[0]);
  node_id left = shell_next(sh, lc->left[0]);
  node_id low = netlist_add_const(n, lc->width, sh->binding->clocks[0].low);
  node_id fall = netlist_add_mux(n, is_high, left, none);
  glider g = {p,    sh,
              lc,   p->design->time,
              none, netlist_add_binary(n, OP_ADD, left, netlist_add_mux(n, is_high, low, none))};
  bool takes_others = path_variant(p).kind == VARIANT_CYCLE;
  array_each (d, p->delays)
    d->later = NO_NODE;
  p->is_gliding = true;
  path_try(p);
  path_leave(p, 0, waits);
  if (takes_others)
    take_certain_delay(&g);
  if (takes_others && may_interrupt(sh->binding, true))
    take_other_edge(&g, fall);
  take_fall(&g, fall, is_high, waits);
  if (takes_others && may_interrupt(sh->binding, false))
    take_other_edge(&g, g.rise);
  take_rise(&g);
}
