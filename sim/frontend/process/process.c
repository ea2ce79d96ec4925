/* Lowers each kind of process in turn. */
#include "sim/frontend/process/process.h"
#include "sim/frontend/constraint/randomize.h"
#include "sim/frontend/objects/objects.h"

#include "sim/frontend/clock/delayed_flop.h"
#include "sim/frontend/clock/generator.h"
#include "sim/frontend/draft/taps.h"
#include "sim/frontend/draft/uses.h"
#include "sim/frontend/execute/assign.h"
#include "sim/frontend/execute/procedure.h"
#include "sim/frontend/host/harness_tree.h"
#include "sim/frontend/process/classify.h"
#include "sim/frontend/process/delay_line.h"
#include "sim/frontend/process/edge.h"
#include "sim/frontend/process/postponed.h"
#include "sim/frontend/process/sensitivity.h"
#include "sim/frontend/process/shared_delay.h"
#include "sim/frontend/process/thread.h"
#include "sim/frontend/process/write_log.h"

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
  bool must_post = !run.retry && !delayed_flop_commit(l, process, trigger);
  if (!run.retry && !must_post)
    process_commit(l, trigger);
  execution_end(l);
  l->reader = NULL;
  return must_post ? lower_at_once(l, process, mode, trigger) : !run.retry;
}

/* Whether a statement of an initial block must wait for the first time step. At time zero, a
 * `<=` acts as `=` unless something could tell the difference. */
static bool needs_time(lowering *l, const ast *s, use *uses) {
  if (s->kind == AST_FIREEVENT)
    return true;
  if (s->kind == AST_ASSIGNDLY) {
    const variable *v = variable_under(l, ast_child(s, LIST_lhsp));
    if (!v || ast_child(s, LIST_timingControlp) || hmget(uses, v->index) & USE_READ ||
        (l->has_threads && v->memory == NO_INDEX))
      return true;
  }
  return ast_any_child(child, s, needs_time(l, child, uses));
}

/* The first statement that set-up leaves to a state machine, or NULL. */
static ast *find_timed_part(lowering *l, const ast *process) {
  use *uses = find_uses(l, process);
  ast *s = ast_child(process, LIST_stmtsp);
  while (s && !thread_needed(s) && !needs_time(l, s, uses))
    s = ast_next(s);
  hmfree(uses);
  return s;
}

static bool may_write_file(const ast *s) {
  return ast_contains(s, AST_WRITEMEM) || ast_contains(s, AST_FOPEN) ||
         ast_contains(s, AST_FOPENMCD) || ast_contains(s, AST_CCALL) ||
         ast_contains(s, AST_IMPORT) || ast_contains(s, AST_SYSTEMF) ||
         ast_contains(s, AST_SYSTEMT);
}

/* In `int n = f(5);` the argument has one writer and a constant start, yet `f` may count it down.
 * So the statements that are not folded count as another writer. */
static void count_second_writer(lowering *l, const ast *a) {
  variable *v = ast_has(a, FLAG_WRITTEN) ? variable_named(l, a) : NULL;
  if (v && v->declared && v->usage.writers == 1)
    v->usage.writers++;
  ast_each_child (child, a)
    count_second_writer(l, child);
}

static void lower_initial(lowering *l, ast *process, bool declared) {
  ast *timed = find_timed_part(l, process);
  ast *unfolded = ast_child(process, LIST_stmtsp);
  l->procedure = process;
  while (unfolded != timed && procedure_fold(l, unfolded, declared))
    unfolded = ast_next(unfolded);
  for (ast *s = declared ? unfolded : NULL; s; s = ast_next(s))
    count_second_writer(l, s);
  for (ast *s = unfolded; s != timed; s = ast_next(s))
    procedure_add(l, s);
  /* A $readmem before the first wait moves into set-up, so that lanes share what it reads. It must
   * not move ahead of a write to its file. */
  for (ast *s = timed; s && !thread_needed(s) && !may_write_file(s); s = ast_next(s))
    if (s->kind == AST_READMEM && !ast_contains(ast_child(s, LIST_filenamep), AST_VARREF)) {
      procedure_add(l, s);
      *s = (ast){.kind = AST_COMMENT, .next = s->next, .name = "", .list = s->list};
    }
  node_id goes_on = procedure_end(l);
  if (timed)
    thread_add(l, process, timed, goes_on);
}

