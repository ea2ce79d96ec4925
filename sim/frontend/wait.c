/* The statements that suspend a thread, start its branches or wake others. */
#include <string.h>

#include "sim/frontend/assign.h"
#include "sim/frontend/edge.h"
#include "sim/frontend/machine.h"

/* Verilator begins each branch of a join_none with this delay, to let the parent go first. */
static bool only_yields(lowering *l, const ast *delay) {
  const ast *length = ast_child(delay, SLOT_lhsp);
  return length && length->kind == AST_CONST && lowering_type(l, length)->width == 64 &&
         netlist_is_ones(l->draft, constant_value(l, length));
}

static void wait_for_delay(lowering *l, ast *delay, uint32_t point) {
  thread *t = l->run->thread;
  if (only_yields(l, delay))
    return;
  const ast *length = ast_child(delay, SLOT_lhsp);
  bool last =
      length && length->kind == AST_CONST && netlist_is_zero(l->draft, constant_value(l, length));
  if (is_reached(l) && !last)
    write_variable(l, t->wake, apply(l, OP_ADD, now(l), delay_ticks(l, delay)));
  machine_suspend(l, point);
  node_id ready = last ? invert(l, variable_global(l, GLOBAL_OTHERS_READY)->placeholder)
                       : apply(l, OP_EQ, t->wake->placeholder, now(l));
  l->run->path = machine_resume(l, point, ready, !last);
  if (is_reached(l))
    write_variable(l, t->wake, ones(l, 64));
}

static bool assigns(lowering *l, const ast *a, const variable *v) {
  if (a->kind == AST_VARREF)
    return ast_has(a, FLAG_WRITTEN) && variable_under(l, a) == v;
  ast_each_child (child, a)
    if (a->kind != AST_ASSIGNDLY && assigns(l, child, v))
      return true;
  return false;
}

static bool is_own_doing(lowering *l, const ast *a) {
  if (a->kind == AST_VARREF)
    return assigns(l, l->run->process, variable_under(l, a));
  ast_each_child (child, a)
    if (is_own_doing(l, child))
      return true;
  return false;
}

/* A thread does not wake for a change that it made itself before it began to wait. So where it
 * assigns the signal, it notes the value on arrival. */
static node_id watch_item(lowering *l, ast *item, uint32_t point) {
  thread *t = l->run->thread;
  ast *signal = ast_child(item, SLOT_sensp);
  node_id value = edge_watched(l, item, settled_value(l, signal));
  variable *before = variable_for_site(l, item, t->copy, "$before", bits(l, value));
  if (is_reached(l))
    write_variable(l, before, edge_watched(l, item, evaluate(l, signal)));
  if (l->run->resuming) {
    watch w = {before, apply_number(l, OP_EQ, t->point->placeholder, point), value};
    arrput(t->watches, w);
  }
  return edge_between(l, item, before->placeholder, value);
}

static void wait_for_event(lowering *l, const ast *sensitivity, uint32_t point) {
  node_id occurs = l->zero;
  ast_each (item, sensitivity, SLOT_sensesp) {
    const ast *signal = ast_child(item, SLOT_sensp);
    occurs = either(l, occurs,
                    signal && is_own_doing(l, signal) ? watch_item(l, item, point)
                                                      : edge_item(l, item, REGION_ACTIVE, false));
  }
  machine_suspend(l, point);
  l->run->path = machine_resume(l, point, occurs, true);
}

/* `at_once` lets the path through without stopping. */
static void wait_until(lowering *l, uint32_t point, node_id at_once, node_id ready) {
  execution *run = l->run;
  path through = {both(l, run->path.condition, at_once), run->path.store};
  run->path.condition = both(l, run->path.condition, invert(l, at_once));
  machine_suspend(l, point);
  run->path = machine_resume(l, point, ready, true);
  path_add(l, through);
}

static void wait_for_condition(lowering *l, ast *s) {
  ast *condition = ast_child(s, SLOT_condp);
  node_id at_once = is_reached(l) ? evaluate_condition(l, condition) : l->zero;
  wait_until(l, s->mark, at_once, any(l, settled_value(l, condition)));
}

