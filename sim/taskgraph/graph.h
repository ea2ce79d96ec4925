/* Graphs and their tasks, as the rest of the library sees them. */
#ifndef TARO_TASKGRAPH_GRAPH_H
#define TARO_TASKGRAPH_GRAPH_H

#include <pthread.h>
#include <stdatomic.h>
#include <sys/queue.h>

#include "taro/taskgraph.h"

enum { TG_CACHE_LINE = 64, TG_INLINE_SUCCESSORS = 4, TG_CHUNK_TASKS = 256 };

struct taro_task {
  taro_graph *graph;
  taro_task_fn *run;
  void *argument;
  const char *name;
  union {
    taro_task *few[TG_INLINE_SUCCESSORS];
    taro_task **many; /* has room for the next power of two */
  } successors;
  uint32_t successor_count;
  uint32_t predecessor_count;
  /* Predecessors yet to return. They count it down, acquire-release, and the last winds it up
   * again for the next run. */
  _Atomic uint32_t pending;
  uint32_t index;
  uint8_t stack_log2; /* 0 for a plain task */

  /* These belong to whoever holds the task: a queue, a worker or an awaiter. */
  taro_task *next;
  struct tg_worker *worker;       /* that runs it, or last did */
  struct tg_coroutine *coroutine; /* from its start to its end */
};

/* Tasks are allocated in chunks, and started by them too: scheduling queues only the launchers,
 * and each of those releases its chunk's sources on some worker. */
typedef struct {
  taro_task launcher;
  uint32_t count;
  uint32_t source_count; /* tasks without predecessors */
  taro_task tasks[TG_CHUNK_TASKS];
} tg_chunk;

/* Something that is destroyed with the graph. */
typedef struct tg_owned {
  struct tg_owned *next;
  void (*destroy)(struct tg_owned *owned);
} tg_owned;

struct taro_graph {
  /* Written by the building thread, between runs. */
  tg_chunk **chunks;
  uint32_t chunk_count;
  uint32_t task_count;
  bool may_have_cycle; /* an edge leads to an earlier task, and has not been checked */
  int fault;           /* the first made while building */
  const char *fault_message;
  tg_owned *owned;

  atomic_bool stopped; /* set under the lock; read, relaxed, before every task */

  /* Tasks and launchers yet to return. Workers subtract theirs in batches, acquire-release. */
  _Alignas(TG_CACHE_LINE) atomic_size_t remaining;

  /* Guards the rest. It is taken before a semaphore's or an event's lock. */
  _Alignas(TG_CACHE_LINE) pthread_mutex_t lock;
  pthread_cond_t ended;
  bool running;
  int code;
  char *message;
  const taro_task *failed_task;
  LIST_HEAD(, tg_waiter) waiters; /* on semaphores and events, for a stop to wake */
};

static inline taro_task *const *tg_successors(const taro_task *task) {
  return task->successor_count <= TG_INLINE_SUCCESSORS ? task->successors.few
                                                       : task->successors.many;
}

static inline taro_task *tg_graph_task(const taro_graph *graph, uint32_t index) {
  return &graph->chunks[index / TG_CHUNK_TASKS]->tasks[index % TG_CHUNK_TASKS];
}

/* Records a fault in building. The message is a literal. */
void tg_graph_fault(taro_graph *graph, int code, const char *message);
void tg_graph_out_of_memory(taro_graph *graph);

/* Returns TARO_GRAPH_OK, TARO_GRAPH_NO_MEMORY, or TARO_GRAPH_CYCLE with a message to free. */
int tg_graph_find_cycle(const taro_graph *graph, char **message);

/* Counts tasks as returned. The last ends the run, after which the graph may be gone. */
void tg_graph_retire(taro_graph *graph, size_t count);

/* Wakes the tasks that wait on semaphores and events. The graph's lock is held. */
void tg_graph_wake_waiters(taro_graph *graph);

#endif
