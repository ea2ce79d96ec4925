/* An ordered pipeline: one coroutine for each line. At each serial stage the lines hand a single
 * turn round the ring, which makes the stage both exclusive and ordered. */
#include <stdlib.h>
#include <string.h>

#include "sim/taskgraph/graph.h"

typedef struct {
  struct pipeline *pipeline;
  unsigned index;
} line;

typedef struct pipeline {
  tg_owned owned; /* first, so that it converts back */
  void *argument;
  unsigned stage_count, line_count;
  taro_stage *stages;
  line *lines;
  taro_semaphore **turns; /* [stage][line] */
  atomic_bool ended;      /* set by any line that drops a token */
} pipeline;

static size_t turn_count(const pipeline *p) {
  return (size_t)p->stage_count * p->line_count;
}

static taro_semaphore *turn(const pipeline *p, unsigned stage, unsigned line_index) {
  return p->turns[(size_t)stage * p->line_count + line_index % p->line_count];
}

static void destroy(tg_owned *owned) {
  pipeline *p = (pipeline *)owned;
  for (size_t i = 0; p->turns && i < turn_count(p); i++)
    taro_semaphore_destroy(p->turns[i]);
  free(p->turns);
  free(p->lines);
  free(p->stages);
  free(p);
}

/* The last run left the turns wherever it ended. */
static void rewind_turns(taro_task *task, void *argument) {
  (void)task;
  pipeline *p = argument;
  for (size_t i = 0; i < turn_count(p); i++)
    taro_semaphore_try_acquire(p->turns[i]);
  for (unsigned stage = 0; stage < p->stage_count; stage++)
    taro_semaphore_release(turn(p, stage, 0));
  atomic_store(&p->ended, false);
}

static void join_lines(taro_task *task, void *argument) {
  (void)task;
  (void)argument;
}

/* Returns whether the token is still alive. A dropped one takes its turn all the same, for the
 * tokens behind it. */
static bool pass_stage(taro_task *task, const line *l, unsigned index, uint64_t token, bool alive) {
  pipeline *p = l->pipeline;
  const taro_stage *stage = &p->stages[index];
  if (stage->parallel ? taro_task_cancelled(task)
                      : !taro_semaphore_acquire(turn(p, index, l->index), task))
    return false;
  if (index == 0 && atomic_load(&p->ended))
    alive = false;
  if (alive) {
    taro_task_rename(task, stage->name);
    alive = stage->run(task, token, l->index, p->argument);
    if (!alive)
      atomic_store(&p->ended, true);
  }
  if (!stage->parallel)
    taro_semaphore_release(turn(p, index, l->index + 1));
  return alive;
}

static void run_line(taro_task *task, void *argument) {
  const line *l = argument;
  const pipeline *p = l->pipeline;
  for (uint64_t token = l->index; pass_stage(task, l, 0, token, true); token += p->line_count) {
    bool alive = true;
    for (unsigned stage = 1; stage < p->stage_count; stage++)
      alive = pass_stage(task, l, stage, token, alive);
  }
}

static const char *find_fault(const taro_pipeline *request) {
  if (!request->stage_count || !request->lines)
    return "a pipeline needs at least one stage and one line";
  if (request->stages[0].parallel)
    return "a pipeline's first stage cannot be parallel";
  for (unsigned i = 0; i < request->stage_count; i++)
    if (!request->stages[i].run)
      return "a pipeline's stage has no function";
  return NULL;
}

/* The graph frees it, also if it is left half made. */
static pipeline *create(taro_graph *graph, const taro_pipeline *request) {
  pipeline *p = malloc(sizeof *p);
  if (!p)
    return NULL;
  *p = (pipeline){.owned = {graph->owned, destroy},
                  .argument = request->argument,
                  .stage_count = request->stage_count,
                  .line_count = request->lines};
  graph->owned = &p->owned;
  p->stages = calloc(p->stage_count, sizeof *p->stages);
  p->lines = calloc(p->line_count, sizeof *p->lines);
  p->turns = calloc(turn_count(p), sizeof(taro_semaphore *));
  if (!p->stages || !p->lines || !p->turns)
    return NULL;
  memcpy(p->stages, request->stages, p->stage_count * sizeof *p->stages);
  for (size_t i = 0; i < turn_count(p); i++) {
    p->turns[i] = taro_semaphore_create(0);
    if (!p->turns[i])
      return NULL;
  }
  return p;
}

taro_span taro_graph_add_pipeline(taro_graph *graph, const char *name,
                                  const taro_pipeline *request) {
  const char *fault = find_fault(request);
  if (fault) {
    tg_graph_fault(graph, TARO_GRAPH_INVALID, fault);
    return (taro_span){0};
  }
  pipeline *p = create(graph, request);
  if (!p) {
    tg_graph_out_of_memory(graph);
    return (taro_span){0};
  }
  taro_span span = {.first = taro_graph_add(graph, name, rewind_turns, p),
                    .last = taro_graph_add(graph, name, join_lines, NULL)};
  for (unsigned i = 0; i < p->line_count; i++) {
    p->lines[i] = (line){p, i};
    taro_task *task =
        taro_graph_add_coroutine(graph, name, run_line, &p->lines[i], request->stack_bytes);
    taro_task_precede(span.first, task);
    taro_task_precede(task, span.last);
  }
  return span;
}
