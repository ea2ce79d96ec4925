/* A coroutine outlives its task, and runs the next from its loop. */
#include "sim/taskgraph/coroutine.h"

#include <sys/mman.h>

#include "sim/taskgraph/graph.h"
#include "sim/taskgraph/switch.h"

enum {
  GUARD_BYTES = 64 << 10, /* a multiple of any page size, and wider than most frames */
  HEADER_BYTES = 4 << 10, /* for the structure and the first frames, beyond what was asked for */
  POOL_BYTES = 1 << 30,   /* of address space; idle stacks beyond it are unmapped */
};

/* Lies at the top of its own stack. */
struct tg_coroutine {
  tg_side inside, outside;
  taro_task *task; /* NULL once it has ended */
  tg_coroutine *next_idle;
  unsigned log2;
};

unsigned tg_stack_log2(size_t bytes) {
  unsigned log2 = bytes ? TG_STACK_LOG2_MIN : TG_STACK_LOG2_DEFAULT;
  while (log2 <= TG_STACK_LOG2_MAX && (size_t)1 << log2 < bytes)
    log2++;
  return log2;
}

bool tg_coroutine_enter(tg_coroutine *coroutine, taro_task *task) {
  coroutine->task = task;
  tg_switch_in(&coroutine->inside, &coroutine->outside, coroutine);
  return !coroutine->task;
}

void tg_coroutine_leave(tg_coroutine *coroutine) {
  tg_switch(&coroutine->outside, coroutine);
}

static void run_tasks(fcontext_transfer transfer) {
  tg_coroutine *coroutine = transfer.data;
  tg_side_arrive(&coroutine->outside, transfer);
  for (;;) {
    taro_task *task = coroutine->task;
    task->run(task, task->argument);
    coroutine->task = NULL;
    tg_coroutine_leave(coroutine);
  }
}

static size_t mapped_bytes(unsigned log2) {
  return GUARD_BYTES + ((size_t)1 << log2) + HEADER_BYTES;
}

static tg_coroutine *create(unsigned log2) {
  size_t bytes = mapped_bytes(log2);
  char *base = mmap(NULL, bytes, PROT_NONE, MAP_PRIVATE | MAP_ANONYMOUS | MAP_STACK, -1, 0);
  if (base == MAP_FAILED)
    return NULL;
  char *stack = base + GUARD_BYTES;
  if (mprotect(stack, bytes - GUARD_BYTES, PROT_READ | PROT_WRITE) != 0) {
    munmap(base, bytes);
    return NULL;
  }
  tg_coroutine *coroutine = (tg_coroutine *)(base + bytes) - 1;
  coroutine->log2 = log2;
  coroutine->inside = tg_side_create(stack, (size_t)((char *)coroutine - stack), run_tasks);
  return coroutine;
}

void tg_coroutine_destroy(tg_coroutine *coroutine) {
  if (!coroutine)
    return;
  size_t bytes = mapped_bytes(coroutine->log2);
  char *base = (char *)(coroutine + 1) - bytes;
  tg_side_destroy(&coroutine->inside);
  munmap(base, bytes);
}

tg_coroutine *tg_coroutine_acquire(tg_stack_pool *pool, tg_coroutine **spare, unsigned log2) {
  tg_coroutine *coroutine = *spare;
  if (coroutine && coroutine->log2 == log2) {
    *spare = NULL;
    return coroutine;
  }
  pthread_mutex_lock(&pool->lock);
  coroutine = pool->idle[log2];
  if (coroutine) {
    pool->idle[log2] = coroutine->next_idle;
    pool->bytes -= mapped_bytes(log2);
  }
  pthread_mutex_unlock(&pool->lock);
  return coroutine ? coroutine : create(log2);
}

void tg_coroutine_release(tg_stack_pool *pool, tg_coroutine **spare, tg_coroutine *coroutine) {
  tg_coroutine *older = *spare;
  *spare = coroutine;
  if (!older)
    return;
  pthread_mutex_lock(&pool->lock);
  bool kept = pool->bytes + mapped_bytes(older->log2) <= POOL_BYTES;
  if (kept) {
    older->next_idle = pool->idle[older->log2];
    pool->idle[older->log2] = older;
    pool->bytes += mapped_bytes(older->log2);
  }
  pthread_mutex_unlock(&pool->lock);
  if (!kept)
    tg_coroutine_destroy(older);
}

void tg_stack_pool_destroy(tg_stack_pool *pool) {
  for (unsigned log2 = TG_STACK_LOG2_MIN; log2 <= TG_STACK_LOG2_MAX; log2++)
    for (tg_coroutine *coroutine = pool->idle[log2], *next; coroutine; coroutine = next) {
      next = coroutine->next_idle;
      tg_coroutine_destroy(coroutine);
    }
  pthread_mutex_destroy(&pool->lock);
}
