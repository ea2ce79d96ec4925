/* Lowers each sort of process in turn. */
#include "sim/frontend/process/process.h"

#include "sim/frontend/draft/uses.h"
#include "sim/frontend/execute/assign.h"
#include "sim/frontend/execute/procedure.h"
#include "sim/frontend/process/edge.h"
#include "sim/frontend/process/journal.h"
#include "sim/frontend/process/level.h"
#include "sim/frontend/process/postponed.h"
#include "sim/frontend/process/sensitivity.h"
#include "sim/frontend/process/thread.h"

/* False if the process turns out to need a state machine. */
static bool lower_at_once(lowering *l, ast *process, execution_mode mode, node_id trigger) {
  execution run;
  execution_begin(l, &run, mode);
  run.process = process;
  if (mode == MODE_TRIGGERED) {
    use *uses = find_uses(l, process);
    for (ptrdiff_t i = 0; i < hmlen(uses); i++)
      if (uses[i].value & USE_WRITTEN)
        l->variables[uses[i].key]->assigned_by = process;
    hmfree(uses);
    l->reader = process;
  }
  execute_block(l, process);
  if (mode == MODE_COMBINATIONAL && !run.retry && !level_is_idempotent(l, process))
    run.retry = true;
  if (!run.retry)
    process_commit(l, trigger);
  execution_end(l);
  l->reader = NULL;
  return !run.retry;
}

/* Whether a statement of an initial block must wait for the first point of time. At time zero, a
 * `<=` acts as `=` unless something could tell the difference. */
static bool needs_time(lowering *l, const ast *s, use *uses) {
  if (s->kind == AST_FIREEVENT)
    return true;
  if (s->kind == AST_ASSIGNDLY) {
    const variable *v = variable_under(l, ast_child(s, SLOT_lhsp));
    if (!v || ast_child(s, SLOT_timingControlp) || hmget(uses, v->index) & USE_READ ||
        (l->has_threads && v->memory == NO_INDEX))
      return true;
  }
  ast_each_child (child, s)
    if (needs_time(l, child, uses))
      return true;
  return false;
}

/* The first statement that set-up leaves to a state machine, or NULL. */
static ast *find_timed_part(lowering *l, const ast *process) {
  use *uses = find_uses(l, process);
  ast *s = ast_child(process, SLOT_stmtsp);
  while (s && !thread_needed(s) && !needs_time(l, s, uses))
    s = ast_next(s);
  hmfree(uses);
  return s;
}

static bool may_write_file(const ast *s) {
  return ast_contains(s, AST_WRITEMEM) || ast_contains(s, AST_FOPEN) ||
         ast_contains(s, AST_FOPENMCD) || ast_contains(s, AST_CCALL);
}

static void lower_initial(lowering *l, ast *process, bool declared) {
  ast *timed = find_timed_part(l, process);
  bool folding = true;
  l->procedure = process;
  for (ast *s = ast_child(process, SLOT_stmtsp); s != timed; s = ast_next(s)) {
    folding = folding && procedure_fold(l, s, declared);
    if (!folding)
      procedure_add(l, s);
  }
  /* Until the first wait it is still time zero, and lanes share what set-up reads. But a read
   * must not get ahead of a write to its file. */
  for (ast *s = timed; s && !thread_needed(s) && !may_write_file(s); s = ast_next(s))
    if (s->kind == AST_READMEM && !ast_contains(ast_child(s, SLOT_filenamep), AST_VARREF)) {
      procedure_add(l, s);
      *s = (ast){.kind = AST_COMMENT, .next = s->next, .name = "", .slot = s->slot};
    }
  node_id goes_on = procedure_end(l);
  if (timed)
    thread_add_started(l, process, timed, goes_on);
}

static void survey_all(lowering *l, ast **sorted[SORT_COUNT]) {
  for (process_sort sort = 0; sort < SORT_COUNT; sort++)
    array_each (p, sorted[sort]) {
      bool waits = thread_needed(*p);
      bool once = (sort <= SORT_INITIAL && !waits) || sort == SORT_FINAL;
      bool logic = sort == SORT_LOGIC || sort == SORT_DELAYED_WIRE;
      l->has_threads |= waits;
      variable_survey(l, *p, once ? USER_SETUP : logic ? USER_COMBINATIONAL : USER_RUN_TIME);
      force_collect(l, *p);
      if (sort != SORT_FINAL)
        effect_keep_endings(l, *p);
    }
  effect_keep_folded_endings(l);
  variable_allocate_all(l);
  array_each (p, sorted[SORT_POSTPONED])
    postponed_declare(l, *p);
  force_allocate(l);
}

static void set_declared_values(lowering *l) {
  for (uint32_t i = 0; i < array_count(l->variables); i++) {
    variable *v = l->variables[i];
    ast *value = ast_child(v->declaration, SLOT_valuep);
    bool wanted =
        v->usage.read || (value && value->kind == AST_CONST && v->type->kind == TYPE_BITS);
    if (value && wanted && (v->placeholder || v->memory != NO_INDEX))
      procedure_set_declared(l, v, value);
    const type *t = v->container && v->type->element ? v->type->element : v->type;
    if (t->has_defaults && !value && v->placeholder)
      procedure_set_declared(l, v, NULL);
    else if (t->has_defaults && !value)
      lowering_refuse(l, v->declaration, "%s, a large array of structs whose members have defaults",
                      v->name);
  }
}

