/* A stack for the user's code. The code can be suspended on it while the design runs an export or
 * an eval, and an exit or a crash only abandons it. */
#ifndef TARO_HOST_CODE_STACK_H
#define TARO_HOST_CODE_STACK_H

#include <setjmp.h>
#include <stdbool.h>

#include "sim/taskgraph/switch.h"

/* As a process's own. Only the pages that are touched cost anything. */
enum { STACK_BYTES = 8 << 20 };

typedef struct code_stack {
  tg_side inside, outside;
  int own_errno;
  int signal; /* that has ended the work, with SIGSTKFLT for an overflow; else 0 */
  void (*work)(void *argument); /* NULL once it is over */
  void *argument;
  sigjmp_buf *start;
  /* Is asked first about each segmentation fault. Gives the signal that it stands for, or 0 if it
   * has mended the cause. */
  int (*mend)(void *mender, const void *address);
  void *mender;
  char *top;
  struct code_stack *outer; /* for its user */
} code_stack;

/* For one that has its caller's memory: STACK_BYTES before `top`, with a gap before those. */
void stack_begin(code_stack *s, char *top);
void stack_end(code_stack *s);

/* Gives back the pages that deep calls have used. No work may be under way that will go on. */
void stack_trim(const code_stack *s);

/* For one that has its own. NULL if there is no room. */
code_stack *stack_create(void);
void stack_destroy(code_stack *s);

/* Each returns whether the work is over, or else it has paused. */
bool stack_run(code_stack *s, void (*work)(void *argument), void *argument);
bool stack_resume(code_stack *s);

/* From inside. */
__attribute__((noreturn)) void stack_abandon(void);

static inline __attribute__((always_inline)) void stack_pause(code_stack *s) {
  tg_switch(&s->outside, s);
}

/* A thread's variables. Only that thread may use them. */
typedef struct {
  code_stack **running;
  int *error_number;
} stack_thread;

stack_thread stack_own_thread(void);

/* As stack_resume. A loop that has this inline resumes harnesses without a mispredicted return,
 * since each then returns through the functions that the one before it has called. */
static inline __attribute__((always_inline)) bool stack_resume_on(stack_thread thread,
                                                                  code_stack *s) {
  code_stack *outer = *thread.running;
  *thread.running = s;
  *thread.error_number = s->own_errno;
  tg_switch_in(&s->inside, &s->outside, s);
  s->own_errno = *thread.error_number;
  *thread.running = outer;
  return !s->work;
}

#endif
