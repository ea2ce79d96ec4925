/* The player knows the variables that only this process writes, and those that nothing writes. It
 * gives up at a wait or a branch that depends on anything else. Once it comes back to a delay with
 * the same values, the process repeats for ever, and a few more rounds show the waveforms. */
#include "sim/frontend/clock/player.h"

#include "sim/frontend/builtin/builtin_loop.h"
#include "sim/frontend/draft/uses.h"
#include "sim/frontend/execute/assign.h"
#include "sim/frontend/process/fork.h"
#include "sim/frontend/tree/source.h"

enum {
  WIDEST_CLOCK = 16,    /* a vector of clocks */
  MOST_PENDING = 8,     /* NBAs */
  PATIENT_WAITS = 1024, /* after these, a wide variable that still changes is taken for a count */
  MOST_EFFORT = 1 << 17,
  PERIODS_SHOWN = 3,
};
#define LONGEST_DELAY (UINT64_C(1) << 44)

/* The history of one bit. */
typedef struct {
  bool start; /* at the end of time zero */
  bool is_broken, by_nba, by_blocking, moves_at_zero;
  uint64_t edges[3], last_edge;
  uint32_t edge_count;
  uint32_t written; /* player.moment at its last assignment, or 0 */
} track;

/* A variable that the process names. */
typedef struct {
  variable *key;
  uint32_t references;
  uint64_t owned;             /* the bits that the process writes, and no other */
  uint64_t steady;            /* those that nothing writes */
  partial_value now, earlier; /* `earlier` is at the snapshot */
  const ast *opening;         /* by which another process changes it at time zero, or NULL */
  track *tracks;              /* for each bit; NULL if it cannot hold clocks */
} holding;

typedef struct {
  uint64_t wait; /* in ticks from now */
  holding *target;
  uint32_t lsb, width;
  node_id value;
} pending_nba;

typedef struct {
  const ast *delay;
  node_id carried; /* what `a = #5 b` is going to assign */
  uint32_t pending_count;
  pending_nba pending[MOST_PENDING];
} position;

typedef struct {
  ast *statement; /* a loop or a coverage point */
  uint32_t moment;
  uint64_t time;
} passage;

typedef struct {
  lowering *l;
  const outset *outset;
  const script *script;
  folder folder;
  holding *holdings; /* an stb_ds map */
  struct {
    const ast *key;
    bool value;
  } * own_sites;
  position at, snapshot;
  uint64_t time;
  uint32_t moment;      /* counts the statements */
  uint32_t last_action; /* the moment of the last that did more than drive own variables */
  uint32_t waits, snapshot_waits;
  uint32_t last_wait; /* 0 until the process is known to repeat */
  uint32_t periodic;  /* a moment from which it does */
  uint64_t periodic_time;
  bool may_have_ended; /* at a $finish of this time step */
  passage *loops;      /* that were never left, from the innermost */
  passage *covered;
} player;

typedef enum { GOES_ON, LEAVES_LOOP, GIVES_UP, REPEATS } outcome;

static node_id look_up(const folder *f, const variable *v, uint32_t lsb, uint32_t width) {
  player *p = (player *)f->context;
  const holding *h = hmgetp_null(p->holdings, (variable *)v);
  return h && h->owned ? partial_read(f->l, h->now, lsb, width)
                       : outset_look_up(p->outset, v, lsb, width);
}

static node_id known(player *p, node_id value) {
  node_id constant = fold_value(&p->folder, value);
  fold_forget(&p->folder);
  return constant;
}

static bool is_impure(const ast *a) {
  return a->kind == AST_EXPRSTMT || a->kind == AST_CCALL || a->kind == AST_CMETHODHARD ||
         a->kind == AST_INDEX || a->kind == AST_CUTINDEX || is_builtin_loop(a) ||
         (a->kind >= AST_CEXPR && a->kind <= AST_LAMBDAARGREF) ||
         (a->kind >= AST_POWD && a->kind <= AST_TOSTRINGN);
}

static node_id value_of(player *p, ast *a) {
  if (!a || ast_any(a, is_impure))
    return NO_NODE;
  execution run;
  execution_begin(p->l, &run, MODE_THREAD);
  node_id value = evaluate(p->l, a);
  execution_end(p->l);
  return known(p, value);
}

