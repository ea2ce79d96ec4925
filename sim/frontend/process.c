/* Sorts the processes as Verilator does, and lowers each sort in turn. */
#include "sim/frontend/process.h"

#include "sim/frontend/assign.h"
#include "sim/frontend/edge.h"
#include "sim/frontend/procedure.h"
#include "sim/frontend/thread.h"

typedef enum {
  SORT_STATIC,
  SORT_INITIAL,
  SORT_LOGIC,
  SORT_DELAYED_WIRE,
  SORT_TRIGGERED,
  SORT_THREAD,
  SORT_OBSERVED, /* these three follow the non-blocking updates, in this order */
  SORT_REACTIVE,
  SORT_POSTPONED,
  SORT_FINAL,
  SORT_COUNT,
} process_sort;

/* How a process has used a variable so far. */
enum { USE_READ = 1, USE_WRITTEN = 2, USE_EXPOSED = 4 /* read before it was written */ };
typedef struct {
  uint32_t key;
  uint32_t value;
} use;

static void find_uses(lowering *l, const ast *a, use **uses) {
  const variable *v = a->kind == AST_VARREF ? variable_under(l, a) : NULL;
  if (v) {
    uint32_t flags = hmget(*uses, v->index);
    if (ast_has(a, FLAG_READ))
      flags |= flags & USE_WRITTEN ? USE_READ : USE_READ | USE_EXPOSED;
    hmput(*uses, v->index, flags | (ast_has(a, FLAG_WRITTEN) ? USE_WRITTEN : 0));
  }
  ast_each_child (child, a)
    find_uses(l, child, uses);
}

node_id process_inputs_changed(lowering *l, const ast *process) {
  use *uses = NULL;
  find_uses(l, process, &uses);
  node_id changed = edge_starting(l, REGION_ACTIVE);
  for (ptrdiff_t i = 0; i < hmlen(uses); i++) {
    variable *v = l->variables[uses[i].key];
    if (uses[i].value & USE_WRITTEN || ast_has(v->declaration, FLAG_isParam))
      continue;
    if (v->placeholder)
      changed = either(l, changed, edge_changed(l, variable_settled(l, v), REGION_ACTIVE, process));
    else if (v->usage.run_time_writers)
      changed = either(
          l, changed, edge_changed(l, variable_version(l, v)->placeholder, REGION_ACTIVE, process));
  }
  hmfree(uses);
  return changed;
}

static bool is_impure(const ast *a) {
  switch (a->kind) {
  case AST_ASSIGNDLY ... AST_DEASSIGN:
  case AST_DISPLAY:
  case AST_STOP:
  case AST_FINISH:
  case AST_FIREEVENT:
  case AST_RAND:
  case AST_URANDOMRANGE:
  case AST_CMETHODHARD:
    return true;
  default:
    ast_each_child (child, a)
      if (is_impure(child))
        return true;
    return false;
  }
}

/* `always @(a or b)` is combinational if it lists all that it reads, and does nothing else. */
static bool lists_its_inputs(lowering *l, const ast *process, const ast *sensitivity) {
  ast_each (item, sensitivity, SLOT_sensesp)
    if (!ast_text_is(item, FIELD_edgeType, "CHANGED") || ast_child(item, SLOT_condp))
      return false;
  use *listed = NULL;
  use *uses = NULL;
  find_uses(l, sensitivity, &listed);
  find_uses(l, process, &uses);
  bool complete = !is_impure(process);
  for (ptrdiff_t i = 0; i < hmlen(uses); i++) {
    const variable *v = l->variables[uses[i].key];
    complete &= !(uses[i].value & USE_EXPOSED) || hmgeti(listed, v->index) >= 0 ||
                ast_child(v->declaration, SLOT_valuep);
  }
  hmfree(listed);
  hmfree(uses);
  return complete;
}

static bool waits_for_event(lowering *l, const ast *sensitivity) {
  ast_each (item, sensitivity, SLOT_sensesp)
    if (lowering_type(l, ast_child(item, SLOT_sensp))->kind == TYPE_EVENT)
      return true;
  return false;
}

/* These change something each time that they run, so they cannot be plain logic. */
static bool counts_its_runs(const ast *a) {
  bool counts = a->kind == AST_RAND || a->kind == AST_URANDOMRANGE || a->kind == AST_FIREEVENT ||
                a->kind == AST_FOPEN || (a->kind >= AST_ASSIGNFORCE && a->kind <= AST_DEASSIGN) ||
                (a->kind == AST_ASSIGNDLY && ast_child(a, SLOT_timingControlp));
  ast_each_child (child, a)
    counts = counts || counts_its_runs(child);
  return counts;
}

static process_sort sort_always(lowering *l, const ast *process) {
  const ast *sensitivity = ast_child(process, SLOT_sentreep);
  const ast *first = ast_child(process, SLOT_stmtsp);
  if (first && first->kind == AST_ASSIGNW && ast_child(first, SLOT_timingControlp))
    return SORT_DELAYED_WIRE;
  if (thread_needed(process) || waits_for_event(l, sensitivity))
    return SORT_THREAD;
  if (!sensitivity)
    return counts_its_runs(process) ? SORT_THREAD : SORT_LOGIC;
  return lists_its_inputs(l, process, sensitivity) ? SORT_LOGIC : SORT_TRIGGERED;
}

