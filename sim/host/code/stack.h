/* A stack for the user's code. The code can be suspended on it while the design runs an export, and
 * an exit or a crash only abandons it. */
#ifndef TARO_HOST_CODE_STACK_H
#define TARO_HOST_CODE_STACK_H

#include <setjmp.h>

#include "sim/taskgraph/coroutine.h"
#include "sim/taskgraph/graph.h"

typedef struct code_stack {
  tg_coroutine *coroutine;
  taro_task task;
  void (*work)(void *argument);
  void *argument;
  sigjmp_buf start;
  /* Is asked first about each segmentation fault, and returns whether it has mended the cause. */
  bool (*mend)(void *mender, const void *address);
  void *mender;
  int signal;               /* that has ended the work; else 0 */
  struct code_stack *outer; /* for its user */
} code_stack;

/* NULL if there is no room for one. */
code_stack *stack_create(void);
void stack_destroy(code_stack *s);

/* Each returns whether the work is over, or else it has paused. */
bool stack_run(code_stack *s, void (*work)(void *argument), void *argument);
bool stack_resume(code_stack *s);

/* From inside. */
void stack_pause(void);
__attribute__((noreturn)) void stack_abandon(void);

#endif
