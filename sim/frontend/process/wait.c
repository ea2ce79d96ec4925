/* The statements that suspend a thread or wake others. */
#include "sim/frontend/builtin/builtin_loop.h"
#include "sim/frontend/clock/generator.h"
#include "sim/frontend/execute/assign.h"
#include "sim/frontend/objects/objects.h"
#include "sim/frontend/process/edge.h"
#include "sim/frontend/process/fork.h"

static void wait_for_delay(lowering *l, ast *delay, uint32_t point) {
  thread *t = l->run->thread;
  if (ast_has(delay, FLAG_YIELDS))
    return;
  bool last = constant_is_zero(l, ast_child(delay, LIST_lhsp));
  if (is_reached(l) && thread_is_harness(l, t)) {
    write_variable(l, t->wake, apply_number(l, OP_ADD, step_tick(l), 1));
  } else if (is_reached(l) && !last) {
    node_id ticks = delay_ticks(l, delay);
    write_variable(l, t->wake, delay_end_time(l, ticks));
    write_variable(l, t->length, ticks);
  }
  machine_suspend(l, point);
  l->run->flow =
      last ? machine_resume(l, point,
                            invert(l, variable_global(l, GLOBAL_OTHERS_READY)->placeholder), false)
           : machine_wake(l, point);
  if (is_reached(l))
    write_variable(l, t->wake, ones(l, 64));
}

static bool is_own_doing(lowering *l, const ast *a) {
  const variable *v = variable_named(l, a);
  if (v)
    return hmget(l->run->thread->uses, v->index) & USE_BLOCKING &&
           !generator_period(l, v->placeholder);
  return ast_any_child(child, a, is_own_doing(l, child));
}

/* `a = 1; @(a);` must not wake for its own assignment. So a thread that assigns the signal notes
 * its value on reaching the wait. */
static node_id watch_item(lowering *l, ast *item, uint32_t point) {
  thread *t = l->run->thread;
  ast *signal = ast_child(item, LIST_sensp);
  node_id value = edge_watched(l, item, settled_value(l, signal));
  variable *before = variable_for_site(l, item, 0, "$before", bits(l, value));
  before->origin = ORIGIN_EDGE;
  if (is_reached(l))
    write_variable(l, before, edge_watched(l, item, evaluate(l, signal)));
  if (l->run->resuming) {
    node_id waiting = apply_number(l, OP_EQ, t->point->placeholder, point);
    watch w = {before, both(l, waiting, notes_edges(l)), value};
    arrput(t->watches, w);
  }
  return edge_between(l, item, before->placeholder, value);
}

static void wait_for_event(lowering *l, const ast *sensitivity, uint32_t point) {
  node_id occurs = head_start_edge(l, l->run->thread, sensitivity);
  node_id fails = l->zero;
  ast_each (item, sensitivity, LIST_sensesp) {
    const ast *signal = ast_child(item, LIST_sensp);
    node_id own = signal && is_own_doing(l, signal) ? watch_item(l, item, point)
                                                    : edge_item(l, item, REGION_ACTIVE);
    occurs = either(l, occurs, own);
    fails = either(l, fails, both(l, own, objects_meets_null(l, ast_child(item, LIST_condp))));
  }
  machine_suspend(l, point);
  l->run->flow = machine_resume(l, point, occurs, true);
  if (fails != l->zero)
    fail_if(l, fails, sensitivity, NULL_MESSAGE);
}

void machine_wait_until(lowering *l, uint32_t point, node_id at_once, node_id ready) {
  execution *run = l->run;
  flow through = flow_if(l, run->flow, at_once);
  run->flow.condition = both(l, run->flow.condition, invert(l, at_once));
  machine_suspend(l, point);
  run->flow = machine_resume(l, point, ready, true);
  flow_add(l, through);
}

static void wait_for_condition(lowering *l, ast *s) {
  ast *condition = ast_child(s, LIST_condp);
  node_id at_once = is_reached(l) ? evaluate_condition(l, condition) : l->zero;
  node_id ready = edge_condition(l, condition);
  at_once = apply(l, OP_XOR, at_once, head_start_inverts(l, l->run->thread, ready));
  machine_wait_until(l, s->point, at_once, waiting_line_join(l, s, at_once, ready));
  if (!ast_has(s, FLAG_REPEATS) || !is_reached(l))
    return;
  /* Two that wait for a semaphore's last key both wake, and the second finds it gone. */
  branch b = branch_begin(l, invert(l, evaluate_condition(l, condition)));
  machine_suspend(l, s->point);
  branch_end(l, &b);
}

