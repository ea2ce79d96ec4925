/* Our scheduler, and its two baselines: blocking waits, and oblivious stealing. */
#include <stdio.h>
#include <stdlib.h>

#include "bench/taskgraph/contender.h"

typedef struct {
  const workload *work;
  taro_cuda_mode mode;
  taro_scheduler *scheduler;
  taro_graph *graph;
  struct node *nodes;
} state;

typedef struct node {
  const state *state;
  taro_task *task;
} node;

static void run_node(taro_task *task, void *argument) {
  const node *n = argument;
  const workload *work = n->state->work;
  work_item item = {work, (uint32_t)(n - n->state->nodes)};
  work_begin(&item);
  for (unsigned step = 0; step < work->steps; step++) {
    work_on_cpu(&item);
    taro_cuda *cuda = work->gpu->cuda;
    if (!taro_cuda_check(cuda, task,
                         taro_cuda_run(cuda, task, n->state->mode, work_enqueue, &item)))
      return;
  }
  work_end(&item);
}

static void *start(const workload *work, await_kind await) {
  state *s = calloc(1, sizeof *s);
  s->work = work;
  s->mode = await == AWAIT_BLOCK      ? TARO_CUDA_WAIT
            : await == AWAIT_CALLBACK ? TARO_CUDA_CALLBACK
                                      : TARO_CUDA_POLL;
  s->scheduler = taro_scheduler_create(
      &(taro_scheduler_options){.workers = work->workers, .oblivious = await == AWAIT_OBLIVIOUS});
  return s;
}

static void build(void *self) {
  state *s = self;
  const shape *graph = &s->work->graph;
  bool suspends = s->work->steps && s->mode != TARO_CUDA_WAIT;
  s->graph = taro_graph_create();
  s->nodes = calloc(graph->tasks, sizeof *s->nodes);
  for (node *n = s->nodes; n < s->nodes + graph->tasks; n++)
    *n = (node){s, suspends ? taro_graph_add_coroutine(s->graph, NULL, run_node, n, 0)
                            : taro_graph_add(s->graph, NULL, run_node, n)};
  for (uint32_t task = 0; task < graph->tasks; task++)
    for (uint32_t e = graph->first[task]; e < graph->first[task + 1]; e++)
      taro_task_precede(s->nodes[task].task, s->nodes[graph->successors[e]].task);
}

static void run(void *self) {
  state *s = self;
  if (taro_graph_run(s->graph, s->scheduler) != TARO_GRAPH_OK)
    fprintf(stderr, "%s\n", taro_graph_message(s->graph));
}

static void stop(void *self) {
  state *s = self;
  taro_graph_destroy(s->graph);
  taro_scheduler_destroy(s->scheduler);
  free(s->nodes);
  free(s);
}

const scheduler_ops taro_ops = {start, build, run, stop};
