/* Threads. A process that waits is a state machine, whose state is the *point* at which it waits.
 * One walk over the source gives all that it can do in a delta cycle: a flow starts at each wait,
 * under the condition that the thread resumes there, and runs up to the next wait. */

#include "sim/frontend/constraint/randomize.h"
#include "sim/frontend/execute/assign.h"
#include "sim/frontend/host/harness_tree.h"
#include "sim/frontend/objects/objects.h"
#include "sim/frontend/process/fork.h"
#include "sim/frontend/process/process.h"
#include "sim/frontend/process/sensitivity.h"
#include "sim/frontend/process/temporaries.h"
#include "sim/netlist/variation/trail.h"

enum {
  LOOP_SETTLE_LIMIT = 1 << 22,    /* each round of a loop applies the region once */
  OBJECTS_SETTLE_LIMIT = 1 << 25, /* a method may take several for each round of the user's loop */
};

static bool is_wait(const ast *a) {
  if (a->kind == AST_ASSIGN)
    return ast_child(a, LIST_timingControlp) != NULL;
  return a->kind == AST_DELAY || a->kind == AST_EVENTCONTROL || a->kind == AST_WAIT ||
         a->kind == AST_WAITFORK ||
         (a->kind == AST_FORK && !ast_text_is(a, FIELD_joinType, "JOIN_NONE"));
}

bool thread_suspends(const ast *a) {
  return is_wait(a) || ast_any_child(child, a,
                                     child->list != LIST_timingControlp &&
                                         child->list != LIST_forksp && thread_suspends(child));
}

bool thread_needed(const ast *a) {
  return is_wait(a) || a->kind == AST_FORK || fork_is_kill(a) ||
         ast_any_child(child, a, child->list != LIST_timingControlp && thread_needed(child));
}

/* Gives a point to each wait, each loop and each $finish, and flags the nodes in which
 * the thread can stop. */
static bool mark_waits(lowering *l, ast *a, uint32_t *points) {
  bool waits = is_wait(a) || ast_has(a, FLAG_ITERATES);
  if (waits || a->kind == AST_LOOP || a->kind == AST_FINISHFORK || a->kind == AST_FINISH)
    a->point = (*points)++;
  ast_each_child (child, a)
    if (child->list != LIST_timingControlp && child->list != LIST_forksp)
      waits |= mark_waits(l, child, points);
  waits &= a->kind != AST_INEXACT || is_inexact(l, a);
  ast_set(a, FLAG_WAITS, waits);
  return waits;
}

/* Each loop that is found to iterate while the thread is lowered costs another attempt. */
static void roll_long_loops(ast *a) {
  if (a->kind == AST_LOOP && ast_has(a, FLAG_LONG))
    ast_set(a, FLAG_ITERATES, true);
  if (a->kind != AST_SOLVE)
    ast_each_child (child, a)
      roll_long_loops(child);
}

static ast *first_statement(lowering *l, const thread *t) {
  return t->fork ? fork_branch_start(l, t->first) : t->first;
}

static uint32_t mark_thread(lowering *l, const thread *t) {
  uint32_t points = POINT_FIRST;
  for (ast *s = first_statement(l, t); s; s = ast_next(s))
    mark_waits(l, s, &points);
  return points;
}

static bool has_delay(const ast *a) {
  ast_list skipped = a->kind == AST_ASSIGNDLY ? LIST_timingControlp : LIST_forksp;
  return a->kind == AST_DELAY ||
         ast_any_child(child, a, child->list != skipped && has_delay(child));
}

bool thread_is_harness(const lowering *l, const thread *t) {
  return harness_is_process(l, t->process);
}

thread *machine_create(lowering *l, thread shape, bool repeated) {
  thread *t = arena_copy(&l->arena, &shape, sizeof shape);
  t->point = variable_create(l, "$point", width_for(mark_thread(l, t) - 1), t->first);
  t->point->origin = ORIGIN_THREAD;
  if (!t->fork)
    variable_set_start(l, t->point, 0, number(l, t->point->width, POINT_START), true);
  for (ast *s = first_statement(l, t); s; s = ast_next(s)) {
    if (!t->wake && has_delay(s)) {
      t->wake = create_wake(l, s);
      arrsetlen(l->wakes, arrlenu(l->wakes) - thread_is_harness(l, t));
      t->length = variable_create(l, "$length", 64, t->first);
    }
    fork_create_branches(l, t, s, repeated);
  }
  return t;
}

void thread_add(lowering *l, ast *process, ast *first, node_id start) {
  thread shape = {.process = process,
                  .first = first ? first : ast_child(process, LIST_stmtsp),
                  .repeats = !first,
                  .start = start};
  thread *waiting = arena_copy(&l->arena, &shape, sizeof shape);
  arrput(l->threads, waiting);
}