static void fire_event(lowering *l, ast *s) {
  place count = place_find(l, ast_child(s, LIST_operandp));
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
  place_write(l, &stamp, apply_number(l, OP_ADD, step_tick(l), 1), which);
}

void thread_execute(lowering *l, ast *s) {
  if (s->kind == AST_FIREEVENT)
    fire_event(l, s);
  else if (!l->run->thread)
    lowering_refuse(l, s,
                    "a wait or a fork in a final block, an initialiser or an event expression");
  else if (s->kind == AST_DELAY)
    wait_for_delay(l, s, s->point);
  else if (s->kind == AST_EVENTCONTROL)
    wait_for_event(l, ast_child(s, LIST_sentreep), s->point);
  else if (s->kind == AST_WAIT)
    wait_for_condition(l, s);
  else
    fork_execute(l, s);
  if (s->kind != AST_FORK)
    execute_all(l, s, LIST_stmtsp);
}

void thread_execute_timed_assignment(lowering *l, ast *s) {
  ast *control = ast_child(s, LIST_timingControlp);
  ast *target = ast_child(s, LIST_lhsp);
  if (!l->run->thread || s->kind != AST_ASSIGN) {
    lowering_refuse(l, s, "a timing control in this assignment");
    return;
  }
  variable *kept = variable_for_site(l, s, 0, "$kept", width_of(l, target));
  variable *floats = variable_for_site(l, s, 1, "$kept.floats", width_of(l, target));
  if (is_reached(l)) {
    driven_value driven = evaluate_driven(l, target, ast_child(s, LIST_rhsp));
    write_variable(l, kept, driven.value);
    write_variable(l, floats, driven.floats ?: l->zero);
  }
  if (control->kind == AST_DELAY)
    wait_for_delay(l, control, s->point);
  else
    wait_for_event(l, control->kind == AST_SENTREE ? control : ast_child(control, LIST_sentreep),
                   s->point);
  if (is_reached(l))
    assign_driven(l, target, (driven_value){read_variable(l, kept), read_variable(l, floats)});
}

/* A call asks at once. */
static void run_builtin_loop(lowering *l, ast *a) {
  if (is_reached(l))
    builtin_begin(l, a);
  branch waits = branch_begin(l, number(l, 1, !builtin_is_one_call(l, a)));
  thread_suspend_at_head(l, a);
  branch_end(l, &waits);
  thread_resume_at_head(l, a);
  thread *t = l->run->thread;
  t->rearranging = either(l, t->rearranging,
                          both(l, apply_number(l, OP_EQ, t->point->placeholder, a->point),
                               builtin_is_rearranging(l, a)));
  if (!is_reached(l))
    return;
  branch b = branch_begin(l, builtin_round(l, a));
  branch_else(l, &b);
  thread_suspend_at_head(l, a);
  branch_end(l, &b);
}

/* A thread cannot stop inside an expression, so the calls in one run before it. */
void thread_hoist(lowering *l, ast *a) {
  if (!ast_has(a, FLAG_WAITS) && !ast_contains(a, AST_EXPRSTMT))
    return;
  if (a->kind == AST_EXPRSTMT) {
    execute_all(l, a, LIST_stmtsp);
    ast_set(a, FLAG_HOISTED, true);
    thread_hoist(l, ast_child(a, LIST_resultp));
    return;
  }
  if (!ast_is_lazy(a) || !a->child || !a->child->next) {
    ast_each_child (child, a)
      if (child->list != LIST_withp && (a->kind != AST_SOLVE || child->list == LIST_seedp))
        thread_hoist(l, child);
    if (is_builtin_loop(a))
      run_builtin_loop(l, a);
    return;
  }
  thread_hoist(l, a->child);
  node_id first = is_reached(l) ? any(l, evaluate_ahead(l, a->child)) : l->zero;
  branch b = branch_begin(l, a->kind == AST_LOGOR ? invert(l, first) : first);
  b.entered = true;
  thread_hoist(l, a->child->next);
  branch_else(l, &b);
  if (a->child->next->next)
    thread_hoist(l, a->child->next->next);
  branch_end(l, &b);
}