bool player_find_ticks(folder *f, const ast *delay, bool falls, uint64_t *ticks) {
  lowering *l = f->l;
  ast *length = (falls ? ast_child(delay, LIST_rhsp) : NULL) ?: ast_child(delay, LIST_lhsp);
  if (delay->kind != AST_DELAY || !length || ast_any(length, is_impure))
    return false;
  execution run;
  execution_begin(l, &run, MODE_THREAD);
  node_id value = fold_value(f, length_in_ticks(l, source_time_unit(l, delay), length));
  execution_end(l);
  fold_forget(f);
  return netlist_as_u64(l->draft, value, ticks) && *ticks < LONGEST_DELAY;
}

static void note_edge(player *p, track *t) {
  uint32_t n = t->edge_count++;
  if (n < 3)
    t->edges[n] = p->time;
  else if (p->time - t->last_edge != t->edges[2 - n % 2] - t->edges[1 - n % 2])
    t->is_broken = true;
  t->is_broken |= p->time == t->last_edge || p->may_have_ended;
  t->last_edge = p->time;
}

static void change(player *p, holding *h, uint32_t lsb, uint32_t width, node_id value, bool nba) {
  partial_value before = h->now;
  partial_write(p->l, &h->now, lsb, width, value);
  h->now.known &= h->owned | h->steady;
  h->now.value &= h->now.known;
  for (uint32_t i = lsb; h->tracks && i < lsb + width; i++) {
    track *t = &h->tracks[i];
    bool level = h->now.value >> i & 1;
    t->is_broken |= !(h->now.known >> i & 1) || (h->opening && level != t->start);
    if (level == (before.value >> i & 1))
      continue;
    if (p->time > 0) {
      *(nba ? &t->by_nba : &t->by_blocking) = true;
      note_edge(p, t);
    } else {
      t->is_broken |= t->moves_at_zero;
      t->moves_at_zero = nba;
      t->start = level;
    }
  }
}

/* Whether only this process can see the variable, and waves do not show it. */
static bool is_private(const holding *h) {
  return h->key->origin != ORIGIN_USER && h->references == h->key->usage.references;
}

static holding *take_target(player *p, variable *v, uint32_t lsb, uint32_t width) {
  holding *h = hmgetp_null(p->holdings, v);
  if (!h || bit_mask(lsb, width) & ~h->owned || !(h->tracks || is_private(h)))
    p->last_action = p->moment;
  for (uint32_t i = lsb; h && h->tracks && i < lsb + width; i++)
    h->tracks[i].written = p->moment;
  return h && h->owned ? h : NULL;
}

static bool jumps_out(const tree *t, const ast *a, const exit_target *blocks) {
  const exit_target here = {.outer = (exit_target *)blocks, .block = a};
  while (a->kind == AST_JUMPGO && blocks && blocks->block != tree_follow(t, a, FIELD_blockp))
    blocks = blocks->outer;
  if (a->kind == AST_JUMPGO)
    return !blocks;
  return ast_any_child(child, a, jumps_out(t, child, a->kind == AST_JUMPBLOCK ? &here : blocks));
}

static void forget_written(player *p, const ast *a) {
  holding *h =
      hmgeti(p->own_sites, a) >= 0 ? hmgetp_null(p->holdings, variable_named(p->l, a)) : NULL;
  array_each (site, h ? outset_of(p->outset, h->key)->sites : NULL)
    for (uint32_t i = 0; site->reference == a && i < h->key->width; i++)
      if (site->mask >> i & 1)
        change(p, h, i, 1, NO_NODE, false);
  ast_each_child (child, a)
    forget_written(p, child);
}

