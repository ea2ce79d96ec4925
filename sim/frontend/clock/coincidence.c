/* A clock's edges lie on a grid of ticks. This follows each process with its *phase*, which is the
 * time modulo that grid, to see whether one of its delays may end on it. */
#include "sim/frontend/clock/generator.h"
#include "sim/frontend/process/edge.h"
#include "sim/frontend/process/machine.h"

#define ANY_PHASE UINT64_MAX
#define NO_PHASE (UINT64_MAX - 1)

typedef struct {
  lowering *l;
  folder folder;
  const played_clock *clock;
  uint64_t grid;
  uint64_t at_jumps, at_tests; /* the phases at which a block or the present loop may be left */
  bool coincides;
} follower;

static uint64_t common_divisor(uint64_t a, uint64_t b) {
  return b ? common_divisor(b, a % b) : a;
}

static uint64_t grid_of(const waveform *wave) {
  return common_divisor(wave->high, wave->low);
}

static uint64_t either_phase(uint64_t a, uint64_t b) {
  return a == NO_PHASE ? b : b == NO_PHASE || a == b ? a : ANY_PHASE;
}

static uint64_t after_delay(follower *f, const ast *delay, uint64_t phase) {
  uint64_t ticks = 0;
  if (delay_only_yields(f->l, delay))
    return phase;
  if (phase == ANY_PHASE || !player_find_ticks(&f->folder, delay, false, &ticks)) {
    f->coincides = true;
    return ANY_PHASE;
  }
  phase = (phase + ticks) % f->grid;
  f->coincides |= ticks > 0 && phase == f->clock->wave.first % f->grid;
  return phase;
}

static uint64_t after_event(const follower *f, const ast *sensitivity) {
  node_id level = slice(f->l, f->clock->variable->placeholder, f->clock->bit, 1);
  ast_each (item, sensitivity, LIST_sensesp)
    if (edge_signal(f->l, item) != level)
      return ANY_PHASE;
  return f->clock->wave.first % f->grid;
}

static bool names(lowering *l, const ast *a, const variable *v) {
  return variable_named(l, a) == v || ast_any_child(child, a, names(l, child, v));
}

static uint64_t follow(follower *f, const ast *a, uint64_t phase);

static uint64_t follow_from(follower *f, const ast *first, uint64_t phase) {
  for (const ast *s = first; s && !f->coincides; s = ast_next(s))
    phase = follow(f, s, phase);
  return phase;
}

static uint64_t follow_loop(follower *f, const ast *first, uint64_t phase) {
  uint64_t outer = f->at_tests;
  f->at_tests = NO_PHASE;
  if (follow_from(f, first, phase) != phase && phase != ANY_PHASE)
    follow_from(f, first, ANY_PHASE);
  phase = f->at_tests == NO_PHASE ? ANY_PHASE : f->at_tests;
  f->at_tests = outer;
  return phase;
}

static uint64_t follow_children(follower *f, const ast *a, uint64_t phase) {
  const ast *control = ast_child(a, LIST_timingControlp);
  uint64_t after = a->kind == AST_CASE ? phase : NO_PHASE;
  uint64_t arm = phase;
  ast_each_child (child, a) {
    uint64_t end = follow(f, child, arm);
    if (child->kind == AST_CASEITEM)
      after = either_phase(after, end);
    else if (child->list != LIST_forksp && (child != control || a->kind == AST_ASSIGN))
      arm = end;
  }
  return either_phase(after, arm);
}

static uint64_t follow(follower *f, const ast *a, uint64_t phase) {
  const ast *inner = ast_child(a, LIST_stmtsp);
  switch (a->kind) {
  case AST_SAMPLED:
    f->coincides |= names(f->l, a, f->clock->variable);
    return phase;
  case AST_SENTREE:
    return after_event(f, a);
  case AST_DELAY:
    return follow_from(f, inner, after_delay(f, a, phase));
  case AST_WAIT:
  case AST_WAITFORK:
    return follow_from(f, inner, ANY_PHASE);
  case AST_FORK:
    phase = follow_children(f, a, phase);
    return ast_text_is(a, FIELD_joinType, "JOIN_NONE") ? phase : ANY_PHASE;
  case AST_IF:
    phase = follow_from(f, ast_child(a, LIST_condp), phase);
    return either_phase(follow_from(f, ast_child(a, LIST_thensp), phase),
                        follow_from(f, ast_child(a, LIST_elsesp), phase));
  case AST_LOOP:
    return follow_loop(f, inner, phase);
  case AST_LOOPTEST:
    f->at_tests = either_phase(f->at_tests, phase);
    return phase;
  case AST_JUMPGO:
    f->at_jumps = either_phase(f->at_jumps, phase);
    return phase;
  case AST_JUMPBLOCK:
    phase = follow_from(f, inner, phase);
    return either_phase(phase, f->at_jumps);
  default:
    return follow_children(f, a, phase);
  }
}

static bool meets_other_clock(const lowering *l, const generated_clock *clock) {
  const waveform *own = &clock->played.wave;
  array_each (other, l->clocks) {
    const waveform *wave = &other->played.wave;
    uint64_t grid = common_divisor(grid_of(own), grid_of(wave));
    bool moves_alike = other->played.by_nba && other->kind == DRIVER_LOGIC;
    if (!moves_alike && own->first % grid == wave->first % grid)
      return true;
  }
  array_each (v, l->variables) /* an input may be a clock, of any period */
    if ((*v)->usage.sensed && !(*v)->usage.writers && (*v)->declaration &&
        ast_has((*v)->declaration, FLAG_isPrimaryIO))
      return true;
  return false;
}

bool coincidence_possible(const outset *o, ast **by_kind[PROCESS_KINDS],
                          const generated_clock *clock) {
  lowering *l = o->l;
  follower f = {l, outset_folder(o), &clock->played, .grid = grid_of(&clock->played.wave)};
  f.coincides = by_kind[PROCESS_DELAYED_WIRE] || meets_other_clock(l, clock);
  array_each (item, l->threads) {
    const thread *t = *item;
    f.at_jumps = NO_PHASE;
    if (!t->repeats)
      follow_from(&f, t->first, 0);
    else if (ast_child(t->process, LIST_sentreep) || !thread_needed(t->process))
      follow(&f, t->process, ANY_PHASE);
    else
      follow_loop(&f, t->first, 0);
  }
  static const process_kind blocks[] = {PROCESS_TRIGGERED, PROCESS_OBSERVED, PROCESS_REACTIVE};
  for (size_t k = 0; k < sizeof blocks / sizeof *blocks; k++)
    array_each (p, by_kind[blocks[k]]) {
      f.at_jumps = NO_PHASE;
      if (ast_contains(*p, AST_DELAY) || ast_contains(*p, AST_SAMPLED))
        follow(&f, *p, ANY_PHASE);
    }
  return f.coincides;
}
