/* A run of a graph: its start, its end, and stopping it early. */
#include <assert.h>
#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "sim/taskgraph/scheduler.h"

/* Clears the last run's outcome, or replaces it with the reason why there can be no run. */
static void check(taro_graph *graph) {
  free(graph->message);
  graph->failed_task = NULL;
  graph->code = graph->fault;
  graph->message = graph->fault ? strdup(graph->fault_message) : NULL;
  if (graph->code == TARO_GRAPH_OK && graph->may_have_cycle) {
    graph->code = tg_graph_find_cycle(graph, &graph->message);
    graph->may_have_cycle = graph->code != TARO_GRAPH_OK;
  }
}

void taro_graph_schedule(taro_graph *graph, taro_scheduler *scheduler) {
  pthread_mutex_lock(&graph->lock);
  assert(!graph->running && "wait for one run before scheduling the next");
  check(graph);
  bool starts = graph->code == TARO_GRAPH_OK && graph->task_count > 0;
  graph->running = starts;
  atomic_store(&graph->stopped, false);
  pthread_mutex_unlock(&graph->lock);
  if (!starts)
    return;

  tg_list launchers = {0};
  for (uint32_t i = 0; i < graph->chunk_count; i++)
    if (graph->chunks[i]->source_count)
      tg_list_append(&launchers, &graph->chunks[i]->launcher);
  atomic_store(&graph->remaining, graph->task_count + launchers.count);
  tg_scheduler_submit(scheduler, NULL, launchers);
}

void tg_graph_retire(taro_graph *graph, size_t count) {
  if (atomic_fetch_sub_explicit(&graph->remaining, count, memory_order_acq_rel) != count)
    return;
  pthread_mutex_lock(&graph->lock);
  graph->running = false;
  pthread_cond_broadcast(&graph->ended);
  pthread_mutex_unlock(&graph->lock);
}

int taro_graph_wait(taro_graph *graph) {
  pthread_mutex_lock(&graph->lock);
  while (graph->running)
    pthread_cond_wait(&graph->ended, &graph->lock);
  int code = graph->code;
  pthread_mutex_unlock(&graph->lock);
  return code;
}

int taro_graph_run(taro_graph *graph, taro_scheduler *scheduler) {
  taro_graph_schedule(graph, scheduler);
  return taro_graph_wait(graph);
}

const char *taro_graph_message(const taro_graph *graph) {
  if (graph->message)
    return graph->message;
  if (graph->code == TARO_GRAPH_CANCELLED)
    return "the run was cancelled";
  return graph->code == TARO_GRAPH_OK ? "" : "out of memory";
}

const taro_task *taro_graph_failed_task(const taro_graph *graph) {
  return graph->failed_task;
}

/* Takes the message. Tasks that have not started still flow through the workers, doing nothing,
 * which leaves their counts ready for the next run. */
static void stop(taro_graph *graph, const taro_task *failed, int code, char *message) {
  pthread_mutex_lock(&graph->lock);
  if (graph->running && graph->code == TARO_GRAPH_OK) {
    graph->code = code;
    graph->failed_task = failed;
    graph->message = message;
    message = NULL;
    atomic_store(&graph->stopped, true);
    tg_graph_wake_waiters(graph);
  }
  pthread_mutex_unlock(&graph->lock);
  free(message);
}

void taro_graph_cancel(taro_graph *graph) {
  stop(graph, NULL, TARO_GRAPH_CANCELLED, NULL);
}

bool taro_task_fail(taro_task *task, int code, const char *format, ...) {
  char *message;
  va_list arguments;
  va_start(arguments, format);
  if (vasprintf(&message, format, arguments) < 0)
    message = NULL;
  va_end(arguments);
  stop(task->graph, task, code == TARO_GRAPH_OK ? TARO_GRAPH_INVALID : code, message);
  return false;
}

bool taro_task_cancelled(const taro_task *task) {
  return atomic_load_explicit(&task->graph->stopped, memory_order_relaxed);
}
