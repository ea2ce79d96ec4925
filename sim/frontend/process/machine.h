/* The state machine of one process or of one branch of a fork: what the files that lower it
 * share. */
#ifndef TARO_FRONTEND_PROCESS_MACHINE_H
#define TARO_FRONTEND_PROCESS_MACHINE_H

#include "sim/frontend/draft/uses.h"
#include "sim/frontend/process/thread.h"

/* The points at which a thread can stand. Each wait has its own from POINT_FIRST, in ast.point. */
enum { POINT_IDLE, POINT_START, POINT_FIRST };

/* While the thread stands at a wait, `before` follows a signal. */
typedef struct {
  variable *before;
  node_id waiting, value;
} watch;

/* A thread stands in a waiting line, and could go on if it were the first. */
typedef struct {
  struct waiting_line *line;
  node_id is_ready;
  bool is_ticket; /* of a semaphore; then `is_ready` only says that it stands there */
} claim;

typedef struct thread {
  ast *process;                /* the block that it is, or that it lies in */
  ast *first;                  /* its first statement */
  ast *fork;                   /* NULL unless it is a branch */
  const struct thread *parent; /* likewise */
  uint32_t copy;               /* among the threads of one branch */
  bool repeats;
  bool is_collector;         /* of objects: it comes first, and may interrupt a zero-time loop */
  variable *held;            /* NULL if no earlier thread has such a loop */
  const struct frame *frame; /* its own variables; NULL in the first copy of a branch */
  variable *awaited;         /* of one of several copies: a join_any waits for this one */
  node_id start;             /* when it starts, if not by its sensitivity list; or NO_NODE */
  struct thread **children;  /* stb_ds */
  variable *point;
  variable *wake;                 /* NULL if it has no delay */
  variable *length;               /* of the delay that it waits for; likewise */
  variable *number, *called;      /* NULL if it joins no waiting line: see waiting_line.c */
  variable *semaphore, *is_first; /* likewise, if it joins none of a semaphore */
  node_id leads;                  /* what drives `is_first`, over all its lines */
  bool takes_turns;               /* another thread or a wire has delays too */
  struct head_start *head_starts; /* by lowering.clocks; may be NULL */

  /* Of the present attempt to lower it. The arrays are stb_ds's. */
  use *uses; /* of the whole process */
  flow *suspended;
  watch *watches;
  claim *claims;
  node_id wants; /* it resumes, unless it is held */
  node_id resumes;
  node_id rearranging;   /* see GLOBAL_REARRANGING */
  node_id looping;       /* it is inside a zero-time loop */
  node_id stops_at_head; /* it will be inside one after this delta cycle */
  node_id eager;         /* it can resume, and not from #0 */
} thread;

/* Makes a thread, and those of its branches. `repeated` says that it may run more than once. */
thread *machine_create(lowering *l, thread shape, bool repeated);

/* As `wait`: the flow goes on if `at_once` is 1, and otherwise waits at this point until `ready`
 * is. */
void machine_wait_until(lowering *l, uint32_t point, node_id at_once, node_id ready);

/* Ends the present flow at this point. */
void machine_suspend(lowering *l, uint32_t point);

/* Whether it is the one that takes a harness's evals. Its delay is for the next time step. */
bool thread_is_harness(const lowering *l, const thread *t);

/* Whether its delay ends in this time step. */
node_id machine_is_due(lowering *l, const thread *t);

/* The flow of a thread whose delay at this point ends now. */
flow machine_wake(lowering *l, uint32_t point);

/* The flow of a thread that stands at this point when `ready` is 1. */
flow machine_resume(lowering *l, uint32_t point, node_id ready, bool eager);

/* ---- waiting_line.c ---- */

/* Before any thread is lowered. */
void waiting_lines_find(lowering *l, thread **threads);

/* At a WAIT, whose operands are those of machine_wait_until. Returns when the thread may go on. */
node_id waiting_line_join(lowering *l, const ast *s, node_id at_once, node_id ready);

/* Once this thread is lowered, and once all are. */
void waiting_line_commit(lowering *l, thread *t);
void waiting_lines_serve(lowering *l);

/* ---- head_start.c ---- */

/* Whether the SENTREE has an edge of a generated clock that has passed in this time step, but that
 * the thread's delay ended ahead of. */
node_id head_start_edge(lowering *l, thread *t, const ast *sensitivity);

/* Whether the condition is a level of such a clock, and so was the opposite as the delay ended. */
node_id head_start_inverts(lowering *l, thread *t, node_id condition);

#endif
