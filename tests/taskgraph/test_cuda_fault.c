/* A fault on the device ends every kind of await with an error. It spoils CUDA for the rest of
 * the process, so each kind is tried in a child. */
#include <stdio.h>
#include <sys/wait.h>
#include <unistd.h>

#include "tests/taskgraph/gpu.h"
#include "tests/taskgraph/support.h"

enum { TASKS = 6 };

typedef struct {
  test_gpu gpu;
  taro_cuda_mode mode;
  atomic_int enqueued, errors, successors;
} trial;

/* The fault is held back until every task is awaiting, so that none sees it at its launch. */
static int enqueue_fault(cu_stream stream, void *argument) {
  trial *t = argument;
  cu_result result = gpu_launch(&t->gpu, t->gpu.hold, (uintptr_t)t->gpu.host, stream);
  if (!result)
    result = gpu_launch(&t->gpu, t->gpu.fault, 0, stream);
  t->enqueued++;
  return result;
}

TASK(await_fault) {
  trial *t = argument;
  int result = taro_cuda_run(t->gpu.cuda, task, t->mode, enqueue_fault, t);
  t->errors += !taro_cuda_check(t->gpu.cuda, task, result);
}

static int run_trial(taro_cuda_mode mode) {
  trial t = {.mode = mode};
  if (!gpu_open(&t.gpu))
    return EXIT_SKIPPED;
  taro_scheduler *scheduler = start_workers(TASKS);
  taro_graph *graph = taro_graph_create();
  for (int i = 0; i < TASKS; i++)
    taro_task_precede(add_coroutine(graph, await_fault, &t),
                      taro_graph_add(graph, "successor", count_task, &t.successors));
  taro_graph_schedule(graph, scheduler);
  wait_for_count(&t.enqueued, TASKS);
  usleep(20000);
  __atomic_store_n(t.gpu.host, 1, __ATOMIC_RELEASE);
  int code = taro_graph_wait(graph);
  printf("mode %d: %d errors, %d successors: %s\n", mode, t.errors, t.successors,
         taro_graph_message(graph));
  taro_graph_destroy(graph);
  taro_scheduler_destroy(scheduler);
  taro_cuda_destroy(t.gpu.cuda);
  return code != TARO_GRAPH_DEVICE || t.errors != TASKS || t.successors != 0;
}

int main(void) {
  for (taro_cuda_mode mode = TARO_CUDA_POLL; mode <= TARO_CUDA_WAIT; mode++) {
    pid_t child = fork();
    if (child == 0) {
      alarm(60);
      return run_trial(mode);
    }
    int status = 0;
    if (waitpid(child, &status, 0) != child || !WIFEXITED(status)) {
      printf("mode %d hung or crashed\n", mode);
      return 1;
    }
    if (WEXITSTATUS(status))
      return WEXITSTATUS(status);
  }
  return 0;
}
