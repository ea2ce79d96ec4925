/* Building a graph. */
#include "sim/taskgraph/graph.h"

#include <stdlib.h>
#include <string.h>

#include "sim/taskgraph/coroutine.h"

taro_graph *taro_graph_create(void) {
  taro_graph *graph = aligned_alloc(_Alignof(taro_graph), sizeof *graph);
  if (graph)
    *graph = (taro_graph){.lock = PTHREAD_ADAPTIVE_MUTEX_INITIALIZER_NP,
                          .ended = PTHREAD_COND_INITIALIZER};
  return graph;
}

static void destroy_chunk(tg_chunk *chunk) {
  for (uint32_t i = 0; i < chunk->count; i++)
    if (chunk->tasks[i].successor_count > TG_INLINE_SUCCESSORS)
      free(chunk->tasks[i].successors.many);
  free(chunk);
}

void taro_graph_destroy(taro_graph *graph) {
  if (!graph)
    return;
  taro_graph_cancel(graph);
  taro_graph_wait(graph);
  for (tg_owned *owned = graph->owned, *next; owned; owned = next) {
    next = owned->next;
    owned->destroy(owned);
  }
  for (uint32_t i = 0; i < graph->chunk_count; i++)
    destroy_chunk(graph->chunks[i]);
  pthread_cond_destroy(&graph->ended);
  pthread_mutex_destroy(&graph->lock);
  free(graph->chunks);
  free(graph->message);
  free(graph);
}

void tg_graph_fault(taro_graph *graph, int code, const char *message) {
  if (graph->fault)
    return;
  graph->fault = code;
  graph->fault_message = message;
}

void tg_graph_out_of_memory(taro_graph *graph) {
  tg_graph_fault(graph, TARO_GRAPH_NO_MEMORY, "out of memory while building the task graph");
}

/* Arrays here double, so one is full when its count is zero or a power of two. */
static bool is_full(uint32_t count) {
  return (count & (count - 1)) == 0;
}

static bool add_chunk(taro_graph *graph) {
  if (graph->task_count > UINT32_MAX - TG_CHUNK_TASKS)
    return false;
  if (is_full(graph->chunk_count)) {
    size_t room = graph->chunk_count ? 2 * (size_t)graph->chunk_count : 1;
    tg_chunk **chunks = reallocarray(graph->chunks, room, sizeof(tg_chunk *));
    if (!chunks)
      return false;
    graph->chunks = chunks;
  }
  tg_chunk *chunk = malloc(sizeof *chunk);
  if (!chunk)
    return false;
  chunk->launcher = (taro_task){.graph = graph, .argument = chunk};
  chunk->count = chunk->source_count = 0;
  graph->chunks[graph->chunk_count++] = chunk;
  return true;
}

taro_task *taro_graph_add(taro_graph *graph, const char *name, taro_task_fn *run, void *argument) {
  if (!run)
    tg_graph_fault(graph, TARO_GRAPH_INVALID, "a task has no function");
  if (graph->fault)
    return NULL;
  if (graph->task_count % TG_CHUNK_TASKS == 0 && !add_chunk(graph)) {
    tg_graph_out_of_memory(graph);
    return NULL;
  }
  tg_chunk *chunk = graph->chunks[graph->chunk_count - 1];
  taro_task *task = &chunk->tasks[chunk->count++];
  chunk->source_count++;
  *task = (taro_task){
      .graph = graph, .run = run, .argument = argument, .name = name, .index = graph->task_count++};
  return task;
}

taro_task *taro_graph_add_coroutine(taro_graph *graph, const char *name, taro_task_fn *run,
                                    void *argument, size_t stack_bytes) {
  unsigned stack_log2 = tg_stack_log2(stack_bytes);
  if (stack_log2 > TG_STACK_LOG2_MAX)
    tg_graph_fault(graph, TARO_GRAPH_INVALID, "a coroutine asks for a stack of more than 1 GiB");
  taro_task *task = taro_graph_add(graph, name, run, argument);
  if (task)
    task->stack_log2 = (uint8_t)stack_log2;
  return task;
}

static bool add_successor(taro_task *task, taro_task *successor) {
  uint32_t count = task->successor_count;
  if (count < TG_INLINE_SUCCESSORS) {
    task->successors.few[task->successor_count++] = successor;
    return true;
  }
  if (is_full(count)) {
    bool was_inline = count == TG_INLINE_SUCCESSORS;
    taro_task **many = reallocarray(was_inline ? NULL : task->successors.many, 2 * (size_t)count,
                                    sizeof(taro_task *));
    if (!many)
      return false;
    if (was_inline)
      memcpy(many, task->successors.few, sizeof task->successors.few);
    task->successors.many = many;
  }
  task->successors.many[task->successor_count++] = successor;
  return true;
}

void taro_task_precede(taro_task *before, taro_task *after) {
  if (!before || !after)
    return;
  taro_graph *graph = before->graph;
  if (after->graph != graph) {
    const char *message = "a task precedes one of another graph";
    tg_graph_fault(graph, TARO_GRAPH_INVALID, message);
    tg_graph_fault(after->graph, TARO_GRAPH_INVALID, message);
    return;
  }
  if (!add_successor(before, after)) {
    tg_graph_out_of_memory(graph);
    return;
  }
  if (after->predecessor_count++ == 0)
    graph->chunks[after->index / TG_CHUNK_TASKS]->source_count--;
  atomic_store_explicit(&after->pending, after->predecessor_count, memory_order_relaxed);
  graph->may_have_cycle |= after->index <= before->index;
}
