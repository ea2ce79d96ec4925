/* First-in first-out queues of tasks, linked through the tasks so that none is ever full. */
#ifndef TARO_TASKGRAPH_QUEUE_H
#define TARO_TASKGRAPH_QUEUE_H

#include "sim/taskgraph/graph.h"

/* For one thread. */
typedef struct {
  taro_task *first, *last;
  size_t count;
} tg_list;

static inline tg_list tg_list_of(taro_task *task) {
  return (tg_list){task, task, 1};
}

static inline void tg_list_join(tg_list *list, tg_list more) {
  if (list->count)
    list->last->next = more.first;
  else
    list->first = more.first;
  list->last = more.last;
  list->count += more.count;
}

static inline void tg_list_append(tg_list *list, taro_task *task) {
  tg_list_join(list, tg_list_of(task));
}

static inline taro_task *tg_list_take(tg_list *list) {
  if (!list->count)
    return NULL;
  taro_task *task = list->first;
  list->first = --list->count ? task->next : NULL;
  return task;
}

/* For any thread. */
typedef struct {
  _Alignas(TG_CACHE_LINE) pthread_mutex_t lock;
  tg_list list;
  atomic_size_t count; /* the list's, stored under the lock, sequentially consistent */
} tg_queue;

#define TG_QUEUE_INITIALIZER                                                                       \
  { .lock = PTHREAD_ADAPTIVE_MUTEX_INITIALIZER_NP }

static inline bool tg_queue_is_empty(const tg_queue *queue) {
  return atomic_load(&queue->count) == 0;
}

static inline void tg_queue_push(tg_queue *queue, tg_list tasks) {
  pthread_mutex_lock(&queue->lock);
  tg_list_join(&queue->list, tasks);
  atomic_store(&queue->count, queue->list.count);
  pthread_mutex_unlock(&queue->lock);
}

/* Takes up to `most` of the oldest tasks, and returns their number. */
static inline size_t tg_queue_take(tg_queue *queue, taro_task **tasks, size_t most) {
  if (tg_queue_is_empty(queue))
    return 0;
  size_t taken = 0;
  pthread_mutex_lock(&queue->lock);
  while (taken < most && queue->list.count)
    tasks[taken++] = tg_list_take(&queue->list);
  atomic_store(&queue->count, queue->list.count);
  pthread_mutex_unlock(&queue->lock);
  return taken;
}

static inline taro_task *tg_queue_pop(tg_queue *queue) {
  taro_task *task = NULL;
  tg_queue_take(queue, &task, 1);
  return task;
}

#endif
