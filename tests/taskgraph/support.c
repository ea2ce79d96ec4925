#include "tests/taskgraph/support.h"

#include <unistd.h>

taro_scheduler *start_workers(unsigned workers) {
  taro_scheduler *scheduler = taro_scheduler_create(&(taro_scheduler_options){.workers = workers});
  assert_non_null(scheduler);
  return scheduler;
}

taro_task *add_coroutine(taro_graph *graph, taro_task_fn *run, void *argument) {
  return taro_graph_add_coroutine(graph, "coroutine", run, argument, 0);
}

void run_ok(taro_graph *graph, taro_scheduler *scheduler) {
  int code = taro_graph_run(graph, scheduler);
  assert_string_equal(taro_graph_message(graph), "");
  assert_int_equal(code, TARO_GRAPH_OK);
}

void run_ok_once(taro_graph *graph, unsigned workers) {
  taro_scheduler *scheduler = start_workers(workers);
  run_ok(graph, scheduler);
  taro_scheduler_destroy(scheduler);
  taro_graph_destroy(graph);
}

void count_task(taro_task *task, void *counter) {
  (void)task;
  atomic_fetch_add((atomic_int *)counter, 1);
}

void wait_for_count(atomic_int *counter, int value) {
  while (atomic_load(counter) < value)
    usleep(100);
}