static void survey_all(lowering *l, ast **by_kind[PROCESS_KINDS]) {
  for (process_kind kind = 0; kind < PROCESS_KINDS; kind++)
    array_each (p, by_kind[kind]) {
      bool waits = thread_needed(*p);
      bool once = (kind <= PROCESS_INITIAL && !waits) || kind == PROCESS_FINAL;
      bool logic = kind == PROCESS_LOGIC || kind == PROCESS_DELAYED_WIRE;
      l->has_threads |= waits && !harness_is_process(l, *p);
      variable_survey(l, *p, once ? USER_SETUP : logic ? USER_COMBINATIONAL : USER_RUN_TIME);
      force_collect(l, *p);
      if (kind != PROCESS_FINAL)
        effect_keep_endings(l, *p);
    }
  objects_survey_collectors(l);
  effect_keep_folded_endings(l);
  variable_allocate_all(l);
  array_each (p, by_kind[PROCESS_POSTPONED])
    postponed_declare(l, *p);
  force_allocate(l);
  taps_add(l);
}

static void set_declared_values(lowering *l) {
  for (uint32_t i = 0; i < array_count(l->variables); i++) {
    variable *v = l->variables[i];
    ast *value = ast_child(v->declaration, LIST_valuep);
    bool wanted =
        v->usage.read || (value && value->kind == AST_CONST && v->type->kind == TYPE_BITS);
    if (value && wanted && (v->placeholder || v->memory != NO_INDEX))
      procedure_set_declared(l, v, value);
    const type *t = v->container && v->type->element ? v->type->element : v->type;
    if (t->has_defaults && !value && v->placeholder)
      procedure_set_declared(l, v, NULL);
    else if (t->has_defaults && !value && (v->memory != NO_INDEX || v->container))
      lowering_refuse(l, v->declaration, "%s, a large array of structs whose members have defaults",
                      v->name);
  }
}

/* An Observed or Reactive process that waits is a thread, which starts when this bit flips. */
static variable *late_start(lowering *l, const ast *process) {
  return variable_for_site(l, process, 0, "$start", 1);
}

static void add_late_threads(lowering *l, ast **by_kind[PROCESS_KINDS]) {
  for (process_kind kind = PROCESS_OBSERVED; kind <= PROCESS_REACTIVE; kind++)
    array_each (p, by_kind[kind])
      if (thread_needed(*p))
        thread_add(l, *p, NULL, edge_changed(l, late_start(l, *p)->placeholder, REGION_ACTIVE, *p));
}

/* A process of the Observed or Reactive region notes its trigger, and runs once REGION_NBA has
 * nothing else to do. */
