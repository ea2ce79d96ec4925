/* The shortcut goes from one fall of the main clock to the next. It holds if the rise is the only
 * time step between them, and the lane does not end before the rise. The lane_clocks then end
 * as they started, but for the time and the other clocks. */
#include "sim/step/shortcut.h"

#include "sim/netlist/build.h"
#include "sim/netlist/cone.h"
#include "sim/step/speculate.h"

/* The flips of a clock that holds each level for this many cycles take the general variant. */
enum { SLOW_CYCLES = 8 };

/* Where in the main clock's cycle another clock flips. */
enum { AT_RISE = 1, AT_FALL = 2, ELSEWHERE = 4 };

static uint64_t period_of(waveform w) {
  return w.high + w.low;
}

static unsigned place_of(waveform main, uint64_t tick) {
  uint64_t period = period_of(main);
  uint64_t rise = main.first + (main.level ? main.low : 0);
  uint64_t phase = (tick % period + period - rise % period) % period;
  return phase == 0 ? AT_RISE : phase == main.high ? AT_FALL : ELSEWHERE;
}

static unsigned places_of(const binding *b, uint32_t clock) {
  waveform main = b->clocks[0];
  waveform w = b->clocks[clock];
  unsigned places = place_of(main, w.first) | place_of(main, w.first + (w.level ? w.low : w.high));
  return period_of(w) % period_of(main) || places & ELSEWHERE ? ELSEWHERE : places;
}

bool shortcut_suits(const binding *b) {
  if (b->cycle != CYCLE_CLOCK || b->recorded)
    return false;
  for (uint32_t i = 1; i < b->clock_count; i++) {
    waveform w = b->clocks[i];
    uint64_t shortest = w.high < w.low ? w.high : w.low;
    if (places_of(b, i) == ELSEWHERE && shortest / SLOW_CYCLES < period_of(b->clocks[0]))
      return false;
  }
  return true;
}

typedef struct {
  lane_shell *sh;
  const lane_clocks *start;
  speculation speculation;
  node_id *levels, *edges; /* of each clock, as the cycle goes on */
} cycle;

static void suppose_not_before(cycle *c, node_id tick, node_id time) {
  netlist *n = c->sh->logic;
  speculate_suppose(&c->speculation, netlist_add_not(n, netlist_add_binary(n, OP_LTU, tick, time)));
}

static void suppose_no_wake_before(cycle *c, node_id time) {
  symbolic *y = &c->sh->design;
  if (y->design->wake)
    suppose_not_before(c, symbolic_value(y, y->design->wake), time);
}

/* Takes the other clocks to that time, if they can flip at that place of the cycle. */
static void advance_clocks(cycle *c, unsigned place, node_id time) {
  const binding *b = c->sh->binding;
  for (uint32_t i = 1; i < b->clock_count; i++)
    if (place == AT_FALL || places_of(b, i) & place) {
      suppose_not_before(c, c->edges[i], time);
      node_id flips = netlist_add_eq(c->sh->logic, c->edges[i], time);
      lane_clocks_flip(c->sh->logic, b->clocks[i], flips, &c->levels[i], &c->edges[i]);
    }
}

static void rest(cycle *c) {
  lane_shell *sh = c->sh;
  netlist *n = sh->logic;
  symbolic *y = &sh->design;
  const lane_clocks *lc = c->start;
  speculation *s = &c->speculation;
  speculate_suppose(s, netlist_add_and(n, lc->fresh, netlist_add_not(n, lc->levels[0])));
  speculate_suppose(s, lc->before);
  node_id *were = arena_copy(&n->arena, lc->were, sh->binding->clock_count * sizeof *were);
  were[0] = netlist_add_const(n, 1, 1);
  for (uint32_t i = 1; i < sh->binding->clock_count; i++)
    if (!(places_of(sh->binding, i) & AT_FALL)) {
      speculate_suppose(s, netlist_add_eq(n, were[i], lc->levels[i]));
      were[i] = lc->levels[i];
    }
  shell_drive_all(sh, were);
  for (uint32_t i = 0; i < array_count(y->design->inputs); i++)
    if (lc->held[i]) {
      shell_set_next(sh, lc->held[i], y->inputs[i]);
      y->inputs[i] = lc->held[i];
    }
  symbolic_forget(y);
  speculate_rest(s);
}

static void drive_main_clock(cycle *c, bool level) {
  c->levels[0] = netlist_add_const(c->sh->logic, 1, level);
  shell_drive_all(c->sh, c->levels);
}

static void take_point(cycle *c, bool level, node_id time, const bool *elsewhere) {
  lane_shell *sh = c->sh;
  sh->design.time = time;
  symbolic_forget(&sh->design);
  speculate_before(&c->speculation, elsewhere);
  drive_main_clock(c, level);
  speculate_settle(&c->speculation);
  shell_end_point(sh, netlist_add_const(sh->logic, 1, 1));
}