bool thread_passes_once(const lowering *l) {
  const execution *run = l->run;
  for (const exit_target *target = run->targets; target; target = target->outer)
    if (target->block->kind != AST_JUMPBLOCK)
      return false;
  return run->thread && !run->thread->repeats && !run->thread->fork && !run->item;
}

void machine_suspend(lowering *l, uint32_t point) {
  thread *t = l->run->thread;
  if (!is_reached(l))
    return;
  write_variable(l, t->point, number(l, 32, point));
  flow stopped = flow_take(l);
  arrput(t->suspended, stopped);
  l->run->escapes++;
}

static node_id is_looping(lowering *l) {
  return variable_global(l, GLOBAL_LOOPING)->placeholder;
}

/* Earlier threads may have started or stopped a branch in this delta cycle. This test leaves those
 * out as far as it can, so that the scheduler finds the branch's triggers in it. */
static node_id may_be_at(lowering *l, const thread *t, uint32_t point) {
  node_id was_there = apply_number(l, OP_EQ, t->point->placeholder, point);
  array_each (d, point == POINT_START && t->fork ? t->point->drivers : NULL)
    was_there = either(l, was_there, d->trigger);
  return was_there;
}

/* A thread runs from one wait to the next with no other in between, though that may take many delta
 * cycles. So while an earlier one stops in a zero-time loop, this one is *held*, and remembers that
 * it was ready. */
static flow resume(lowering *l, uint32_t point, node_id ready, bool eager) {
  thread *t = l->run->thread;
  if (!l->run->resuming)
    return (flow){.condition = l->zero};
  node_id at = store_read(l, NULL, t->point, LAYER_BLOCKING, 0, t->point->width);
  node_id held = t->held ? both(l, t->held->placeholder, is_looping(l)) : l->zero;
  node_id wants = both(l, both(l, may_be_at(l, t, point), either(l, ready, held)),
                       apply_number(l, OP_EQ, at, point));
  node_id resumes = both(l, wants, invert(l, l->stops_at_head));
  t->wants = either(l, t->wants, wants);
  t->resumes = either(l, t->resumes, resumes);
  if (eager)
    t->eager =
        either(l, t->eager, both(l, apply_number(l, OP_EQ, t->point->placeholder, point), ready));
  return (flow){resumes, NULL, array_count(l->run->writes)};
}

flow machine_resume(lowering *l, uint32_t point, node_id ready, bool eager) {
  node_id may_run = !l->run->thread->is_collector
                        ? notes_edges(l)
                        : invert(l, variable_global(l, GLOBAL_REARRANGING)->placeholder);
  return resume(l, point, both(l, ready, may_run), eager);
}

node_id machine_is_due(lowering *l, const thread *t) {
  return apply(l, OP_EQ, t->wake->placeholder, thread_is_harness(l, t) ? step_tick(l) : now(l));
}

static node_id has_turn(lowering *l, const thread *t) {
  return t->takes_turns ? apply(l, OP_EQ, t->length->placeholder,
                                variable_global(l, GLOBAL_LONGEST)->placeholder)
                        : l->one;
}

flow machine_wake(lowering *l, uint32_t point) {
  const thread *t = l->run->thread;
  node_id unhindered = invert(l, is_looping(l));
  if (t->takes_turns)
    unhindered = both(l, unhindered, invert(l, is_undisturbed(l)));
  return resume(l, point, both(l, both(l, machine_is_due(l, t), has_turn(l, t)), unhindered), true);
}

void thread_resume_at_head(lowering *l, ast *loop) {
  thread *t = l->run->thread;
  t->looping = either(l, t->looping, apply_number(l, OP_EQ, t->point->placeholder, loop->point));
  flow other = flow_take(l);
  l->run->flow = resume(l, loop->point, l->one, true);
  /* After a null handle or an outgrown room, a loop might never end. */
  branch broken = branch_begin(l, variable_global(l, GLOBAL_BROKEN)->placeholder);
  machine_suspend(l, POINT_IDLE);
  branch_end(l, &broken);
  flow_add(l, other);
}

void thread_suspend_at_head(lowering *l, ast *loop) {
  thread *t = l->run->thread;
  l->draft->settle_limit = l->objects ? OBJECTS_SETTLE_LIMIT : LOOP_SETTLE_LIMIT;
  t->stops_at_head = either(l, t->stops_at_head, l->run->flow.condition);
  machine_suspend(l, loop->point);
}

void thread_stop(lowering *l, const ast *s) {
  machine_suspend(l, l->run->thread->fork ? s->point : POINT_IDLE); /* nothing resumes there */
}

static void run_statements(lowering *l, const thread *t) {
  for (ast *s = first_statement(l, t); s; s = ast_next(s))
    execute(l, s);
}