/* A statement that the player cannot follow is left to the process's thread. */
static outcome pass_over(player *p, const ast *s) {
  bool spawns = s->kind == AST_FORK && ast_text_is(s, FIELD_joinType, "JOIN_NONE");
  if (!spawns && (thread_needed(s) || jumps_out(p->l->tree, s, NULL)))
    return GIVES_UP;
  use *uses = find_uses(p->l, s);
  bool defers = false; /* its write would land at a time that the player does not know */
  for (ptrdiff_t i = 0; i < hmlen(uses); i++) {
    const holding *h = hmgetp_null(p->holdings, p->l->variables[uses[i].key]);
    defers |= h && h->owned && uses[i].value & USE_WRITTEN && ast_contains(s, AST_ASSIGNDLY);
  }
  for (ptrdiff_t i = 0; defers && i < hmlen(uses); i++) {
    holding *h = hmgetp_null(p->holdings, p->l->variables[uses[i].key]);
    if (h && uses[i].value & USE_WRITTEN) {
      change(p, h, 0, h->key->width, NO_NODE, false);
      h->owned = 0;
    }
  }
  hmfree(uses);
  forget_written(p, s);
  p->last_action = p->moment;
  p->may_have_ended |= ast_contains(s, AST_FINISH) || ast_contains(s, AST_FINISHFORK);
  return GOES_ON;
}

static void end_time_zero(player *p) {
  for (holding *h = p->holdings; h < p->holdings + hmlen(p->holdings); h++) {
    const ast *opening = h->opening;
    h->opening = NULL;
    if (!opening)
      continue;
    h->now = h->earlier;
    change(p, h, 0, h->key->width,
           resize(p->l, constant_value(p->l, ast_child(opening, LIST_rhsp)), h->key->width),
           opening->kind == AST_ASSIGNDLY);
  }
}

/* Makes the NBAs of the present time step. */
static void land(player *p) {
  uint32_t kept = 0;
  for (const pending_nba *w = p->at.pending; w < p->at.pending + p->at.pending_count; w++) {
    if (w->wait > 0)
      p->at.pending[kept++] = *w;
    else
      change(p, w->target, w->lsb, w->width, w->value, true);
  }
  p->at.pending_count = kept;
  if (p->time == 0)
    end_time_zero(p);
}

/* Moves on to the next time step, but by at most `ticks`. Returns how far. */
static uint64_t step_time(player *p, uint64_t ticks) {
  for (uint32_t i = 0; i < p->at.pending_count; i++)
    ticks = p->at.pending[i].wait < ticks ? p->at.pending[i].wait : ticks;
  for (uint32_t i = 0; i < p->at.pending_count; i++)
    p->at.pending[i].wait -= ticks;
  p->time += ticks;
  p->may_have_ended &= ticks == 0;
  return ticks;
}

static bool is_at_snapshot(const player *p) {
  const position *a = &p->at, *b = &p->snapshot;
  bool same = a->delay == b->delay && a->carried == b->carried &&
              a->pending_count == b->pending_count && p->time > 0;
  for (const pending_nba *x = a->pending, *y = b->pending;
       same && x < a->pending + a->pending_count; x++, y++)
    same = x->wait == y->wait && x->target == y->target && x->lsb == y->lsb &&
           x->width == y->width && x->value == y->value;
  for (const holding *h = p->holdings; same && h < p->holdings + hmlen(p->holdings); h++)
    same = h->now.value == h->earlier.value && h->now.known == h->earlier.known;
  return same;
}

/* Brent's search for a cycle: the snapshot is taken again after each power of two of waits. */
static outcome end_wait(player *p, const ast *delay) {
  p->at.delay = delay;
  p->waits++;
  if (p->last_wait)
    return p->waits == p->last_wait ? REPEATS : GOES_ON;
  if (is_at_snapshot(p)) {
    p->last_wait = p->waits + PERIODS_SHOWN * (p->waits - p->snapshot_waits);
    p->periodic = p->moment;
    p->periodic_time = p->time;
  } else if (p->waits >= 2 * p->snapshot_waits) {
    for (holding *h = p->holdings; h < p->holdings + hmlen(p->holdings); h++) {
      if (p->waits >= PATIENT_WAITS && !h->tracks && !is_private(h) &&
          h->now.value != h->earlier.value)
        h->now = (partial_value){0};
      h->earlier = h->now;
    }
    p->snapshot = p->at;
    p->snapshot_waits = p->waits;
  }
  return GOES_ON;
}

