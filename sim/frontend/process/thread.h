/* Time, and processes that wait: each is a state machine in REGION_ACTIVE. */
#ifndef TARO_FRONTEND_PROCESS_THREAD_H
#define TARO_FRONTEND_PROCESS_THREAD_H

#include "sim/frontend/execute/execution.h"

/* Whether it gives a variable the value in its declaration. */
static inline bool process_is_initializer(const ast *process) {
  return process->kind == AST_INITIALSTATIC || process->kind == AST_INITIALAUTOMATIC;
}

/* Whether the process or the statement holds a wait or a fork. */
bool thread_needed(const ast *a);

/* Whether it can wait itself, and not only in a branch that it forks. */
bool thread_suspends(const ast *a);

/* Adds an initial block from the statement `first` on, or if that is NULL a whole always block.
 * Unless `start` is NO_NODE, the block starts when that is 1, whatever its sensitivity list. */
void thread_add(lowering *l, ast *process, ast *first, node_id start);
void thread_lower_all(lowering *l);

/* Whether the present statement is one that an initial block passes at most once. */
bool thread_passes_once(const lowering *l);

/* Delays, event controls, wait, fork and `->`. */
void thread_execute(lowering *l, ast *s);
void thread_execute_timed_assignment(lowering *l, ast *s);

/* `disable` of a fork, or of a block or a task of another process. */
bool is_disable(lowering *l, const ast *call);
void execute_disable(lowering *l, ast *call);

/* Stops the thread for good at this $finish or endless loop, so a fork that waits for it never
 * joins. */
void thread_stop(lowering *l, const ast *s);

/* Runs the inlined calls of an expression or a simple statement, ahead of it. */
void thread_hoist(lowering *l, ast *a);

/* A zero-time loop, which goes round without waiting, makes one round in each delta cycle.
 * Meanwhile no other thread resumes, and no edges are tracked. */
void thread_resume_at_head(lowering *l, ast *loop);
void thread_suspend_at_head(lowering *l, ast *loop);

/* Whether this is the delay that Verilator puts into each branch of a join_none, to let the parent
 * go first. The statements before it copy the parent's automatic variables. */
bool delay_only_yields(lowering *l, const ast *s);

uint64_t ticks_per_unit(const lowering *l, int unit);

/* A variable for a time at which something is due. It starts as all ones, for never. */
variable *create_wake(lowering *l, const ast *at);

/* A DELAY's length in ticks, in 64 bits. */
node_id delay_ticks(lowering *l, ast *delay);

/* False unless it is a DELAY whose length is a literal. */
bool delay_literal_ticks(lowering *l, ast *a, uint64_t *ticks);

/* Of the waits in `a`, in ticks; all ones if it has none. One of no fixed length counts as `unit`.
 */
uint64_t delay_shortest_wait(lowering *l, ast *a, uint64_t unit);

/* The tick at which a delay that starts now ends. One that is too long, as a negative one is, never
 * does. */
node_id delay_end_time(lowering *l, node_id ticks);
node_id length_in_ticks(lowering *l, int unit, ast *length);

/* $time and $realtime. */
node_id evaluate_time(lowering *l, ast *a);

/* A value as it was when the present time step began. */
node_id evaluate_sampled(lowering *l, ast *a);

/* `assign #d`. */
void lower_delayed_wire(lowering *l, ast *s);

/* Sets the draft's wake from lowering.wakes. */
void lower_wake(lowering *l);

#endif
