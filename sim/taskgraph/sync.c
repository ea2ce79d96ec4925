/* Semaphores and events. Both are a gate with a queue of waiters; passing an event's takes
 * nothing from its count. */
#include <stdlib.h>

#include "sim/taskgraph/queue.h"

typedef struct {
  pthread_mutex_t lock; /* guards the rest; no task is resumed under it */
  size_t count;         /* 0 while any task waits */
  size_t cost;          /* of passing */
  TAILQ_HEAD(, tg_waiter) waiters;
} gate;

struct taro_semaphore {
  gate gate;
};

struct taro_event {
  gate gate;
};

/* Lies on its task's stack. The task leaves the graph's list itself, under the graph's lock, so
 * that one who stops the run finds the waiter and its gate still there. */
typedef struct tg_waiter {
  taro_task *task;
  gate *gate;
  bool queued, passed; /* under the gate's lock */
  TAILQ_ENTRY(tg_waiter) in_gate;
  LIST_ENTRY(tg_waiter) in_graph;
} tg_waiter;

static void gate_init(gate *g, size_t count, size_t cost) {
  *g = (gate){.lock = PTHREAD_ADAPTIVE_MUTEX_INITIALIZER_NP, .count = count, .cost = cost};
  TAILQ_INIT(&g->waiters);
}

static bool pass_locked(gate *g) {
  if (!g->count)
    return false;
  g->count -= g->cost;
  return true;
}

static bool try_pass(gate *g) {
  pthread_mutex_lock(&g->lock);
  bool passed = pass_locked(g);
  pthread_mutex_unlock(&g->lock);
  return passed;
}

static void dequeue_locked(tg_waiter *waiter, bool passed) {
  TAILQ_REMOVE(&waiter->gate->waiters, waiter, in_gate);
  waiter->queued = false;
  waiter->passed = passed;
}

static void publish(taro_task *task, void *argument) {
  tg_waiter *waiter = argument;
  taro_graph *graph = task->graph;
  gate *g = waiter->gate;
  pthread_mutex_lock(&graph->lock);
  LIST_INSERT_HEAD(&graph->waiters, waiter, in_graph);
  pthread_mutex_lock(&g->lock);
  bool stopped = taro_task_cancelled(task);
  waiter->passed = !stopped && pass_locked(g);
  bool queued = waiter->queued = !stopped && !waiter->passed;
  if (queued)
    TAILQ_INSERT_TAIL(&g->waiters, waiter, in_gate);
  pthread_mutex_unlock(&g->lock);
  pthread_mutex_unlock(&graph->lock);
  if (!queued)
    taro_task_resume(task);
}

static bool pass(gate *g, taro_task *task) {
  if (taro_task_cancelled(task))
    return false;
  if (try_pass(g))
    return true;
  tg_waiter waiter = {.task = task, .gate = g};
  taro_task_suspend(task, publish, &waiter);
  pthread_mutex_lock(&task->graph->lock);
  LIST_REMOVE(&waiter, in_graph);
  pthread_mutex_unlock(&task->graph->lock);
  return waiter.passed;
}

static void open_gate(gate *g) {
  tg_list passed = {0};
  pthread_mutex_lock(&g->lock);
  g->count = g->cost ? g->count + 1 : 1;
  for (tg_waiter *waiter; (waiter = TAILQ_FIRST(&g->waiters)) && pass_locked(g);) {
    dequeue_locked(waiter, true);
    tg_list_append(&passed, waiter->task);
  }
  pthread_mutex_unlock(&g->lock);
  for (taro_task *task; (task = tg_list_take(&passed));)
    taro_task_resume(task);
}

void tg_graph_wake_waiters(taro_graph *graph) {
  tg_waiter *waiter;
  LIST_FOREACH(waiter, &graph->waiters, in_graph) {
    pthread_mutex_lock(&waiter->gate->lock);
    bool queued = waiter->queued;
    if (queued)
      dequeue_locked(waiter, false);
    pthread_mutex_unlock(&waiter->gate->lock);
    if (queued)
      taro_task_resume(waiter->task);
  }
}

taro_semaphore *taro_semaphore_create(size_t count) {
  taro_semaphore *semaphore = malloc(sizeof *semaphore);
  if (semaphore)
    gate_init(&semaphore->gate, count, 1);
  return semaphore;
}

void taro_semaphore_destroy(taro_semaphore *semaphore) {
  if (semaphore)
    pthread_mutex_destroy(&semaphore->gate.lock);
  free(semaphore);
}

bool taro_semaphore_acquire(taro_semaphore *semaphore, taro_task *task) {
  return pass(&semaphore->gate, task);
}

bool taro_semaphore_try_acquire(taro_semaphore *semaphore) {
  return try_pass(&semaphore->gate);
}

void taro_semaphore_release(taro_semaphore *semaphore) {
  open_gate(&semaphore->gate);
}

taro_event *taro_event_create(void) {
  taro_event *event = malloc(sizeof *event);
  if (event)
    gate_init(&event->gate, 0, 0);
  return event;
}

void taro_event_destroy(taro_event *event) {
  if (event)
    pthread_mutex_destroy(&event->gate.lock);
  free(event);
}

bool taro_event_wait(taro_event *event, taro_task *task) {
  return pass(&event->gate, task);
}

void taro_event_set(taro_event *event) {
  open_gate(&event->gate);
}

void taro_event_reset(taro_event *event) {
  pthread_mutex_lock(&event->gate.lock);
  event->gate.count = 0;
  pthread_mutex_unlock(&event->gate.lock);
}