static outcome play_delay(player *p, const ast *delay, bool falls) {
  uint64_t ticks = 0;
  if (delay_only_yields(p->l, delay))
    return GOES_ON;
  if (!player_find_ticks(&p->folder, delay, falls, &ticks))
    return GIVES_UP;
  if (ticks == 0) /* whatever follows a #0 comes after the other processes */
    return p->time == 0 ? GOES_ON : GIVES_UP;
  while (ticks > 0) {
    land(p);
    ticks -= step_time(p, ticks);
  }
  return end_wait(p, delay);
}

/* `always @(clk) clk <= #5 ~clk` is woken by its own NBA. */
static outcome play_change(player *p, const ast *sensitivity) {
  const ast *signal = ast_child(ast_child(sensitivity, LIST_sensesp), LIST_sensp);
  const holding *h = hmgetp_null(p->holdings, variable_named(p->l, signal));
  if (!h || h->owned != bit_mask(0, h->key->width))
    return GIVES_UP;
  for (uint64_t before = h->now.value; h->now.value == before; land(p)) {
    if (!p->at.pending_count)
      return GIVES_UP;
    step_time(p, UINT64_MAX);
  }
  return h->now.known == h->owned ? end_wait(p, sensitivity) : GIVES_UP;
}

/* Makes or schedules the writes. `wait` applies to an NBA. */
static outcome assign(player *p, ast *s, node_id value, uint64_t wait) {
  lowering *l = p->l;
  ast *target = ast_child(s, LIST_lhsp);
  execution run;
  execution_begin(l, &run, MODE_THREAD);
  assign_value(l, target, value ?: resize(l, now(l), width_of(l, target)));
  if (run.writes || run.effects)
    p->last_action = p->moment;
  bool fits = true;
  for (const stored *x = store_list(l, run.flow.store); fits && x; x = x->next) {
    const patch *w = &x->patch;
    holding *h = take_target(p, x->variable, w->lsb, w->width);
    node_id bits_written = h && value && w->enable == l->one ? w->value : NO_NODE;
    bits_written = is_constant(l, bits_written) ? bits_written : NO_NODE;
    if (h && s->kind != AST_ASSIGNDLY)
      change(p, h, w->lsb, w->width, bits_written, false);
    else if (h && (fits = p->at.pending_count < MOST_PENDING))
      p->at.pending[p->at.pending_count++] = (pending_nba){wait, h, w->lsb, w->width, bits_written};
  }
  execution_end(l);
  return fits ? GOES_ON : GIVES_UP;
}

static bool is_plain_target(player *p, const ast *target) {
  if (target && target->kind == AST_CONCAT)
    return is_plain_target(p, ast_child(target, LIST_lhsp)) &&
           is_plain_target(p, ast_child(target, LIST_rhsp));
  return target && !ast_any(target, is_impure) &&
         outset_of(p->outset, variable_under(p->l, target)) &&
         lowering_type(p->l, target)->kind != TYPE_ARRAY;
}

static outcome play_assignment(player *p, ast *s) {
  ast *source = ast_child(s, LIST_rhsp);
  const ast *control = ast_child(s, LIST_timingControlp);
  if (!source || ast_any(source, is_impure) || !is_plain_target(p, ast_child(s, LIST_lhsp)))
    return s->kind == AST_ASSIGNW ? GIVES_UP : pass_over(p, s);
  if (s->kind == AST_ASSIGNW) {
    if (!control == !net_delay(p->l, s))
      return GIVES_UP;
    control = control ?: net_delay(p->l, s);
  }
  node_id value = value_of(p, source);
  uint64_t wait = 0;
  if (control && s->kind == AST_ASSIGNDLY)
    return player_find_ticks(&p->folder, control, false, &wait) ? assign(p, s, value, wait)
                                                                : pass_over(p, s);
  p->at.carried = value;
  outcome waited =
      control
          ? play_delay(p, control, s->kind == AST_ASSIGNW && netlist_is_zero(p->l->draft, value))
          : GOES_ON;
  p->at.carried = NO_NODE;
  return waited == GOES_ON ? assign(p, s, value, 0) : waited;
}

static outcome play(player *p, ast *s);

