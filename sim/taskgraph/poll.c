/* Polling between tasks. Pollers stay out of the workers' queues, and take turns. */
#include <sched.h>

#include "sim/taskgraph/scheduler.h"

enum { SWEEP_HEADS = 16 }; /* bounds what a sweep adds to each task */

/* Lies on its task's stack, so it is gone once the task is resumed. */
typedef struct tg_poller {
  taro_task *task;
  bool (*ready)(void *argument);
  void *argument;
  const void *queue;
  struct tg_poller *next; /* among the arrivals, then in its queue */
  struct tg_poller *last; /* of its queue, while it is the head */
  TAILQ_ENTRY(tg_poller) in_heads, in_queues;
} tg_poller;

void tg_pollers_init(tg_pollers *pollers) {
  TAILQ_INIT(&pollers->heads);
  TAILQ_INIT(&pollers->queues);
}

static void make_head(tg_pollers *pollers, tg_poller *poller, tg_poller *last) {
  poller->last = last;
  TAILQ_INSERT_TAIL(&pollers->heads, poller, in_heads);
  if (poller->queue)
    TAILQ_INSERT_TAIL(&pollers->queues, poller, in_queues);
  pollers->head_count++;
}

static void remove_head(tg_pollers *pollers, tg_poller *head) {
  TAILQ_REMOVE(&pollers->heads, head, in_heads);
  if (head->queue)
    TAILQ_REMOVE(&pollers->queues, head, in_queues);
  pollers->head_count--;
}

static void admit(tg_pollers *pollers, tg_poller *poller) {
  poller->next = NULL;
  tg_poller *head = poller->queue ? TAILQ_FIRST(&pollers->queues) : NULL;
  while (head && head->queue != poller->queue)
    head = TAILQ_NEXT(head, in_queues);
  if (!head) {
    make_head(pollers, poller, poller);
    return;
  }
  head->last->next = poller;
  head->last = poller;
}

static void admit_arrivals(tg_pollers *pollers) {
  if (!atomic_load_explicit(&pollers->arrivals, memory_order_relaxed))
    return;
  tg_poller *newest = atomic_exchange_explicit(&pollers->arrivals, NULL, memory_order_acquire);
  tg_poller *oldest = NULL;
  for (tg_poller *next; newest; newest = next) {
    next = newest->next;
    newest->next = oldest;
    oldest = newest;
  }
  for (tg_poller *next; oldest; oldest = next) {
    next = oldest->next;
    admit(pollers, oldest);
  }
}

/* Resumes the first queue's tasks as far as they are ready, and sends the rest to the back. */
static void take_turn(tg_pollers *pollers) {
  tg_poller *poller = TAILQ_FIRST(&pollers->heads);
  tg_poller *last = poller->last;
  remove_head(pollers, poller);
  while (poller && poller->ready(poller->argument)) {
    taro_task *task = poller->task;
    poller = poller->next;
    atomic_fetch_sub(&pollers->count, 1);
    taro_task_resume(task);
  }
  if (poller)
    make_head(pollers, poller, last);
}

void tg_pollers_sweep(tg_pollers *pollers) {
  if (atomic_load_explicit(&pollers->sweeping, memory_order_relaxed) ||
      atomic_exchange_explicit(&pollers->sweeping, true, memory_order_acquire))
    return;
  admit_arrivals(pollers);
  size_t turns = pollers->head_count < SWEEP_HEADS ? pollers->head_count : SWEEP_HEADS;
  while (turns--)
    take_turn(pollers);
  atomic_store_explicit(&pollers->sweeping, false, memory_order_release);
}

/* Wakes nobody: this worker polls next, and finds a stand-in before it runs anything else. */
static void publish(taro_task *task, void *argument) {
  tg_poller *poller = argument;
  tg_pollers *pollers = &task->worker->scheduler->pollers;
  atomic_fetch_add(&pollers->count, 1);
  poller->next = atomic_load_explicit(&pollers->arrivals, memory_order_relaxed);
  while (!atomic_compare_exchange_weak_explicit(&pollers->arrivals, &poller->next, poller,
                                                memory_order_release, memory_order_relaxed))
    ;
}

void taro_task_poll(taro_task *task, bool (*ready)(void *argument), void *argument,
                    const void *queue) {
  if (task->coroutine) {
    tg_poller poller = {.task = task, .ready = ready, .argument = argument, .queue = queue};
    taro_task_suspend(task, publish, &poller);
    return;
  }
  while (!ready(argument))
    sched_yield();
}
