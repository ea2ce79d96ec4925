/* Starting and stopping a scheduler, and handing it tasks from outside. */
#include "sim/taskgraph/scheduler.h"

#include <errno.h>
#include <sched.h>
#include <stdlib.h>

static unsigned usable_cpus(void) {
  cpu_set_t cpus;
  return sched_getaffinity(0, sizeof cpus, &cpus) == 0 ? (unsigned)CPU_COUNT(&cpus) : CPU_SETSIZE;
}

static taro_scheduler *allocate(taro_scheduler_options options) {
  taro_scheduler *scheduler = aligned_alloc(_Alignof(taro_scheduler), sizeof *scheduler);
  tg_worker *workers = aligned_alloc(_Alignof(tg_worker), options.workers * sizeof *workers);
  if (!scheduler || !workers) {
    free(workers);
    free(scheduler);
    return NULL;
  }
  *scheduler = (taro_scheduler){.options = options,
                                .workers = workers,
                                .shared = TG_QUEUE_INITIALIZER,
                                .stacks.lock = PTHREAD_ADAPTIVE_MUTEX_INITIALIZER_NP};
  tg_pollers_init(&scheduler->pollers);
  tg_helpers_init(&scheduler->helpers);
  for (unsigned i = 0; i < options.workers; i++)
    workers[i] = (tg_worker){
        .scheduler = scheduler, .index = i, .random_state = i, .high = TG_QUEUE_INITIALIZER};
  return scheduler;
}

static void stop_and_free(taro_scheduler *scheduler, unsigned started) {
  atomic_store(&scheduler->stopping, true);
  for (unsigned i = 0; i < started; i++)
    tg_idle_wake(&scheduler->workers[i]);
  for (unsigned i = 0; i < started; i++)
    pthread_join(scheduler->workers[i].thread, NULL);
  tg_helpers_destroy(&scheduler->helpers);
  while (atomic_load(&scheduler->visitors))
    sched_yield();
  for (unsigned i = 0; i < started; i++)
    tg_coroutine_destroy(scheduler->workers[i].spare_coroutine);
  tg_stack_pool_destroy(&scheduler->stacks);
  free(scheduler->workers);
  free(scheduler);
}

taro_scheduler *taro_scheduler_create(const taro_scheduler_options *options) {
  taro_scheduler_options chosen = options ? *options : (taro_scheduler_options){0};
  if (!chosen.workers)
    chosen.workers = usable_cpus();
  taro_scheduler *scheduler = allocate(chosen);
  for (unsigned i = 0; scheduler && i < chosen.workers; i++) {
    tg_worker *worker = &scheduler->workers[i];
    int failure = pthread_create(&worker->thread, NULL, tg_worker_main, worker);
    if (failure) {
      stop_and_free(scheduler, i);
      errno = failure;
      return NULL;
    }
  }
  return scheduler;
}

void taro_scheduler_destroy(taro_scheduler *scheduler) {
  if (scheduler)
    stop_and_free(scheduler, scheduler->options.workers);
}

unsigned taro_scheduler_workers(const taro_scheduler *scheduler) {
  return scheduler->options.workers;
}

void tg_scheduler_submit(taro_scheduler *scheduler, tg_worker *home, tg_list tasks) {
  atomic_fetch_add(&scheduler->visitors, 1);
  tg_queue_push(home ? &home->high : &scheduler->shared, tasks);
  tg_idle_notify(scheduler, home ? home->index : 0);
  atomic_fetch_sub(&scheduler->visitors, 1);
}
