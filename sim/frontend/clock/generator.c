#include "sim/frontend/clock/generator.h"

#include "sim/frontend/builtin/cover.h"
#include "sim/frontend/draft/resolve.h"
#include "sim/frontend/process/fork.h"
#include "sim/frontend/process/sensitivity.h"

typedef struct {
  lowering *l;
  ast ***by_kind;
  outset outset; /* made when the first script is played */
} finder;

static void add_clock(const finder *f, const played_clock *played, bool moves_first) {
  lowering *l = f->l;
  variable *v = played->variable;
  v->usage.pulses &= v->width > 1;
  const char *name = define_name(l, v, played->bit, 1);
  arrput(l->draft->inputs, ((input_port){name, 1, true, played->wave, v->at}));
  arrput(l->input_starts, patches_read(l, v->declared, played->bit, 1, number(l, v->width, 0)));
  generated_clock clock = {*played,
                           netlist_add_leaf(l->draft, OP_INPUT, array_count(l->draft->inputs) - 1),
                           played->by_nba ? DRIVER_NONBLOCKING : DRIVER_ACTIVE};
  bool setup_sees_change = outset_of(&f->outset, v)->read_in_setup && v->drivers;
  if (moves_first && !played->moves_at_zero && !setup_sees_change)
    clock.kind = DRIVER_LOGIC;
  arrput(l->clocks, clock);
}

/* Returns whether the process has nothing left to do. */
static bool try_script(finder *f, script s) {
  lowering *l = f->l;
  if (!f->outset.variables)
    f->outset = outset_find(l, f->by_kind);
  playing found = player_play(&f->outset, &s);
  bool moves_first = found.only_clocks || found.loop;
  array_each (clock, found.clocks)
    moves_first &= found.only_clocks || found.loop_time < clock->wave.first;
  array_each (clock, found.clocks)
    add_clock(f, clock, moves_first);
  bool any = found.clocks != NULL;
  /* The statements no longer run, so their coverage points count as hit once a clock has moved. */
  array_each (point, any ? found.covered : NULL) {
    const generated_clock *last = &arrlast(l->clocks);
    cover_while(l, *point, last->played.wave.level ? invert(l, last->input) : last->input);
  }
  if (any && found.loop) {
    found.loop->child = NULL;
    ast_set(found.loop, FLAG_PLAYED, true);
  }
  arrfree(found.clocks);
  arrfree(found.covered);
  return any && found.only_clocks;
}

static bool may_stop_branches(lowering *l, const ast *a) {
  return fork_is_kill(a) || is_disable(l, a) ||
         ast_any_child(child, a, may_stop_branches(l, child));
}

static bool may_repeat_delay(const ast *a) {
  return a->kind == AST_LOOP ? ast_contains(a, AST_DELAY)
                             : ast_any_child(child, a, may_repeat_delay(child));
}

/* Tries the branches of each fork that the process comes to once, at a known time. Returns false
 * from the first wait of an unknown length on. */
static bool try_branches(finder *f, script s, ast *a) {
  if (a->kind == AST_EVENTCONTROL || a->kind == AST_WAIT || a->kind == AST_LOOP)
    return !thread_needed(a);
  ast_each_child (child, a) {
    s.branch = child;
    if (child->list != LIST_forksp) {
      if (!try_branches(f, s, child))
        return false;
    } else if (may_repeat_delay(child)) {
      try_script(f, s);
      try_branches(f, s, child);
    }
  }
  return true;
}

/* Whether the block waits for one variable, which gets its first value at time zero. */
static bool wakes_itself(lowering *l, const ast *process) {
  const ast *item = ast_child(ast_child(process, LIST_sentreep), LIST_sensesp);
  const variable *v = variable_named(l, ast_child(item, LIST_sensp));
  if (!v || v->width != 1 || ast_next(item) || !level_is_sensitive(process) ||
      !ast_contains(process, AST_ASSIGNDLY) || !ast_contains(process, AST_DELAY))
    return false;
  if (!v->declared && !v->type->two_state)
    return v->start || (v->drivers && v->drivers->kind == DRIVER_PROCEDURE);
  node_id zero = l->zero;
  return (v->declared && sensitivity_initialisers_wake(l, v->declaration)) ||
         (!v->drivers &&
          patches_read(l, v->start, 0, 1, zero) != patches_read(l, v->declared, 0, 1, zero));
}