/* A process of a late region that waits is a thread, which starts when this flips. */
static variable *late_start(lowering *l, const ast *process) {
  return variable_for_site(l, process, 0, "$start", 1);
}

static void add_late_threads(lowering *l, ast **sorted[SORT_COUNT]) {
  for (process_sort sort = SORT_OBSERVED; sort <= SORT_REACTIVE; sort++)
    array_each (p, sorted[sort])
      if (thread_needed(*p))
        thread_add_started(l, *p, NULL,
                           edge_changed(l, late_start(l, *p)->placeholder, REGION_ACTIVE, *p));
}

/* Such a process notes its trigger, and runs once REGION_NBA has nothing else to do. */
static void lower_late(lowering *l, ast **processes) {
  node_id quiet = invert(l, l->busy);
  array_each (p, processes) {
    const ast *sensitivity = ast_child(*p, SLOT_sentreep);
    node_id runs = quiet;
    variable *start = thread_needed(*p) ? late_start(l, *p) : NULL;
    if ((*p)->variable_id) {
      variable *count = action_count(l, *p);
      runs = both(l, quiet, any(l, count->placeholder));
      variable_drive(l, count, DRIVER_NONBLOCKING, runs,
                     count->width == 1 ? l->zero : apply_number(l, OP_SUB, count->placeholder, 1));
      l->busy = either(l, l->busy, any(l, count->placeholder));
    } else if (sensitivity) {
      variable *pending = variable_create(l, "$pending", 1, *p);
      node_id trigger = edge_any(l, sensitivity, REGION_NBA);
      runs = both(l, quiet, pending->placeholder);
      variable_drive(l, pending, DRIVER_NONBLOCKING, either(l, trigger, runs), trigger);
      l->busy = either(l, l->busy, either(l, trigger, pending->placeholder));
    }
    if (start)
      variable_drive(l, start, DRIVER_NONBLOCKING, runs, invert(l, start->placeholder));
    else if (!lower_at_once(l, *p, MODE_TRIGGERED, runs))
      lowering_refuse(l, *p, "an unbounded loop in a clocking block or an assertion's action");
  }
}

static void lower_all_late(lowering *l, ast **sorted[SORT_COUNT]) {
  if (!sorted[SORT_OBSERVED] && !sorted[SORT_REACTIVE] && !sorted[SORT_POSTPONED])
    return;
  if (l->defers != l->zero) {
    variable *deferred = variable_create(l, "$deferred", 1, NULL);
    variable_drive(l, deferred, DRIVER_ACTIVE, l->defers, l->one);
    variable_drive(l, deferred, DRIVER_NONBLOCKING, l->one, l->zero);
    l->busy = either(l, l->busy, deferred->placeholder);
  }
  for (process_sort sort = SORT_OBSERVED; sort <= SORT_REACTIVE; sort++)
    lower_late(l, sorted[sort]);
  postponed_lower_all(l);
}

static void lower_run_time(lowering *l, ast **sorted[SORT_COUNT]) {
  array_each (p, sorted[SORT_LOGIC])
    if (!lower_at_once(l, *p, MODE_COMBINATIONAL, l->one))
      thread_add(l, *p, NULL);
  array_each (p, sorted[SORT_THREAD])
    thread_add(l, *p, NULL);
  array_each (p, sorted[SORT_TRIGGERED]) {
    node_id trigger = sensitivity_trigger(l, *p, REGION_NBA);
    if (lower_at_once(l, *p, MODE_TRIGGERED, trigger))
      l->busy = either(l, l->busy, trigger);
    else
      thread_add(l, *p, NULL);
    assertion_cancel_attempts(l, *p);
  }
  process_forget_earlier(l);
  array_each (p, sorted[SORT_DELAYED_WIRE])
    ast_each (s, *p, SLOT_stmtsp)
      lower_delayed_wire(l, s);
  add_late_threads(l, sorted);
  thread_lower_all(l);
  process_forget_earlier(l);
  posting_lower_all(l);
  journal_lower_all(l);
  process_forget_earlier(l);
  lower_all_late(l, sorted);
  process_forget_earlier(l);
  array_each (write, l->later_writes)
    arrput(l->draft->writes, *write);
}

void process_lower_all(lowering *l, ast **processes) {
  ast **sorted[SORT_COUNT] = {0};
  sort_processes(l, processes, sorted);
  survey_all(l, sorted);
  floating_allocate(l, processes);
  signals_add_inputs(l);
  set_declared_values(l);
  for (process_sort sort = SORT_CONSTANT; sort <= SORT_INITIAL; sort++)
    array_each (p, sorted[sort])
      lower_initial(l, *p, sort != SORT_INITIAL);
  lower_run_time(l, sorted);
  l->in_final = true;
  array_each (p, sorted[SORT_FINAL]) {
    l->procedure = *p;
    ast_each (s, *p, SLOT_stmtsp)
      procedure_add(l, s);
    procedure_end(l);
  }
  l->in_final = false;
  variable_count_versions(l);
  sensitivity_track_first_values(l);
  lower_wake(l);
  for (process_sort sort = 0; sort < SORT_COUNT; sort++)
    arrfree(sorted[sort]);
}