static outcome play_from(player *p, ast *first) {
  outcome result = GOES_ON;
  for (ast *s = first; s && result == GOES_ON; s = ast_next(s))
    result = play(p, s);
  return result;
}

static outcome play_loop(player *p, ast *s) {
  if (!thread_needed(s))
    return pass_over(p, s);
  passage entry = {s, p->moment, p->time};
  outcome result = GOES_ON;
  while (result == GOES_ON)
    result = play_from(p, ast_child(s, LIST_stmtsp));
  if (result == REPEATS)
    arrput(p->loops, entry);
  return result == LEAVES_LOOP ? GOES_ON : result;
}

static outcome play_test(player *p, ast *s) {
  node_id condition = value_of(p, ast_child(s, LIST_condp));
  bool holds = !netlist_is_zero(p->l->draft, condition);
  if (s->kind == AST_LOOPTEST)
    return !condition ? GIVES_UP : holds ? GOES_ON : LEAVES_LOOP;
  return condition ? play_from(p, ast_child(s, holds ? LIST_thensp : LIST_elsesp))
                   : pass_over(p, s);
}

static bool holds_node(const ast *a, const ast *inner) {
  return a == inner || ast_any_child(child, a, holds_node(child, inner));
}

static outcome play_fork(player *p, ast *s) {
  const ast *goal = p->script->branch;
  ast_each (branch_node, goal ? s : NULL, LIST_forksp) {
    if (!holds_node(branch_node, goal))
      continue;
    p->last_action = p->moment;
    outcome result = play_from(p, ast_child(s, LIST_stmtsp));
    result = result == GOES_ON ? play(p, branch_node) : result;
    return result == REPEATS ? REPEATS : GIVES_UP;
  }
  return pass_over(p, s);
}

static outcome play(player *p, ast *s) {
  if (++p->moment + p->folder.effort / 16 > MOST_EFFORT)
    return GIVES_UP;
  switch (s->kind) {
  case AST_COVERINC:
    arrput(p->covered, ((passage){s, p->moment, p->time}));
    return GOES_ON;
  case AST_COMMENT:
  case AST_VAR:
    return GOES_ON;
  case AST_ASSIGN:
  case AST_ASSIGNW:
  case AST_ASSIGNDLY:
    return play_assignment(p, s);
  case AST_DELAY: {
    outcome waited = play_delay(p, s, false);
    return waited == GOES_ON ? play_from(p, ast_child(s, LIST_stmtsp)) : waited;
  }
  case AST_BEGIN:
  case AST_INITIALAUTOMATICSTMT:
    return play_from(p, ast_child(s, LIST_stmtsp));
  case AST_JUMPBLOCK:
    return thread_needed(s) ? play_from(p, ast_child(s, LIST_stmtsp)) : pass_over(p, s);
  case AST_LOOP:
    return play_loop(p, s);
  case AST_IF:
  case AST_LOOPTEST:
    return play_test(p, s);
  case AST_FORK:
    return play_fork(p, s);
  default:
    return pass_over(p, s);
  }
}

/* Counts the references of the statements that the script may pass, and with `runs` notes their
 * writes. Returns false once it has come to the end of the script's branch. */
static bool survey(player *p, const ast *a, bool runs) {
  variable *v = variable_named(p->l, a);
  if (outset_of(p->outset, v)) {
    if (hmgeti(p->holdings, v) < 0)
      hmputs(p->holdings, (holding){.key = v});
    hmgetp(p->holdings, v)->references++;
    if (runs && ast_has(a, FLAG_WRITTEN))
      hmput(p->own_sites, a, true);
  }
  const ast *goal = p->script->branch;
  ast_each_child (child, a) {
    if (child->list == LIST_forksp && !(goal && holds_node(child, goal)))
      continue;
    if (!survey(p, child, runs) || child == goal)
      return false;
  }
  return true;
}