static bool try_thread(finder *f, const thread *t) {
  script s = {t->process, t->first, t->repeats, NULL};
  if (t->start || !ast_contains(t->process, AST_DELAY))
    return false;
  if (t->repeats && ast_child(t->process, LIST_sentreep))
    return wakes_itself(f->l, t->process) && try_script(f, s);
  if (t->repeats)
    return thread_needed(t->process) && try_script(f, s);
  if (!may_repeat_delay(t->process))
    return false;
  if (!may_stop_branches(f->l, t->process))
    try_branches(f, s, t->process);
  return try_script(f, s);
}

/* `assign #5 clk = ~clk` */
static bool feeds_itself(lowering *l, const ast *process) {
  const ast *s = ast_child(process, LIST_stmtsp);
  const variable *v = variable_under(l, ast_child(s, LIST_lhsp));
  const ast *read = ast_child(s, LIST_rhsp) ? ast_find(ast_child(s, LIST_rhsp), AST_VARREF) : NULL;
  return v && !ast_next(s) && v->width == 1 && (variable_named(l, read) == v);
}

static void try_blocks(finder *f, process_kind kind, bool (*may_run)(lowering *, const ast *)) {
  ast **kept = NULL;
  array_each (p, f->by_kind[kind])
    if (!may_run(f->l, *p) || !try_script(f, (script){*p, ast_child(*p, LIST_stmtsp), true, NULL}))
      arrput(kept, *p);
  arrfree(f->by_kind[kind]);
  f->by_kind[kind] = kept;
}

/* Clocks that are made by `<=` move together, so either all of them move first or none does. */
static void place_nba_clocks(const finder *f) {
  bool could_tell = false;
  array_each (clock, f->l->clocks)
    could_tell = could_tell || (clock->played.by_nba && clock->kind == DRIVER_LOGIC &&
                                coincidence_possible(&f->outset, f->by_kind, clock));
  array_each (clock, could_tell ? f->l->clocks : NULL)
    if (clock->played.by_nba)
      clock->kind = DRIVER_NONBLOCKING;
}

void generator_find_all(lowering *l, ast **by_kind[PROCESS_KINDS]) {
  finder f = {l, .by_kind = by_kind};
  thread **kept = NULL;
  array_each (t, l->threads)
    if (!try_thread(&f, *t))
      arrput(kept, *t);
  try_blocks(&f, PROCESS_TRIGGERED, wakes_itself);
  try_blocks(&f, PROCESS_DELAYED_WIRE, feeds_itself);
  played_clock *buffers = l->clocks ? buffer_find_all(&f.outset, by_kind) : NULL;
  array_each (buffer, buffers)
    add_clock(&f, buffer, true);
  if (buffers)
    arrfree(by_kind[PROCESS_DELAYED_WIRE]);
  arrfree(buffers);
  arrfree(l->threads);
  l->threads = kept;
  place_nba_clocks(&f);
  outset_free(&f.outset);
}

static void keep_part(lowering *l, driver d, uint32_t lsb, uint32_t end, driver **drivers) {
  if (lsb >= end)
    return;
  d.patch = patch_cut(l, &d.patch, lsb, end - lsb);
  arrput(*drivers, d);
}

void generator_drive_all(lowering *l) {
  array_each (clock, l->clocks) {
    variable *v = clock->played.variable;
    uint32_t bit = clock->played.bit;
    driver *drivers = NULL;
    array_each (d, v->drivers) {
      uint32_t lsb = d->patch.lsb, end = lsb + d->patch.width;
      if (d->kind == DRIVER_PROCEDURE) {
        arrput(drivers, *d);
        continue;
      }
      keep_part(l, *d, lsb, min_u32(end, bit), &drivers);
      keep_part(l, *d, max_u32(lsb, bit + 1), end, &drivers);
    }
    arrput(drivers, ((driver){clock->kind, l->one, {bit, 1, l->one, clock->input, clock->input}}));
    arrfree(v->drivers);
    v->drivers = drivers;
    if (clock->kind == DRIVER_NONBLOCKING)
      l->busy = either(l, l->busy, differs(l, clock->input, slice(l, v->placeholder, bit, 1)));
  }
}

const generated_clock *generator_clock(lowering *l, node_id signal) {
  array_each (clock, l->clocks)
    if (slice(l, clock->played.variable->placeholder, clock->played.bit, 1) == signal)
      return clock;
  return NULL;
}

uint64_t generator_period(lowering *l, node_id signal) {
  const generated_clock *clock = generator_clock(l, signal);
  return clock ? clock->played.wave.high + clock->played.wave.low : 0;
}
