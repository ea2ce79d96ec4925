/* Decides how each process is lowered: as logic, as one edge-triggered step, or as a thread. */
#include "sim/frontend/process/classify.h"

#include "sim/frontend/draft/uses.h"
#include "sim/frontend/process/resolution.h"
#include "sim/frontend/process/thread.h"

static bool has_delayed_net(lowering *l, const ast *target) {
  if (target && target->kind == AST_CONCAT)
    return has_delayed_net(l, ast_child(target, LIST_lhsp)) ||
           has_delayed_net(l, ast_child(target, LIST_rhsp));
  const variable *v = variable_under(l, target);
  return v && ast_child(v->declaration, LIST_delayp);
}

ast *net_delay(lowering *l, const ast *s) {
  const ast *target = ast_child(s, LIST_lhsp);
  const variable *v = variable_under(l, target);
  if (!v && has_delayed_net(l, target))
    lowering_refuse(l, s, "an assignment to a concatenation of nets that have delays");
  return v ? ast_child(v->declaration, LIST_delayp) : NULL;
}

bool wire_is_delayed(lowering *l, const ast *s) {
  return s->kind == AST_ASSIGNW && (ast_child(s, LIST_timingControlp) || net_delay(l, s));
}

static bool waits_for_event(lowering *l, const ast *sensitivity) {
  ast_each (item, sensitivity, LIST_sensesp)
    if (lowering_type(l, ast_child(item, LIST_sensp))->kind == TYPE_EVENT)
      return true;
  return false;
}

static process_kind kind_of_always(lowering *l, const ast *process) {
  const ast *sensitivity = ast_child(process, LIST_sentreep);
  if (ast_any_child(s, process, wire_is_delayed(l, s)))
    return PROCESS_DELAYED_WIRE;
  if (thread_needed(process) || waits_for_event(l, sensitivity))
    return PROCESS_THREAD;
  return level_is_sensitive(process) ? PROCESS_LOGIC : PROCESS_TRIGGERED;
}

/* Verilator turns `assign w = 1;` into an initial block, which lies at the same line and column as
 * its assignment. */
static bool is_constant_wire(const ast *process) {
  const ast *s = process->child;
  const ast *value = ast_child(s, LIST_rhsp);
  return value && value->kind == AST_CONST && s->kind == AST_ASSIGN && !s->next &&
         !ast_child(s, LIST_timingControlp) && s->line == process->line &&
         s->column == process->column;
}

static process_kind kind_of(lowering *l, const ast *process) {
  switch (process->kind) {
  case AST_ALWAYS:
    return kind_of_always(l, process);
  case AST_INITIALSTATIC:
  case AST_INITIALAUTOMATIC:
    return PROCESS_STATIC;
  case AST_INITIAL:
    return is_constant_wire(process) ? PROCESS_CONSTANT : PROCESS_INITIAL;
  case AST_ALWAYSOBSERVED:
    return PROCESS_OBSERVED;
  case AST_ALWAYSREACTIVE:
    return PROCESS_REACTIVE;
  case AST_ALWAYSPOSTPONED:
    return PROCESS_POSTPONED;
  case AST_FINAL:
    return PROCESS_FINAL;
  default:
    return PROCESS_KINDS;
  }
}

/* Which variables something waits on, directly or through combinational logic. */
typedef struct {
  lowering *l;
  bool *sensed;    /* by variable */
  ast ***logic;    /* by variable: an stb_ds array of the combinational processes that write it */
  uint32_t *queue; /* stb_ds */
} sensing;

static void sense_all(sensing *s, const ast *a) {
  const variable *v =
      a->kind == AST_VARREF && ast_has(a, FLAG_READ) ? variable_under(s->l, a) : NULL;
  if (v && !s->sensed[v->index]) {
    s->sensed[v->index] = true;
    arrput(s->queue, v->index);
  }
  ast_each_child (child, a)
    sense_all(s, child);
}

static void sense_waits(sensing *s, const ast *a) {
  if (a->kind == AST_SENTREE || a->kind == AST_WAIT)
    sense_all(s, a->kind == AST_WAIT && a->child ? a->child : a);
  ast_each_child (child, a)
    sense_waits(s, child);
}