static void take_holding(player *p, holding *h) {
  lowering *l = p->l;
  const variable *v = h->key;
  const variable_outset *facts = outset_of(p->outset, v);
  uint64_t all = bit_mask(0, v->width), foreign = 0;
  partial_value start = {facts->start.value, facts->start.known | facts->blank};
  array_each (site, facts->sites) {
    if (hmgeti(p->own_sites, site->reference) >= 0)
      h->owned |= site->mask & all;
    else if (site->opening && !h->opening)
      h->opening = site->opening;
    else
      foreign |= site->mask;
  }
  h->owned &= ~foreign;
  h->steady = facts->start.known & ~facts->written;
  if (h->opening && h->owned != all)
    h->owned = 0;
  if (!h->owned ||
      (h->opening && partial_read(l, start, 0, v->width) ==
                         resize(l, constant_value(l, ast_child(h->opening, LIST_rhsp)), v->width)))
    h->opening = NULL;
  start.known &= h->owned | h->steady;
  start.value &= start.known;
  h->earlier = start;
  /* The order of two processes at time zero is open, so it must not matter. */
  h->now = h->opening ? (partial_value){start.value, 0} : start;
  if (!h->owned || v->origin != ORIGIN_USER || v->width > WIDEST_CLOCK)
    return;
  h->tracks = arena_new(&l->arena, track, v->width);
  for (uint32_t i = 0; i < v->width; i++)
    h->tracks[i] = (track){.start = start.value >> i & 1, .is_broken = !(start.known >> i & 1)};
}

static bool is_clock(const player *p, const variable *v, const track *t) {
  return !t->is_broken && t->last_edge > p->periodic_time && t->by_nba != t->by_blocking &&
         (t->by_nba || !t->moves_at_zero) && (v->width == 1 || v->usage.sensed);
}

static void list_clocks(player *p, const holding *h, played_clock **clocks) {
  for (uint32_t i = 0; h->tracks && i < h->key->width; i++) {
    const track *t = &h->tracks[i];
    uint64_t away = t->edges[1] - t->edges[0], back = t->edges[2] - t->edges[1];
    waveform wave = {t->start, t->edges[0], t->start ? back : away, t->start ? away : back};
    if (!is_clock(p, h->key, t)) {
      p->last_action = max_u32(p->last_action, t->written);
      continue;
    }
    /* The fastest comes first. */
    uint32_t at = 0;
    while (at < array_count(*clocks) &&
           (*clocks)[at].wave.high + (*clocks)[at].wave.low <= away + back)
      at++;
    played_clock found = {h->key, i, wave, t->by_nba, t->moves_at_zero};
    arrins(*clocks, at, found);
  }
}

static playing conclude(player *p) {
  playing result = {0};
  for (const holding *h = p->holdings; h < p->holdings + hmlen(p->holdings); h++)
    list_clocks(p, h, &result.clocks);
  result.only_clocks = p->last_action == 0;
  uint32_t from = result.only_clocks ? 0 : UINT32_MAX;
  array_each (loop, result.only_clocks ? NULL : p->loops)
    if (loop->moment <= p->periodic && loop->moment > p->last_action) {
      result.loop = loop->statement;
      result.loop_time = loop->time;
      from = loop->moment;
    }
  array_each (point, p->covered) {
    bool is_new = point->moment >= from;
    array_each (listed, result.covered)
      is_new &= *listed != point->statement;
    if (is_new)
      arrput(result.covered, point->statement);
  }
  return result;
}

playing player_play(const outset *o, const script *s) {
  player p = {.l = o->l, .outset = o, .script = s, .folder = {o->l, look_up, .context = &p}};
  bool runs = false;
  ast_each (statement_node, s->process, LIST_stmtsp) {
    runs |= statement_node == s->first;
    if (!survey(&p, statement_node, runs))
      break;
  }
  for (ptrdiff_t i = 0; i < hmlen(p.holdings); i++)
    take_holding(&p, &p.holdings[i]);
  const ast *sensitivity = ast_child(s->process, LIST_sentreep);
  outcome last = GOES_ON;
  do {
    last = play_from(&p, s->first);
    last = last == GOES_ON && sensitivity ? play_change(&p, sensitivity) : last;
  } while (last == GOES_ON && s->repeats);
  playing result = last == REPEATS ? conclude(&p) : (playing){0};
  hmfree(p.holdings);
  hmfree(p.own_sites);
  arrfree(p.loops);
  arrfree(p.covered);
  return result;
}