static process_sort sort_of(lowering *l, const ast *process) {
  switch (process->kind) {
  case AST_ALWAYS:
    return sort_always(l, process);
  case AST_INITIALSTATIC:
  case AST_INITIALAUTOMATIC:
    return SORT_STATIC;
  case AST_INITIAL:
    return SORT_INITIAL;
  case AST_ALWAYSOBSERVED:
    return SORT_OBSERVED;
  case AST_ALWAYSREACTIVE:
    return SORT_REACTIVE;
  case AST_ALWAYSPOSTPONED:
    return SORT_POSTPONED;
  case AST_FINAL:
    return SORT_FINAL;
  default:
    return SORT_COUNT;
  }
}

/* False if the process turns out to need a state machine. */
static bool lower_at_once(lowering *l, ast *process, execution_mode mode, node_id trigger) {
  execution run;
  execution_begin(l, &run, mode);
  run.process = process;
  execute_all(l, process, SLOT_stmtsp);
  if (!run.retry)
    process_commit(l, trigger);
  execution_end(l);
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
  use *uses = NULL;
  find_uses(l, process, &uses);
  ast *s = ast_child(process, SLOT_stmtsp);
  while (s && !thread_needed(s) && !needs_time(l, s, uses))
    s = ast_next(s);
  hmfree(uses);
  return s;
}

static void lower_initial(lowering *l, ast *process, bool declared) {
  ast *timed = find_timed_part(l, process);
  bool folding = true;
  for (ast *s = ast_child(process, SLOT_stmtsp); s != timed; s = ast_next(s)) {
    folding = folding && procedure_fold(l, s, declared);
    if (!folding)
      procedure_add(l, s);
  }
  /* Only set-up can read a file, and until the first wait it is still time zero. */
  for (ast *s = timed; s && !thread_needed(s); s = ast_next(s))
    if (s->kind == AST_READMEM && !ast_contains(ast_child(s, SLOT_filenamep), AST_VARREF)) {
      procedure_add(l, s);
      s->kind = AST_COMMENT;
    }
  if (timed)
    thread_add(l, process, timed);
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
    }
  variable_allocate_all(l);
  force_allocate(l);
}

static void set_parameters(lowering *l) {
  for (uint32_t i = 0; i < array_count(l->variables); i++) {
    variable *v = l->variables[i];
    ast *value = ast_child(v->declaration, SLOT_valuep);
    bool wanted =
        v->usage.read || (value && value->kind == AST_CONST && v->type->kind == TYPE_BITS);
    if (value && wanted && (v->placeholder || v->memory != NO_INDEX))
      procedure_set_parameter(l, v, value);
  }
}

/* Such a process notes its trigger, and runs once REGION_NBA has nothing else to do. */
static void lower_late(lowering *l, ast **processes) {
  node_id quiet = invert(l, l->busy);
  array_each (p, processes) {
    const ast *sensitivity = ast_child(*p, SLOT_sentreep);
    node_id runs = quiet;
    if (sensitivity) {
      variable *pending = variable_create(l, "$pending", 1, *p);
      node_id trigger = edge_any(l, sensitivity, REGION_NBA, false);
      runs = both(l, quiet, pending->placeholder);
      variable_drive(l, pending, DRIVER_NONBLOCKING, either(l, trigger, runs), trigger);
      l->busy = either(l, l->busy, either(l, trigger, pending->placeholder));
    }
    if (thread_needed(*p) || !lower_at_once(l, *p, MODE_TRIGGERED, runs))
      lowering_refuse(l, *p,
                      "a wait or an unbounded loop in a clocking block or an assertion's action");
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
  for (process_sort sort = SORT_OBSERVED; sort <= SORT_POSTPONED; sort++)
    lower_late(l, sorted[sort]);
}

static void lower_run_time(lowering *l, ast **sorted[SORT_COUNT]) {
  array_each (p, sorted[SORT_LOGIC])
    if (!lower_at_once(l, *p, MODE_COMBINATIONAL, l->one))
      thread_add(l, *p, NULL);
  array_each (p, sorted[SORT_THREAD])
    thread_add(l, *p, NULL);
  array_each (p, sorted[SORT_TRIGGERED]) {
    node_id trigger = edge_any(l, ast_child(*p, SLOT_sentreep), REGION_NBA, true);
    if (lower_at_once(l, *p, MODE_TRIGGERED, trigger))
      l->busy = either(l, l->busy, trigger);
    else
      thread_add(l, *p, NULL);
  }
  process_forget_earlier(l);
  array_each (p, sorted[SORT_DELAYED_WIRE])
    lower_delayed_wire(l, ast_child(*p, SLOT_stmtsp));
  thread_lower_all(l);
  process_forget_earlier(l);
  posting_lower_all(l);
  process_forget_earlier(l);
  lower_all_late(l, sorted);
  process_forget_earlier(l);
  array_each (write, l->later_writes)
    arrput(l->draft->writes, *write);
}

void process_lower_all(lowering *l, ast **processes) {
  ast **sorted[SORT_COUNT] = {0};
  array_each (p, processes) {
    process_sort sort = sort_of(l, *p);
    if (sort == SORT_COUNT)
      lowering_refuse_node(l, *p);
    else if (ast_child(*p, SLOT_stmtsp))
      arrput(sorted[sort], *p);
  }
  survey_all(l, sorted);
  signals_add_inputs(l);
  set_parameters(l);
  for (process_sort sort = SORT_STATIC; sort <= SORT_INITIAL; sort++)
    array_each (p, sorted[sort])
      lower_initial(l, *p, sort == SORT_STATIC);
  lower_run_time(l, sorted);
  l->in_final = true;
  array_each (p, sorted[SORT_FINAL])
    ast_each (s, *p, SLOT_stmtsp)
      procedure_add(l, s);
  l->in_final = false;
  variable_count_versions(l);
  lower_wake(l);
  for (process_sort sort = 0; sort < SORT_COUNT; sort++)
    arrfree(sorted[sort]);
}
