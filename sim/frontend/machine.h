/* The state machine of one process or of one branch of a fork: what thread.c and wait.c share. */
#ifndef TARO_FRONTEND_MACHINE_H
#define TARO_FRONTEND_MACHINE_H

#include "sim/frontend/thread.h"

/* The points at which a thread can stand. Each wait has its own from POINT_FIRST, in ast.mark. */
enum { POINT_IDLE, POINT_START, POINT_FIRST };

/* While the thread stands at a wait, `before` follows a signal. */
typedef struct {
  variable *before;
  node_id waiting, value;
} watch;

typedef struct thread {
  ast *process;  /* the block that it is, or that it lies in */
  ast *first;    /* its first statement */
  ast *fork;     /* NULL unless it is a branch */
  uint32_t copy; /* among the threads of one branch */
  bool repeats;
  struct thread **children; /* stb_ds */
  variable *point;
  variable *wake;     /* NULL if it has no delay */
  variable *finished; /* assigned on the paths that call $finish */

  /* Of the present attempt to lower it. The arrays are stb_ds's. */
  path *suspended;
  watch *watches;
  node_id resumes;
  node_id eager; /* it can resume, and not from #0 */
} thread;

/* Ends the present path at this point. */
void machine_suspend(lowering *l, uint32_t point);

/* The path of a thread that stands at this point when `ready` is 1. */
path machine_resume(lowering *l, uint32_t point, node_id ready, bool eager);

#endif