static void lower_late(lowering *l, ast **processes) {
  node_id quiet = invert(l, l->busy);
  array_each (p, processes) {
    const ast *sensitivity = ast_child(*p, LIST_sentreep);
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

static void lower_all_late(lowering *l, ast **by_kind[PROCESS_KINDS]) {
  if (!by_kind[PROCESS_OBSERVED] && !by_kind[PROCESS_REACTIVE] && !by_kind[PROCESS_POSTPONED])
    return;
  if (l->defers != l->zero) {
    variable *deferred = variable_create(l, "$deferred", 1, NULL);
    variable_drive(l, deferred, DRIVER_ACTIVE, l->defers, l->one);
    variable_drive(l, deferred, DRIVER_NONBLOCKING, l->one, l->zero);
    l->busy = either(l, l->busy, deferred->placeholder);
  }
  for (process_kind kind = PROCESS_OBSERVED; kind <= PROCESS_REACTIVE; kind++)
    lower_late(l, by_kind[kind]);
  postponed_lower_all(l);
}

static void lower_run_time(lowering *l, ast **by_kind[PROCESS_KINDS]) {
  array_each (p, by_kind[PROCESS_TRIGGERED])
    delay_line_find_all(l, *p);
  array_each (p, by_kind[PROCESS_LOGIC])
    if (!lower_at_once(l, *p, MODE_COMBINATIONAL, l->one))
      thread_add(l, *p, NULL, NO_NODE);
  array_each (p, by_kind[PROCESS_THREAD])
    thread_add(l, *p, NULL, NO_NODE);
  if (!l->harness) /* which decides when time passes */
    generator_find_all(l, by_kind);
  array_each (p, by_kind[PROCESS_TRIGGERED]) {
    node_id trigger = sensitivity_trigger(l, *p, REGION_NBA);
    if (lower_at_once(l, *p, MODE_TRIGGERED, trigger))
      l->busy = either(l, l->busy, trigger);
    else
      thread_add(l, *p, NULL, NO_NODE);
    assertion_cancel_attempts(l, *p);
  }
  process_forget_earlier(l);
  array_each (p, by_kind[PROCESS_DELAYED_WIRE])
    ast_each (s, *p, LIST_stmtsp)
      lower_delayed_wire(l, s);
  add_late_threads(l, by_kind);
  shared_delays_find(l);
  thread_lower_all(l);
  process_forget_earlier(l);
  shared_delays_lower_all(l);
  posting_lower_all(l);
  delayed_flop_lower_all(l);
  generator_drive_all(l);
  write_log_lower_all(l);
  process_forget_earlier(l);
  lower_all_late(l, by_kind);
  process_forget_earlier(l);
  array_each (write, l->later_writes)
    arrput(l->draft->writes, *write);
}

/* An initializer may read a constant wire, but does not outlast one that drives its variable. */
static void lower_initializers(lowering *l, ast **by_kind[PROCESS_KINDS]) {
  bool *initialized = arena_new(&l->arena, bool, array_count(l->variables) + 1);
  array_each (p, by_kind[PROCESS_CONSTANT])
    lower_initial(l, *p, true);
  if (l->harness)
    harness_lower_start(l);
  array_each (p, by_kind[PROCESS_STATIC]) {
    lower_initial(l, *p, true);
    uses_collect(l, *p, initialized, USE_WRITTEN);
  }
  array_each (p, by_kind[PROCESS_CONSTANT])
    if (uses_any(l, *p, initialized, USE_WRITTEN))
      lower_initial(l, *p, true);
}

/* As in Verilator, those that never wait go first. So a RAM model has cleared its array before a
 * testbench loads that and starts to wait. */
static void lower_initial_blocks(lowering *l, ast **blocks) {
  ast **waiting = NULL;
  array_each (p, blocks)
    if (harness_is_process(l, *p))
      continue;
    else if (thread_suspends(*p))
      arrput(waiting, *p);
    else
      lower_initial(l, *p, false);
  array_each (p, waiting)
    lower_initial(l, *p, false);
  arrfree(waiting);
}

void process_lower_all(lowering *l, ast **processes) {
  ast **by_kind[PROCESS_KINDS] = {0};
  classify_processes(l, processes, by_kind);
  survey_all(l, by_kind);
  floating_allocate(l, processes);
  signals_add_inputs(l);
  dpi_call_start(l);
  set_declared_values(l);
  lower_initializers(l, by_kind);
  lower_initial_blocks(l, by_kind[PROCESS_INITIAL]);
  lower_run_time(l, by_kind);
  l->in_final = true;
  array_each (p, by_kind[PROCESS_FINAL]) {
    l->procedure = *p;
    ast_each (s, *p, LIST_stmtsp)
      procedure_add(l, s);
    procedure_end(l);
  }
  l->in_final = false;
  solve_fill_tables(l);
  variable_count_versions(l);
  sensitivity_track_first_values(l);
  lower_wake(l);
  if (l->harness)
    harness_lower_end(l);
  for (process_kind kind = 0; kind < PROCESS_KINDS; kind++)
    arrfree(by_kind[kind]);
}