/* For each of the design's states: whether the fall of the main clock overwrites it before anything
 * reads it, as it does the latch of a clock gate. Call while the states are as the step finds them.
 */
static bool *find_overwritten(cycle *c) {
  lane_shell *sh = c->sh;
  netlist *n = sh->logic;
  symbolic *y = &sh->design;
  bool *overwritten = arena_new(&n->arena, bool, array_count(y->design->states));
  drive_main_clock(c, false);
  node_id *roots = symbolic_list_reads(y, REGION_SETTLE);
  for (uint32_t i = 0; i < array_count(y->design->inputs); i++)
    arrput(roots, y->inputs[i]);
  array_each (u, y->design->updates)
    if (u->region == REGION_SETTLE && netlist_is_ones(n, symbolic_value(y, u->enable)))
      overwritten[u->state] = !sh->step->state_roles[u->state].observed;

  bool *read = arena_new(&y->arena, bool, array_count(n->nodes));
  array_each (root, roots)
    read[*root] = true;
  cone_complete(n, read);
  array_each (x, n->nodes)
    if (read[x - n->nodes] && x->op == OP_STATE && x->index < array_count(y->design->states))
      overwritten[x->index] = false;
  arrfree(roots);
  return overwritten;
}

/* For each edge: whether the rise of the main clock can cause it directly, as it does behind a
 * clock gate but not behind a divider. */
static bool *find_rising(cycle *c) {
  symbolic *y = &c->sh->design;
  const signal_edge *edges = c->speculation.edges;
  node_id *found = y->states;
  node_id *when_low = arena_copy(&y->arena, found, array_count(y->design->states) * sizeof *found);
  drive_main_clock(c, false);
  array_each (e, edges)
    when_low[e->tracker] = symbolic_value(y, e->tracked);
  y->states = when_low;
  drive_main_clock(c, true);
  bool *rising = arena_new(&y->arena, bool, array_count(edges));
  array_each (e, edges)
    rising[e - edges] = !netlist_is_zero(y->logic, symbolic_value(y, e->comes));
  y->states = found;
  symbolic_forget(y);
  return rising;
}

static void start_next_cycle(cycle *c, node_id fall) {
  lane_shell *sh = c->sh;
  const lane_clocks *lc = c->start;
  const binding *b = sh->binding;
  for (uint32_t i = 1; i < b->clock_count; i++)
    shell_set_next(sh, lc->were[i], c->levels[i]);
  advance_clocks(c, AT_FALL, fall);
  for (uint32_t i = 1; i < b->clock_count; i++) {
    shell_set_next(sh, lc->levels[i], c->levels[i]);
    shell_set_next(sh, lc->edges[i], c->edges[i]);
  }
  shell_set_next(sh, lc->time, fall);
  shell_set_next(sh, lc->edges[0], symbolic_plus(sh->logic, fall, b->clocks[0].low));
}

void shortcut_add(lane_shell *sh, const lane_clocks *lc) {
  netlist *n = sh->logic;
  symbolic *y = &sh->design;
  uint32_t states = array_count(y->design->states);
  size_t clock_bytes = sh->binding->clock_count * sizeof(node_id);
  shell_start_shortcut(sh);
  y->time = lc->time;
  cycle c = {sh, lc, speculate_start(y), arena_copy(&n->arena, lc->levels, clock_bytes),
             arena_copy(&n->arena, lc->edges, clock_bytes)};
  const bool *overwritten = find_overwritten(&c);
  const bool *rising = find_rising(&c);
  node_id rise = lc->edges[0];
  node_id fall = symbolic_plus(n, rise, sh->binding->clocks[0].high);

  rest(&c);
  take_point(&c, false, lc->time, rising);
  const node_id *when_low = arena_copy(&y->arena, y->states, states * sizeof *y->states);
  speculate_suppose(&c.speculation, netlist_add_not(n, y->ending));
  suppose_no_wake_before(&c, rise);
  advance_clocks(&c, AT_RISE, rise);
  take_point(&c, true, rise, NULL);
  suppose_no_wake_before(&c, fall);
  start_next_cycle(&c, fall);

  node_id last = shell_end_cycle(sh, netlist_add_const(n, 1, 1));
  /* Following such a latch after the rise would compute its input a second time, for nothing. */
  for (uint32_t i = 0; i < states; i++)
    y->next[i] = overwritten[i] ? when_low[i] : y->next[i];
  shell_end_variant(sh, netlist_add_or(n, y->ending, last));
  step_set_shortcut_holds(sh->step, speculate_end(&c.speculation));
}