static node_id is_idle(lowering *l, node_id point) {
  return apply_number(l, OP_EQ, point, POINT_IDLE);
}

/* Starts the first idle copy of each branch. */
static void start_branches(lowering *l, const ast *fork) {
  thread **children = l->run->thread->children;
  node_id waiting = l->one;
  for (uint32_t i = 0; i < array_count(children); i++) {
    thread *child = children[i];
    if (child->fork != fork)
      continue;
    node_id point = read_variable(l, child->point);
    node_id starts =
        ast_text_is(fork, FIELD_joinType, "JOIN") ? l->one : both(l, waiting, is_idle(l, point));
    write_variable(l, child->point,
                   choose(l, starts, number(l, child->point->width, POINT_START), point));
    waiting = both(l, waiting, invert(l, starts));
    if (i + 1 == array_count(children) || children[i + 1]->copy == 0) {
      fail_if(l, waiting, child->first,
              "this branch of a fork is started again while it still runs");
      waiting = l->one;
    }
  }
}

static void execute_fork(lowering *l, ast *s) {
  execute_all(l, s, SLOT_stmtsp);
  if (is_reached(l))
    start_branches(l, s);
  if (ast_text_is(s, FIELD_joinType, "JOIN_NONE") || !ast_child(s, SLOT_forksp))
    return;
  bool all = ast_text_is(s, FIELD_joinType, "JOIN");
  node_id ready = number(l, 1, all);
  array_each (child, l->run->thread->children)
    if ((*child)->fork == s)
      ready = apply(l, all ? OP_AND : OP_OR, ready, is_idle(l, (*child)->point->placeholder));
  wait_until(l, s->mark, l->zero, ready);
}

static void wait_for_branches(lowering *l, const ast *s) {
  node_id at_once = l->one;
  node_id ready = l->one;
  array_each (child, l->run->thread->children) {
    at_once = both(l, at_once, is_idle(l, read_variable(l, (*child)->point)));
    ready = both(l, ready, is_idle(l, (*child)->point->placeholder));
  }
  wait_until(l, s->mark, at_once, ready);
}

static void stop_thread(lowering *l, const thread *t) {
  write_variable(l, t->point, number(l, 1, POINT_IDLE));
  if (t->wake)
    write_variable(l, t->wake, ones(l, 64));
}

static void stop_branches(lowering *l, const thread *t) {
  array_each (child, t->children) {
    stop_thread(l, *child);
    stop_branches(l, *child);
  }
}

static void fire_event(lowering *l, ast *s) {
  place count = place_find(l, ast_child(s, SLOT_operandp));
  if (count.span != EVENT_WIDTH || l->run->mode == MODE_PROCEDURE) {
    lowering_refuse(l, s, "firing this event here");
    return;
  }
  place stamp = count;
  count.span = count.width = EVENT_COUNT_WIDTH;
  stamp.lsb += EVENT_COUNT_WIDTH;
  stamp.span = stamp.width = 64;
  layer which = ast_has(s, FLAG_isDelayed) ? LAYER_NONBLOCKING : LAYER_BLOCKING;
  place_write(l, &count, apply_number(l, OP_ADD, place_read(l, &count), 1), which);
  place_write(l, &stamp, apply_number(l, OP_ADD, now(l), 1), which);
}

/* For `disable`, Verilator has each branch of the block add itself to a queue of processes, which
 * the statement passes to a function. This is that queue, in either call. */
static const variable *process_queue(lowering *l, const ast *a) {
  const ast *queue = a->kind == AST_CCALL         ? ast_child(a, SLOT_argsp)
                     : a->kind == AST_CMETHODHARD ? ast_child(a, SLOT_fromp)
                                                  : NULL;
  const variable *v = queue && queue->kind == AST_VARREF ? variable_under(l, queue) : NULL;
  return v && strstr(v->name, "__VprocessQueue_") ? v : NULL;
}

bool is_disable(lowering *l, const ast *call) {
  return process_queue(l, call) != NULL;
}

