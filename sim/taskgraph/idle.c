/* A worker with nothing to run: it steals, then yields for a while, then sleeps. */
#include <sched.h>
#include <stdlib.h>

#include "sim/taskgraph/futex.h"
#include "sim/taskgraph/scheduler.h"

enum { ROUNDS_PER_YIELD = 16, YIELDS_BEFORE_SLEEP = 128 };
enum { SHORT_DEQUE = 32, GRACE_NANOSECONDS = 2000 };

/* The caller has already counted the worker as a searcher. */
static bool signal_sleeper(tg_worker *worker) {
  unsigned expected = TG_SLEEPING;
  if (atomic_load(&worker->state) != TG_SLEEPING ||
      !atomic_compare_exchange_strong(&worker->state, &expected, TG_SIGNALLED))
    return false;
  atomic_fetch_sub(&worker->scheduler->sleepers, 1);
  tg_futex_wake(&worker->state);
  return true;
}

void tg_idle_wake(tg_worker *worker) {
  atomic_fetch_add(&worker->scheduler->searchers, 1);
  if (!signal_sleeper(worker))
    atomic_fetch_sub(&worker->scheduler->searchers, 1);
}

void tg_idle_notify(taro_scheduler *scheduler, unsigned first) {
  unsigned count = scheduler->options.workers;
  /* A try that finds no sleeper has put off other notifiers meanwhile, so it must look again. */
  while (atomic_load(&scheduler->sleepers) > 0 && atomic_load(&scheduler->searchers) == 0) {
    int none = 0;
    if (!atomic_compare_exchange_strong(&scheduler->searchers, &none, 1))
      return;
    for (unsigned i = 0; i < count; i++)
      if (signal_sleeper(&scheduler->workers[(first + i) % count]))
        return;
    atomic_fetch_sub(&scheduler->searchers, 1);
  }
}

static bool any_task_queued(const taro_scheduler *scheduler) {
  for (unsigned i = 0; i < scheduler->options.workers; i++) {
    const tg_worker *worker = &scheduler->workers[i];
    if (!tg_deque_is_empty(&worker->low) || !tg_queue_is_empty(&worker->high))
      return true;
  }
  return !tg_queue_is_empty(&scheduler->shared);
}

static void relax(void) {
#if defined(__x86_64__)
  __builtin_ia32_pause();
#elif defined(__aarch64__)
  __asm__ volatile("yield");
#endif
}

/* A theft costs both workers several cache misses, which is more than a few tiny tasks take. So
 * the owner of a short deque gets a moment to empty it first. */
static taro_task *steal_new(tg_worker *victim) {
  tg_deque *deque = &victim->low;
  int64_t top = atomic_load(&deque->top);
  int64_t size = atomic_load(&deque->bottom) - top;
  if (size <= 0)
    return NULL;
  if (size <= SHORT_DEQUE) {
    for (double end = tg_now() + GRACE_NANOSECONDS * 1e-9; tg_now() < end;)
      relax();
    if (atomic_load(&deque->top) != top)
      return NULL;
  }
  return tg_deque_steal(deque);
}

/* A searching worker is about to take its own resumed tasks, and has the warm cache. */
static taro_task *steal_resumed(tg_worker *victim) {
  if (tg_queue_is_empty(&victim->high))
    return NULL;
  unsigned state = atomic_load(&victim->state);
  return state == TG_BUSY || state == TG_SLEEPING ? tg_queue_pop(&victim->high) : NULL;
}

static taro_task *steal(tg_worker *thief) {
  taro_scheduler *scheduler = thief->scheduler;
  unsigned count = scheduler->options.workers;
  taro_task *task = NULL;
  for (unsigned i = 1; i < count && !task; i++) {
    unsigned step = scheduler->options.oblivious ? (unsigned)rand_r(&thief->random_state) : i;
    task = steal_new(&scheduler->workers[(thief->index + step) % count]);
  }
  for (unsigned i = 1; i < count && !task; i++)
    task = steal_resumed(&scheduler->workers[(thief->index + i) % count]);
  return task;
}

/* Returns as a searcher again, at once if there is a reason to stay awake. */
static void sleep_until_signalled(tg_worker *worker) {
  taro_scheduler *scheduler = worker->scheduler;
  atomic_store(&worker->state, TG_SLEEPING);
  atomic_fetch_add(&scheduler->sleepers, 1);
  bool last = atomic_fetch_sub(&scheduler->searchers, 1) == 1;
  bool needed = any_task_queued(scheduler) || (last && tg_pollers_waiting(&scheduler->pollers)) ||
                atomic_load(&scheduler->stopping);
  unsigned expected = TG_SLEEPING;
  if (needed && atomic_compare_exchange_strong(&worker->state, &expected, TG_SEARCHING)) {
    atomic_fetch_add(&scheduler->searchers, 1);
    atomic_fetch_sub(&scheduler->sleepers, 1);
    return;
  }
  tg_futex_wait_while(&worker->state, TG_SLEEPING);
  atomic_store(&worker->state, TG_SEARCHING);
}

static bool is_only_poller(const taro_scheduler *scheduler) {
  return tg_pollers_waiting(&scheduler->pollers) && atomic_load(&scheduler->searchers) == 1;
}

static taro_task *search(tg_worker *worker) {
  taro_scheduler *scheduler = worker->scheduler;
  unsigned yields = 0;
  for (unsigned round = 1; !atomic_load(&scheduler->stopping); round++) {
    if (tg_pollers_waiting(&scheduler->pollers))
      tg_pollers_sweep(&scheduler->pollers);
    taro_task *task = tg_worker_take(worker);
    if (task || (task = steal(worker)))
      return task;
    if (round % ROUNDS_PER_YIELD) {
      relax();
    } else if (yields < YIELDS_BEFORE_SLEEP || is_only_poller(scheduler)) {
      sched_yield();
      yields += yields < YIELDS_BEFORE_SLEEP;
    } else {
      sleep_until_signalled(worker);
      yields = 0;
    }
  }
  return NULL;
}

taro_task *tg_idle_search(tg_worker *worker) {
  taro_scheduler *scheduler = worker->scheduler;
  atomic_store(&worker->state, TG_SEARCHING);
  atomic_fetch_add(&scheduler->searchers, 1);
  taro_task *task = search(worker);
  atomic_store(&worker->state, TG_BUSY);
  bool last = atomic_fetch_sub(&scheduler->searchers, 1) == 1;
  if (task && last && (tg_pollers_waiting(&scheduler->pollers) || any_task_queued(scheduler)))
    tg_idle_notify(scheduler, worker->index + 1);
  return task;
}
