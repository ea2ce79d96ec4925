/* After `@(posedge clk) #0`, the blocks that the edge woke have run, but their `<=` have not
 * landed. An edge-triggered block is lowered as one step that does both. So one that could tell the
 * difference must be a thread, which runs first and leaves its `<=` for later. */
#include "sim/frontend/process/classify.h"

#include "sim/frontend/draft/uses.h"
#include "sim/frontend/process/thread.h"

/* What happens between a zero delay and the next wait. */
typedef struct {
  lowering *l;
  bool *written, *read; /* by variable */
  bool prints, found;
} inactive_code;

/* How a process may have got to a statement. */
typedef struct {
  bool has_waited; /* so it may be past time zero */
  bool at_event;   /* its last wait was for an event, so a variable delay may be a #0 after it */
  bool inactive;   /* its last wait was a zero delay */
} moment;

static moment after_delay(lowering *l, const ast *delay, moment m) {
  const ast *length = ast_child(delay, LIST_lhsp);
  if (!length || delay_only_yields(l, delay))
    return m;
  if (length->kind != AST_CONST)
    return (moment){true, m.at_event, m.at_event || m.inactive};
  bool is_zero = constant_is_zero(l, length);
  return is_zero ? (moment){m.has_waited, m.at_event, m.has_waited} : (moment){.has_waited = true};
}

static moment either_moment(moment a, moment b) {
  return (moment){a.has_waited || b.has_waited, a.at_event || b.at_event, a.inactive || b.inactive};
}

static void note(inactive_code *c, const ast *a, moment m) {
  if (!m.inactive)
    return;
  uses_collect(c->l, a, c->written, USE_BLOCKING);
  uses_collect(c->l, a, c->read, USE_READ);
  c->prints |= ast_contains(a, AST_DISPLAY) || ast_contains(a, AST_IMPORT);
  c->found = true;
}

static moment follow(inactive_code *c, const ast *a, moment m) {
  if (!thread_needed(a)) {
    note(c, a, m);
    return m;
  }
  const ast *control = a->kind == AST_ASSIGN ? ast_child(a, LIST_timingControlp) : a;
  if (control && control->kind == AST_DELAY)
    m = after_delay(c->l, control, m);
  else if (a->kind == AST_ASSIGN || a->kind == AST_EVENTCONTROL || a->kind == AST_WAIT)
    m = (moment){true, true, a->kind == AST_WAIT && m.inactive};
  bool may_skip =
      a->kind == AST_IF || a->kind == AST_CASE || a->kind == AST_FORK || a->kind == AST_LOOP;
  moment after = m, arm = m;
  for (int round = 0; round < (a->kind == AST_LOOP || a->kind == AST_ALWAYS ? 2 : 1); round++)
    ast_each_child (child, a) {
      if (child->kind == AST_SENTREE)
        arm = (moment){true, true, false};
      else if (child != control)
        arm = follow(c, child, arm);
      if (may_skip && a->kind != AST_LOOP && (!ast_next(child) || a->kind != AST_IF)) {
        after = either_moment(after, arm);
        arm = m;
      }
    }
  return may_skip ? either_moment(after, arm) : arm;
}

static bool waits_on(lowering *l, const ast *a, const bool *set) {
  if (a->kind == AST_SENTREE || a->list == LIST_condp)
    return uses_any(l, a, set, USE_READ);
  return ast_any_child(
      child, a, (child->list != LIST_condp || a->kind == AST_WAIT) && waits_on(l, child, set));
}

/* Follows the writes forwards through logic and through the threads that they wake, and the reads
 * backwards through logic. */
static void spread(inactive_code *c, ast **by_kind[PROCESS_KINDS]) {
  for (bool grown = true; grown;) {
    grown = false;
    array_each (p, by_kind[PROCESS_LOGIC]) {
      if (uses_any(c->l, *p, c->written, USE_READ))
        grown |= uses_collect(c->l, *p, c->written, USE_WRITTEN);
      if (uses_any(c->l, *p, c->read, USE_WRITTEN))
        grown |= uses_collect(c->l, *p, c->read, USE_READ);
    }
    static const process_kind waiting[] = {PROCESS_INITIAL, PROCESS_THREAD};
    for (size_t i = 0; i < sizeof waiting / sizeof *waiting; i++)
      array_each (p, by_kind[waiting[i]])
        if (waits_on(c->l, *p, c->written))
          grown |= uses_collect(c->l, *p, c->written, USE_BLOCKING);
  }
}

/* The message of a failure is not part of the text. */
static bool prints_text(const ast *a) {
  if (a->kind == AST_DISPLAY)
    return !ast_next(a) || ast_next(a)->kind != AST_STOP;
  return a->kind == AST_IMPORT || ast_any_child(child, a, prints_text(child));
}

static bool could_tell(inactive_code *c, const ast *process) {
  ast_each (s, process, LIST_stmtsp)
    if (uses_any(c->l, s, c->written, USE_READ | USE_BLOCKING) ||
        uses_any(c->l, s, c->read, USE_BLOCKING) || (c->prints && prints_text(s)))
      return true;
  return false;
}

void classify_zero_delays(lowering *l, ast **by_kind[PROCESS_KINDS]) {
  uint32_t count = array_count(l->variables) + 1;
  inactive_code c = {l, arena_new(&l->arena, bool, count), arena_new(&l->arena, bool, count), false,
                     false};
  array_each (p, by_kind[PROCESS_INITIAL])
    follow(&c, *p, (moment){0});
  array_each (p, by_kind[PROCESS_THREAD])
    follow(&c, *p, (moment){0});
  if (!c.found)
    return;
  spread(&c, by_kind);
  ast **candidates = by_kind[PROCESS_TRIGGERED];
  by_kind[PROCESS_TRIGGERED] = NULL;
  array_each (p, candidates) {
    /* An assertion reads sampled values, which no assignment of this time step changes. */
    bool moves = !ast_contains(*p, AST_SAMPLED) && could_tell(&c, *p);
    arrput(by_kind[moves ? PROCESS_THREAD : PROCESS_TRIGGERED], *p);
  }
  arrfree(candidates);
}
