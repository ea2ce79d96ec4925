/* Coroutines on Boost.Context's switch. One outlives its task, and runs the next from its loop. */
#include "sim/taskgraph/coroutine.h"

#include <sys/mman.h>

#include "sim/taskgraph/fiber_hooks.h"
#include "sim/taskgraph/graph.h"

/* boost/context/detail/fcontext.hpp, which is C++, declares these with C linkage. */
typedef struct {
  void *from;
  void *data;
} fcontext_transfer;
fcontext_transfer jump_fcontext(void *to, void *data);
void *make_fcontext(void *stack_top, size_t bytes, void (*entry)(fcontext_transfer));

enum {
  GUARD_BYTES = 64 << 10, /* a multiple of any page size, and wider than most frames */
  HEADER_BYTES = 4 << 10, /* for the structure and the first frames, beyond what was asked for */
  LINE_BYTES = 64,
  COLOURS = 47,
  POOL_BYTES = 1 << 30, /* of address space; idle stacks beyond it are unmapped */
};

/* One side of a switch. */
typedef struct {
  void *context;
  const void *stack;
  size_t stack_bytes;
  void *tsan_fiber;
} side;

/* Lies near the top of its own stack. At the same place in each, thousands of them would compete
 * for a few sets of the cache. */
struct tg_coroutine {
  side inside, outside;
  taro_task *task; /* NULL once it has ended */
  tg_coroutine *next_idle;
  unsigned log2, colour;
};

unsigned tg_stack_log2(size_t bytes) {
  unsigned log2 = bytes ? TG_STACK_LOG2_MIN : TG_STACK_LOG2_DEFAULT;
  while (log2 <= TG_STACK_LOG2_MAX && (size_t)1 << log2 < bytes)
    log2++;
  return log2;
}

/* Returns when the other side switches back, and notes where that now is. */
static inline __attribute__((always_inline)) void switch_to(side *other, tg_coroutine *coroutine) {
  TG_WITH_ASAN(void *fake_stack);
  TG_WITH_ASAN(__sanitizer_start_switch_fiber(&fake_stack, other->stack, other->stack_bytes));
  TG_WITH_TSAN(__tsan_switch_to_fiber(other->tsan_fiber, 0));
  void *from = jump_fcontext(other->context, coroutine).from;
  TG_WITH_ASAN(__sanitizer_finish_switch_fiber(fake_stack, &other->stack, &other->stack_bytes));
  other->context = from;
}

bool tg_coroutine_enter(tg_coroutine *coroutine, taro_task *task) {
  coroutine->task = task;
  TG_WITH_TSAN(coroutine->outside.tsan_fiber = __tsan_get_current_fiber());
  switch_to(&coroutine->inside, coroutine);
  return !coroutine->task;
}

void tg_coroutine_leave(tg_coroutine *coroutine) {
  switch_to(&coroutine->outside, coroutine);
}

static void run_tasks(fcontext_transfer transfer) {
  tg_coroutine *coroutine = transfer.data;
  side *outside = &coroutine->outside;
  TG_WITH_ASAN(__sanitizer_finish_switch_fiber(NULL, &outside->stack, &outside->stack_bytes));
  outside->context = transfer.from;
  for (;;) {
    taro_task *task = coroutine->task;
    task->run(task, task->argument);
    coroutine->task = NULL;
    switch_to(outside, coroutine);
  }
}

static size_t mapped_bytes(unsigned log2) {
  return GUARD_BYTES + ((size_t)1 << log2) + HEADER_BYTES;
}

/* `base` is that of the guard. */
static tg_coroutine *create_in(char *base, unsigned log2) {
  size_t bytes = mapped_bytes(log2);
  char *stack = base + GUARD_BYTES;
  unsigned colour = (unsigned)((uintptr_t)base / HEADER_BYTES % COLOURS * LINE_BYTES);
  tg_coroutine *coroutine = (tg_coroutine *)(base + bytes - colour) - 1;
  size_t stack_bytes = (size_t)((char *)coroutine - stack);
  coroutine->log2 = log2;
  coroutine->colour = colour;
  coroutine->inside = (side){.context = make_fcontext(coroutine, stack_bytes, run_tasks),
                             .stack = stack,
                             .stack_bytes = stack_bytes};
  TG_WITH_TSAN(coroutine->inside.tsan_fiber = __tsan_create_fiber(0));
  return coroutine;
}

static tg_coroutine *create(unsigned log2) {
  size_t bytes = mapped_bytes(log2);
  char *base = mmap(NULL, bytes, PROT_NONE, MAP_PRIVATE | MAP_ANONYMOUS | MAP_STACK, -1, 0);
  if (base == MAP_FAILED)
    return NULL;
  if (mprotect(base + GUARD_BYTES, bytes - GUARD_BYTES, PROT_READ | PROT_WRITE) == 0)
    return create_in(base, log2);
  munmap(base, bytes);
  return NULL;
}

tg_coroutine *tg_coroutine_create_at(char *base, unsigned log2) {
  size_t bytes = mapped_bytes(log2) - GUARD_BYTES;
  char *stack = mmap(base + GUARD_BYTES, bytes, PROT_READ | PROT_WRITE,
                     MAP_PRIVATE | MAP_ANONYMOUS | MAP_STACK | MAP_NORESERVE, -1, 0);
  if (stack == base + GUARD_BYTES)
    return create_in(base, log2);
  if (stack != MAP_FAILED)
    munmap(stack, bytes);
  return create(log2);
}

void tg_coroutine_destroy(tg_coroutine *coroutine) {
  if (!coroutine)
    return;
  size_t bytes = mapped_bytes(coroutine->log2);
  char *base = (char *)(coroutine + 1) + coroutine->colour - bytes;
  TG_WITH_TSAN(__tsan_destroy_fiber(coroutine->inside.tsan_fiber));
  TG_WITH_ASAN(__asan_unpoison_memory_region(base, bytes));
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
