/* A worker's loop: choose a task, run it, release its successors. */
#include "sim/taskgraph/scheduler.h"

enum { SHARED_BATCH = 64 };

void tg_worker_push(tg_worker *worker, taro_task *const *tasks, size_t count) {
  taro_scheduler *scheduler = worker->scheduler;
  if (!tg_deque_push(&worker->low, tasks, count)) {
    tg_list overflow = {0};
    for (size_t i = 0; i < count; i++)
      tg_list_append(&overflow, tasks[i]);
    tg_queue_push(&scheduler->shared, overflow);
  }
  tg_idle_notify(scheduler, worker->index + 1);
}

/* Returns the first, which runs next without passing through a queue, and pushes the others. */
static taro_task *keep_first(tg_worker *worker, taro_task *const *tasks, size_t count) {
  if (count > 1)
    tg_worker_push(worker, tasks + 1, count - 1);
  return count ? tasks[0] : NULL;
}

static taro_task *take_shared(tg_worker *worker) {
  taro_scheduler *scheduler = worker->scheduler;
  size_t share = atomic_load(&scheduler->shared.count) / (2 * (size_t)scheduler->options.workers);
  taro_task *tasks[SHARED_BATCH];
  size_t most = share < SHARED_BATCH ? share + 1 : SHARED_BATCH;
  return keep_first(worker, tasks, tg_queue_take(&scheduler->shared, tasks, most));
}

taro_task *tg_worker_take(tg_worker *worker) {
  taro_task *task = tg_queue_pop(&worker->high);
  if (!task)
    task = tg_deque_pop(&worker->low);
  return task ? task : take_shared(worker);
}

static taro_task *release_sources(tg_worker *worker, tg_chunk *chunk) {
  taro_task *sources[TG_CHUNK_TASKS];
  size_t count = 0;
  for (taro_task *task = chunk->tasks; count < chunk->source_count; task++)
    if (task->predecessor_count == 0)
      sources[count++] = task;
  return keep_first(worker, sources, count);
}

/* Counts off one predecessor, and says whether it was the last. */
static bool becomes_ready(taro_task *task) {
  if (task->predecessor_count == 1)
    return true;
  if (atomic_fetch_sub_explicit(&task->pending, 1, memory_order_acq_rel) != 1)
    return false;
  atomic_store_explicit(&task->pending, task->predecessor_count, memory_order_relaxed);
  return true;
}

static taro_task *release_successors(tg_worker *worker, const taro_task *task) {
  taro_task *ready[TG_CHUNK_TASKS];
  size_t count = 0;
  taro_task *const *successors = tg_successors(task);
  for (uint32_t i = 0; i < task->successor_count; i++) {
    if (!becomes_ready(successors[i]))
      continue;
    ready[count++] = successors[i];
    if (count == TG_CHUNK_TASKS) {
      keep_first(worker, ready, count);
      count = 1;
    }
  }
  return keep_first(worker, ready, count);
}

/* A run cannot end while the worker has another of its tasks to run, so the worker tells the
 * graph of returned tasks only as it turns to another graph, or to none. */
static void turn_to(tg_worker *worker, taro_graph *graph) {
  if (worker->retired)
    tg_graph_retire(worker->retiring, worker->retired);
  worker->retired = 0;
  worker->retiring = graph;
}

/* Returns a task that this one made ready, if any. */
static taro_task *execute(tg_worker *worker, taro_task *task) {
  if (task->graph != worker->retiring)
    turn_to(worker, task->graph);
  bool is_launcher = !task->run;
  if (!is_launcher && !tg_task_run(worker, task))
    return NULL;
  worker->retired++;
  return is_launcher ? release_sources(worker, task->argument) : release_successors(worker, task);
}

static taro_task *choose(tg_worker *worker, taro_task *successor) {
  taro_scheduler *scheduler = worker->scheduler;
  if (tg_pollers_waiting(&scheduler->pollers))
    tg_pollers_sweep(&scheduler->pollers);
  if (successor && !tg_queue_is_empty(&worker->high)) {
    tg_worker_push(worker, &successor, 1);
    successor = NULL;
  }
  taro_task *task = successor ? successor : tg_worker_take(worker);
  if (!task) {
    turn_to(worker, NULL);
    return tg_idle_search(worker);
  }
  if (tg_pollers_waiting(&scheduler->pollers))
    tg_idle_notify(scheduler, worker->index + 1); /* to poll while this worker is busy */
  return task;
}

void *tg_worker_main(void *worker) {
  pthread_setname_np(pthread_self(), "taro worker");
  taro_task *successor = NULL;
  for (taro_task *task; (task = choose(worker, successor));)
    successor = execute(worker, task);
  return NULL;
}
