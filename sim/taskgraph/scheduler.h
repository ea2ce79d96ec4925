/* The scheduler and its workers, as the rest of the library sees them.
 *
 * No wake-up is lost because both sides write and then read, sequentially consistent: one who
 * adds work publishes it and then looks for a sleeper, and one who sleeps says so and then looks
 * for work. Nobody is woken while a worker searches; the last searcher to find work wakes the
 * next if there is more. */
#ifndef TARO_TASKGRAPH_SCHEDULER_H
#define TARO_TASKGRAPH_SCHEDULER_H

#include <time.h>

#include "sim/taskgraph/coroutine.h"
#include "sim/taskgraph/deque.h"
#include "sim/taskgraph/offload.h"
#include "sim/taskgraph/poll.h"
#include "sim/taskgraph/queue.h"

/* A worker moves itself between these, except that a waker turns SLEEPING into SIGNALLED. */
enum { TG_BUSY, TG_SEARCHING, TG_SLEEPING, TG_SIGNALLED };

typedef struct tg_worker {
  taro_scheduler *scheduler;
  unsigned index;
  pthread_t thread;

  _Alignas(TG_CACHE_LINE) atomic_uint state;
  atomic_uint blocked; /* 1 while its plain task is suspended; cleared by the resumer */

  /* The worker's own. */
  _Alignas(TG_CACHE_LINE) taro_graph *retiring; /* the graph of the tasks counted below */
  size_t retired;                               /* returned, and not yet told to their graph */
  tg_coroutine *spare_coroutine;
  taro_task_fn *publish; /* left by a coroutine as it suspends */
  void *publish_argument;
  double stretch_start;
  unsigned random_state;

  tg_queue high; /* tasks that suspended here and have been resumed */
  tg_deque low;  /* new tasks */
} tg_worker;

struct taro_scheduler {
  taro_scheduler_options options; /* with the true number of workers */
  tg_worker *workers;
  atomic_bool stopping;

  _Alignas(TG_CACHE_LINE) atomic_int searchers; /* workers searching, or signalled to */
  atomic_int sleepers;
  /* Threads inside tg_scheduler_submit. Their task may end its run before they leave. */
  _Alignas(TG_CACHE_LINE) atomic_int visitors;

  tg_queue shared; /* launchers, tasks that yielded, and what a deque had no room for */
  tg_pollers pollers;
  tg_stack_pool stacks;
  tg_helpers helpers;
};

static inline double tg_now(void) {
  struct timespec time;
  clock_gettime(CLOCK_MONOTONIC, &time);
  return (double)time.tv_sec + (double)time.tv_nsec * 1e-9;
}

/* From any thread: queues tasks as resumed on `home`, or if that is NULL, for any worker. */
void tg_scheduler_submit(taro_scheduler *scheduler, tg_worker *home, tg_list tasks);

void *tg_worker_main(void *worker);
/* Makes new tasks available, the first to run first. */
void tg_worker_push(tg_worker *worker, taro_task *const *tasks, size_t count);
/* From the worker's own queues and the shared one. */
taro_task *tg_worker_take(tg_worker *worker);

/* Steals, polls and sleeps until there is a task. Returns NULL when the scheduler stops. */
taro_task *tg_idle_search(tg_worker *worker);
/* Makes sure that some worker is searching, if any sleeps, trying the one at `first` first. */
void tg_idle_notify(taro_scheduler *scheduler, unsigned first);
/* Wakes the worker to search, if it sleeps. */
void tg_idle_wake(tg_worker *worker);

/* Runs the task until it ends, and returns true, or until it suspends and is another's. */
bool tg_task_run(tg_worker *worker, taro_task *task);

#endif
