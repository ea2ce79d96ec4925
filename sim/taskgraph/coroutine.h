/* Stacks with guard pages, their pool, and switching to and from them. */
#ifndef TARO_TASKGRAPH_COROUTINE_H
#define TARO_TASKGRAPH_COROUTINE_H

#include <pthread.h>

#include "taro/taskgraph.h"

enum { TG_STACK_LOG2_MIN = 14, TG_STACK_LOG2_DEFAULT = 18, TG_STACK_LOG2_MAX = 30 };

typedef struct tg_coroutine tg_coroutine;

/* Idle coroutines, by the size of their stacks. */
typedef struct {
  pthread_mutex_t lock;
  tg_coroutine *idle[TG_STACK_LOG2_MAX + 1];
  size_t bytes;
} tg_stack_pool;

/* The size of the stack given for a request; above the maximum if there is none. */
unsigned tg_stack_log2(size_t bytes);

/* `spare` is a worker's own pool of one, which needs no lock. Returns NULL if it cannot map. */
tg_coroutine *tg_coroutine_acquire(tg_stack_pool *pool, tg_coroutine **spare, unsigned log2);
void tg_coroutine_release(tg_stack_pool *pool, tg_coroutine **spare, tg_coroutine *coroutine);
void tg_coroutine_destroy(tg_coroutine *coroutine);
void tg_stack_pool_destroy(tg_stack_pool *pool);

/* Starts or continues the task on its coroutine. Returns true if it ended, false if it left. */
bool tg_coroutine_enter(tg_coroutine *coroutine, taro_task *task);
/* From inside: switches back to the thread that entered. */
void tg_coroutine_leave(tg_coroutine *coroutine);

#endif