/* `start` is when an always block with a sensitivity runs, and NO_NODE for any other thread. */
static void run_thread(lowering *l, thread *t, node_id start) {
  execution *run = l->run;
  run->resuming = true;
  run->flow = machine_resume(l, POINT_START, start ? start : l->one, true);
  if (t->repeats && !start) {
    flow from_start = flow_take(l);
    run_statements(l, t);
    flow_add(l, from_start);
    run->resuming = false;
  }
  run_statements(l, t);
  machine_suspend(l, t->repeats ? POINT_START : POINT_IDLE);
  run->flow = flow_merge(l, t->suspended, array_count(t->suspended));
  posting_empty_stages(l);
}

static node_id start_condition(lowering *l, thread *t) {
  const ast *sensitivity = ast_child(t->process, LIST_sentreep);
  bool implicit = !sensitivity &&
                  (!thread_needed(t->process) || !ast_text_is(t->process, FIELD_keyword, "always"));
  if (t->start || !t->repeats || !(sensitivity || implicit))
    return t->start;
  return either(l, sensitivity_trigger(l, t->process, REGION_ACTIVE),
                head_start_edge(l, t, sensitivity));
}

/* Lists where a lane can hang. A delay always ends, and a join hangs only in its branches, which
 * are listed themselves. */
static void list_wait_points(lowering *l, const thread *t, const ast *a) {
  if (is_wait(a) && a->kind != AST_FORK && a->kind != AST_WAITFORK && a->kind != AST_DELAY &&
      !(a->kind == AST_ASSIGN && ast_child(a, LIST_timingControlp)->kind == AST_DELAY)) {
    wait_point point = {apply_number(l, OP_EQ, t->point->placeholder, a->point),
                        lowering_locate(l, a)};
    arrput(l->draft->waits, point);
  }
  ast_each_child (child, a)
    if (child->list != LIST_timingControlp && child->list != LIST_forksp)
      list_wait_points(l, t, child);
}

/* The rounds of a zero-time loop belong to one turn. */
static void leave_turn(lowering *l, const thread *t) {
  location at = lowering_locate(l, t->fork ? t->first : t->process);
  node_id numbers[] = {number(l, 32, t->point->index + 1),
                       number(l, 32, t->parent ? t->parent->point->index + 1 : 0),
                       number(l, 32, trail_site(at.file, at.line))};
  node_id point = store_read(l, NULL, t->point, LAYER_BLOCKING, 0, t->point->width);
  node_id starts = apply_number(l, OP_EQ, point, POINT_START), reached = l->run->flow.condition;
  l->run->flow.condition = both(l, t->resumes, starts);
  leave_trail(l, t->first, "S", numbers, 3);
  l->run->flow.condition = both(l, t->resumes, invert(l, either(l, starts, t->looping)));
  leave_trail(l, t->first, "T", numbers, 1);
  l->run->flow.condition = reached;
}

/* Returns whether the thread or one of its branches can resume, other than from #0. */
static node_id lower_thread(lowering *l, thread *t) {
  l->frame = t->frame;
  node_id start = start_condition(l, t);
  t->uses = find_uses(l, t->process);
  t->held = l->stops_at_head != l->zero ? variable_create(l, "$held", 1, t->first) : NULL;
  for (bool done = false; !done;) {
    execution run;
    execution_begin(l, &run, MODE_THREAD);
    run.thread = t;
    run.process = t->process;
    run.posts_often = posting_is_frequent(l, t->process);
    t->wants = t->rearranging = t->resumes = t->eager = t->looping = t->stops_at_head = l->zero;
    mark_thread(l, t);
    run_thread(l, t, start);
    done = !run.retry && !run.is_trial;
    array_each (w, done ? t->watches : NULL)
      variable_drive(l, w->before, DRIVER_ACTIVE, w->waiting, w->value);
    if (done) {
      if (l->tree->leaves_trail && !t->is_collector)
        leave_turn(l, t);
      process_commit(l, t->resumes);
      variable_drive(l, variable_global(l, GLOBAL_BROKEN), DRIVER_ACTIVE, run.failed ?: l->zero,
                     l->one);
      sensitivity_note_own_changes(l, t->resumes);
    }
    arrfree(t->suspended);
    arrfree(t->watches);
    execution_end(l);
  }
  hmfree(t->uses);
  if (t->held)
    variable_drive(l, t->held, DRIVER_ACTIVE, t->wants, l->stops_at_head);
  l->rearranging = either(l, l->rearranging, t->rearranging);
  for (ast *s = first_statement(l, t); s; s = ast_next(s))
    list_wait_points(l, t, s);
  l->looping = either(l, l->looping, t->looping);
  l->stops_at_head = either(l, l->stops_at_head, t->stops_at_head);
  node_id eager = t->eager;
  array_each (child, t->children)
    eager = either(l, eager, lower_thread(l, *child));
  return eager;
}