static bool *find_sensed(lowering *l, ast **by_kind[PROCESS_KINDS]) {
  uint32_t count = array_count(l->variables) + 1;
  sensing s = {l, arena_new(&l->arena, bool, count), arena_new(&l->arena, ast **, count), NULL};
  array_each (p, by_kind[PROCESS_LOGIC]) {
    use *uses = find_uses(l, *p);
    for (ptrdiff_t i = 0; i < hmlen(uses); i++)
      if (uses[i].value & USE_WRITTEN)
        arrput(s.logic[uses[i].key], *p);
    hmfree(uses);
  }
  for (process_kind kind = 0; kind < PROCESS_KINDS; kind++)
    array_each (p, kind == PROCESS_LOGIC ? NULL : by_kind[kind])
      sense_waits(&s, *p);
  while (arrlen(s.queue)) {
    ast **writers = s.logic[arrpop(s.queue)];
    array_each (p, writers)
      if (!ast_has(*p, FLAG_SENSED)) {
        ast_set(*p, FLAG_SENSED, true);
        sense_all(&s, *p);
      }
  }
  for (uint32_t i = 0; i < count; i++)
    arrfree(s.logic[i]);
  arrfree(s.queue);
  array_each (v, l->variables)
    (*v)->usage.sensed = s.sensed[(*v)->index];
  return s.sensed;
}

/* Makes a thread of each edge-triggered block that assigns a marked variable with `=`. */
static void promote_writers(lowering *l, ast **by_kind[PROCESS_KINDS], const bool *marked) {
  ast **kept = NULL;
  array_each (p, by_kind[PROCESS_TRIGGERED]) {
    if (uses_any(l, *p, marked, USE_BLOCKING))
      arrput(by_kind[PROCESS_THREAD], *p);
    else
      arrput(kept, *p);
  }
  arrfree(by_kind[PROCESS_TRIGGERED]);
  by_kind[PROCESS_TRIGGERED] = kept;
}

/* Whether the process can run again and again before REGION_NBA: on levels, or after #0. */
static bool runs_in_bursts(lowering *l, const ast *a, bool is_process) {
  if (a->kind == AST_DELAY && constant_is_zero(l, ast_child(a, LIST_lhsp)))
    return true;
  ast_each (item, is_process ? ast_child(a, LIST_sentreep) : NULL, LIST_sensesp)
    if (ast_text_is(item, FIELD_edgeType, "CHANGED"))
      return true;
  return ast_any_child(child, a, runs_in_bursts(l, child, false));
}

/* By variable: whether such a process assigns it with `=`. */
static bool *find_pulsing(lowering *l, ast **by_kind[PROCESS_KINDS]) {
  static const process_kind kinds[] = {PROCESS_THREAD, PROCESS_INITIAL};
  bool *pulsing = arena_new(&l->arena, bool, array_count(l->variables) + 1);
  for (size_t k = 0; k < sizeof kinds / sizeof *kinds; k++)
    array_each (p, by_kind[kinds[k]])
      if (runs_in_bursts(l, *p, true))
        uses_collect(l, *p, pulsing, USE_BLOCKING);
  array_each (v, l->variables)
    (*v)->usage.pulses = pulsing[(*v)->index];
  return pulsing;
}

void classify_processes(lowering *l, ast **processes, ast **by_kind[PROCESS_KINDS]) {
  array_each (p, processes) {
    process_kind kind = kind_of(l, *p);
    if (kind == PROCESS_KINDS)
      lowering_refuse_node(l, *p);
    else if (ast_child(*p, LIST_stmtsp))
      arrput(by_kind[kind], *p);
  }
  resolution_drop_idle(l, by_kind);
  classify_level_blocks(l, by_kind);
  /* A block that makes a clock with `=` must act before the non-blocking updates of the same edge,
   * so that what the new clock triggers still sees the old values. */
  promote_writers(l, by_kind, find_sensed(l, by_kind));
  /* A block that also assigns a glitching signal must run in order with the threads that glitch it.
   */
  promote_writers(l, by_kind, find_pulsing(l, by_kind));
  classify_zero_delays(l, by_kind);
}