static bool enrols(lowering *l, const ast *a, const variable *queue) {
  if (a->kind == AST_CMETHODHARD && process_queue(l, a) == queue)
    return true;
  ast_each_child (child, a)
    if (child->slot != SLOT_forksp && enrols(l, child, queue))
      return true;
  return false;
}

/* Returns whether that stops the thread at hand. */
static bool stop_enrolled(lowering *l, const thread *t, const variable *queue, bool doomed) {
  doomed = doomed || (t->fork && enrols(l, t->first, queue));
  if (doomed)
    stop_thread(l, t);
  bool self = doomed && t == l->run->thread;
  array_each (child, t->children)
    self |= stop_enrolled(l, *child, queue, doomed);
  return self;
}

void execute_disable(lowering *l, ast *call) {
  if (!l->run->thread)
    lowering_refuse(l, call, "`disable` of another process from here");
  bool self = false;
  array_each (t, call->kind == AST_CCALL && l->run->thread ? l->threads : NULL)
    self |= stop_enrolled(l, *t, process_queue(l, call), false);
  if (self)
    machine_suspend(l, POINT_IDLE);
}

void thread_execute(lowering *l, ast *s) {
  if (s->kind == AST_FIREEVENT)
    fire_event(l, s);
  else if (!l->run->thread)
    lowering_refuse(l, s,
                    "a wait or a fork in a final block, an initialiser or an event expression");
  else if (s->kind == AST_DELAY)
    wait_for_delay(l, s, s->mark);
  else if (s->kind == AST_EVENTCONTROL)
    wait_for_event(l, ast_child(s, SLOT_sentreep), s->mark);
  else if (s->kind == AST_WAIT)
    wait_for_condition(l, s);
  else if (s->kind == AST_FORK)
    execute_fork(l, s);
  else if (s->kind == AST_WAITFORK)
    wait_for_branches(l, s);
  else
    stop_branches(l, l->run->thread);
  if (s->kind != AST_FORK)
    execute_all(l, s, SLOT_stmtsp);
}

void thread_execute_timed_assignment(lowering *l, ast *s) {
  ast *control = ast_child(s, SLOT_timingControlp);
  ast *target = ast_child(s, SLOT_lhsp);
  if (!l->run->thread || s->kind != AST_ASSIGN) {
    lowering_refuse(l, s, "a timing control in this assignment");
    return;
  }
  variable *kept = variable_for_site(l, s, 0, "$kept", width_of(l, target));
  if (is_reached(l))
    write_variable(l, kept, evaluate_as(l, ast_child(s, SLOT_rhsp), lowering_type(l, target)));
  if (control->kind == AST_DELAY)
    wait_for_delay(l, control, s->mark);
  else
    wait_for_event(l, control->kind == AST_SENTREE ? control : ast_child(control, SLOT_sentreep),
                   s->mark);
  if (is_reached(l))
    assign_value(l, target, read_variable(l, kept));
}

/* A thread cannot stop inside an expression, so the calls in one run before it. */
void thread_hoist(lowering *l, ast *a) {
  if (a->kind == AST_EXPRSTMT) {
    execute_all(l, a, SLOT_stmtsp);
    *lowering_memo(l, MEMO_HOISTED, a->id) = a;
    thread_hoist(l, ast_child(a, SLOT_resultp));
    return;
  }
  bool lazy =
      a->kind == AST_COND || a->kind == AST_LOGAND || a->kind == AST_LOGOR || a->kind == AST_LOGIF;
  if (!lazy || !a->child || !a->child->next) {
    ast_each_child (child, a)
      thread_hoist(l, child);
    return;
  }
  thread_hoist(l, a->child);
  node_id first = is_reached(l) ? evaluate_condition(l, a->child) : l->zero;
  branch b = branch_begin(l, a->kind == AST_LOGOR ? invert(l, first) : first);
  b.entered = true;
  thread_hoist(l, a->child->next);
  branch_else(l, &b);
  if (a->child->next->next)
    thread_hoist(l, a->child->next->next);
  branch_end(l, &b);
}
