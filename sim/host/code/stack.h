/* A stack for the user's code. The code can be suspended on it while the design runs an export, and
 * an exit or a crash only abandons it. */
#ifndef TARO_HOST_CODE_STACK_H
#define TARO_HOST_CODE_STACK_H

#include <setjmp.h>

#include "sim/taskgraph/coroutine.h"
#include "sim/taskgraph/graph.h"

/* As a process's own. Only the pages that are touched cost anything. */
enum { STACK_BYTES = 8 << 20, STACK_PLACE_BYTES = STACK_BYTES + (260 << 10) };

typedef struct code_stack {
  tg_coroutine *coroutine;
  taro_task task;
  void (*work)(void *argument);
  void *argument;
  sigjmp_buf start;
  /* Is asked first about each segmentation fault. Gives the signal that it stands for, or 0 if it
   * has mended the cause. */
  int (*mend)(void *mender, const void *address);
  void *mender;
  uintptr_t top;
  int signal; /* that has ended the work, with SIGSTKFLT for an overflow; else 0 */
  bool is_placed;
  struct code_stack *outer; /* for its user */
} code_stack;

/* NULL if there is no room for one. `place` is NULL, or has STACK_PLACE_BYTES to itself. */
code_stack *stack_create(char *place);
void stack_destroy(code_stack *s);

/* Each returns whether the work is over, or else it has paused. */
bool stack_run(code_stack *s, void (*work)(void *argument), void *argument);
bool stack_resume(code_stack *s);

/* From inside. */
void stack_pause(void);
__attribute__((noreturn)) void stack_abandon(void);

#endif