static void free_branches(thread *t) {
  array_each (child, t->children)
    free_branches(*child);
  arrfree(t->children);
}

/* Initializers come first. As in Verilator, those that wake from a delay go before those that an
 * edge wakes. */
static int rank_of(const thread *t) {
  bool plain = !t->repeats || !ast_child(t->process, LIST_sentreep);
  return t->process->kind == AST_INITIALSTATIC ? 0 : plain && has_delay(t->process) ? 1 : 2;
}

static thread **create_in_order(lowering *l) {
  thread **threads = NULL;
  for (int pass = 0; pass < 3; pass++)
    array_each (item, l->threads) {
      const thread *shape = *item;
      if (rank_of(shape) != pass)
        continue;
      temporaries_share(l, shape->first);
      for (ast *s = l->objects ? shape->first : NULL; s; s = ast_next(s))
        roll_long_loops(s);
      thread *t = machine_create(l, *shape, shape->repeats);
      arrput(threads, t);
    }
  ast **collectors = objects_complete_collectors(l);
  array_each (process, collectors) {
    thread shape = {*process, ast_child(*process, LIST_stmtsp), .repeats = true,
                    .is_collector = true};
    thread *t = machine_create(l, shape, true);
    arrins(threads, 0, t);
  }
  arrfree(collectors);
  return threads;
}

static void list_sleepers(const lowering *l, thread **threads, thread ***sleepers) {
  array_each (t, threads) {
    if ((*t)->wake && !thread_is_harness(l, *t))
      arrput(*sleepers, *t);
    list_sleepers(l, (*t)->children, sleepers);
  }
}

/* Delays that end in the same time step do so in the order in which they began, so the longest
 * first, as in Verilator and Icarus. Edges that they cause are noticed after the last. A wire's
 * delay can hold back threads, but is never held back itself. */
static void order_delays(lowering *l, thread **threads) {
  thread **sleepers = NULL;
  list_sleepers(l, threads, &sleepers);
  node_id longest = number(l, 64, 0);
  node_id held = l->zero;
  node_id due = l->zero;
  array_each (length, sleepers ? l->arrivals : NULL)
    longest = choose(l, apply(l, OP_LTU, longest, *length), *length, longest);
  array_each (item, arrlen(sleepers) + arrlen(l->arrivals) > 1 ? sleepers : NULL) {
    thread *t = *item;
    t->takes_turns = true;
    node_id longer =
        both(l, machine_is_due(l, t), apply(l, OP_LTU, longest, t->length->placeholder));
    longest = choose(l, longer, t->length->placeholder, longest);
    due = either(l, due, machine_is_due(l, t));
    held = either(l, held, both(l, machine_is_due(l, t), invert(l, has_turn(l, t))));
  }
  arrfree(sleepers);
  if (held == l->zero)
    return;
  variable *was_held = variable_create(l, "$held", 1, NULL);
  variable_drive(l, was_held, DRIVER_ACTIVE, invert(l, is_undisturbed(l)), held);
  variable_drive(l, variable_global(l, GLOBAL_DELAY_ENDS), DRIVER_LOGIC, l->one,
                 either(l, due, was_held->placeholder));
  variable_drive(l, variable_global(l, GLOBAL_LONGEST), DRIVER_LOGIC, l->one, longest);
  variable_drive(l, variable_global(l, GLOBAL_ORDERING), DRIVER_LOGIC, l->one,
                 either(l, held, was_held->placeholder));
}

void thread_lower_all(lowering *l) {
  thread **threads = create_in_order(l);
  arrfree(l->threads);
  l->threads = threads;
  order_delays(l, threads);
  node_id eager = l->zero;
  l->in_thread = true;
  array_each (t, threads)
    eager = either(l, eager, lower_thread(l, *t));
  l->in_thread = false;
  array_each (t, threads)
    free_branches(*t);
  l->frame = NULL;
  if (threads)
    l->draft->speculated = is_undisturbed(l);
  if (l->looping != l->zero) {
    variable_drive(l, variable_global(l, GLOBAL_LOOPING), DRIVER_LOGIC, l->one, l->looping);
    variable *turn = variable_global(l, GLOBAL_TURN);
    variable_drive(l, turn, DRIVER_ACTIVE, l->looping, invert(l, turn->placeholder));
  }
  if (variable_has_global(l, GLOBAL_REARRANGING))
    variable_drive(l, variable_global(l, GLOBAL_REARRANGING), DRIVER_LOGIC, l->one, l->rearranging);
  if (variable_has_global(l, GLOBAL_OTHERS_READY))
    variable_drive(l, variable_global(l, GLOBAL_OTHERS_READY), DRIVER_LOGIC, l->one, eager);
}
