/* A task graph whose tasks can suspend, so that no worker is blocked while a device works.
 *
 * Build a graph of tasks, order them, and run it on a scheduler as often as you like. A coroutine
 * task has a stack of its own. Wherever a function below "suspends" a task, a coroutine gives up
 * its worker, and a plain task blocks it.
 *
 * A coroutine may resume on another thread. Across a suspension, hold no mutex and keep nothing
 * that belongs to a thread. That includes errno, whose address the compiler keeps: read it in a
 * function that does not suspend and is not inlined. */
#ifndef TARO_TASKGRAPH_H
#define TARO_TASKGRAPH_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

#ifdef __cplusplus
extern "C" {
#endif

typedef struct taro_scheduler taro_scheduler;
typedef struct taro_graph taro_graph;
typedef struct taro_task taro_task;
typedef struct taro_semaphore taro_semaphore;
typedef struct taro_event taro_event;

/* ---- Schedulers ---- */

/* One uninterrupted stretch of a task on a worker. */
typedef struct {
  const taro_task *task;
  const char *name;
  unsigned worker;
  double start, end; /* seconds of CLOCK_MONOTONIC */
} taro_stretch;

/* Zero is the default of every field. */
typedef struct {
  unsigned workers; /* 0: one for each CPU that the process may use */
  bool oblivious;   /* a baseline: random victims, and no return to the worker suspended on */
  /* Called on the stretch's worker as it ends, so by several workers at once. */
  void (*observe)(const taro_stretch *stretch, void *observer);
  void *observer;
} taro_scheduler_options;

/* `options` may be NULL. Returns NULL and sets errno if memory or threads run out. */
taro_scheduler *taro_scheduler_create(const taro_scheduler_options *options);
/* Every graph scheduled on it must have been waited for. Each destroy function accepts NULL. */
void taro_scheduler_destroy(taro_scheduler *scheduler);
unsigned taro_scheduler_workers(const taro_scheduler *scheduler);

/* ---- Graphs ---- */

/* How a run ends. Positive codes are left to taro_task_fail's callers. */
enum {
  TARO_GRAPH_OK = 0,
  TARO_GRAPH_CANCELLED = -1,
  TARO_GRAPH_CYCLE = -2, /* no task ran; the message names the cycle's tasks */
  TARO_GRAPH_NO_MEMORY = -3,
  TARO_GRAPH_DEVICE = -4,  /* an accelerator failed */
  TARO_GRAPH_INVALID = -5, /* the graph was built wrongly, and no task ran */
};

typedef void taro_task_fn(taro_task *task, void *argument);

/* Returns NULL if memory runs out. */
taro_graph *taro_graph_create(void);
/* Frees its tasks too. A run in progress is cancelled and waited for. */
void taro_graph_destroy(taro_graph *graph);

/* One thread at a time builds a graph, and not while it runs. Names are not copied, and may be
 * NULL. Building needs no checks: after a fault these return NULL, taro_task_precede accepts
 * NULL, and every run of the graph reports the fault. */
taro_task *taro_graph_add(taro_graph *graph, const char *name, taro_task_fn *run, void *argument);
/* The stack has at least `stack_bytes` (0: 256 KiB) above a guard page. It is held only from the
 * task's start to its end, and only the pages that are touched take memory. */
taro_task *taro_graph_add_coroutine(taro_graph *graph, const char *name, taro_task_fn *run,
                                    void *argument, size_t stack_bytes);
/* `after` starts only when `before`, a task of the same graph, has returned. */
void taro_task_precede(taro_task *before, taro_task *after);

/* Starts a run and returns at once. Wait for one run before scheduling the next. Any number of
 * graphs may run on a scheduler at the same time. */
void taro_graph_schedule(taro_graph *graph, taro_scheduler *scheduler);
/* Blocks the thread until every started task has returned, and gives the run's code. */
int taro_graph_wait(taro_graph *graph);
/* Schedules and waits. */
int taro_graph_run(taro_graph *graph, taro_scheduler *scheduler);
/* Why the last run failed, or "". Valid until the graph is scheduled again. */
const char *taro_graph_message(const taro_graph *graph);
/* The task that failed the last run, or NULL if none did. */
const taro_task *taro_graph_failed_task(const taro_graph *graph);

/* Stops the run in progress, if any; from any thread or task. No further task starts, and waits
 * on semaphores and events return false. Waits for devices and files run to their end. */
void taro_graph_cancel(taro_graph *graph);

/* ---- Inside a task ---- */

/* Stops the run as taro_graph_cancel does, with a code other than 0 and a message. The first
 * failure is the one reported. Returns false; the task goes on until it returns. */
bool taro_task_fail(taro_task *task, int code, const char *format, ...)
    __attribute__((format(printf, 3, 4)));
/* Whether the run has failed or been cancelled. A long task should ask now and then. */
bool taro_task_cancelled(const taro_task *task);
/* From 0; it may change at each suspension. */
unsigned taro_task_worker(const taro_task *task);
const char *taro_task_name(const taro_task *task);
/* Renames the running task, and starts a new stretch for the observer. */
void taro_task_rename(taro_task *task, const char *name);
/* Lets the work that is ready on this worker go first. Does nothing in a plain task. */
void taro_task_yield(taro_task *task);

/* ---- Semaphores and events ----
 * Waiters are served in order of arrival. Any thread may release, set and reset. Neither belongs
 * to a graph, so each keeps its state from one run to the next. Creation returns NULL if memory
 * runs out. */

taro_semaphore *taro_semaphore_create(size_t count);
void taro_semaphore_destroy(taro_semaphore *semaphore);
/* Suspends until it can take one. Returns false, having taken none, if the run has stopped. */
bool taro_semaphore_acquire(taro_semaphore *semaphore, taro_task *task);
bool taro_semaphore_try_acquire(taro_semaphore *semaphore);
void taro_semaphore_release(taro_semaphore *semaphore);

/* An event starts unset, and once set lets every waiter pass until it is reset. */
taro_event *taro_event_create(void);
void taro_event_destroy(taro_event *event);
/* Suspends until it is set. Returns false if the run has stopped. */
bool taro_event_wait(taro_event *event, taro_task *task);
void taro_event_set(taro_event *event);
void taro_event_reset(taro_event *event);

/* ---- Files and other blocking calls ---- */

/* Suspends while one of the scheduler's helper threads, which has a full stack, calls `call`. */
void taro_task_offload(taro_task *task, void (*call)(void *argument), void *argument);

/* Suspend until all the bytes are moved, or the file ends. An offset of -1 means the file's own
 * position, as a pipe needs. They return the number of bytes, or minus an errno value. */
int64_t taro_task_read(taro_task *task, int fd, void *buffer, size_t bytes, int64_t offset);
int64_t taro_task_write(taro_task *task, int fd, const void *buffer, size_t bytes, int64_t offset);

/* ---- Pipelines ----
 * Tokens 0, 1, 2... each pass through all the stages, on line `token % lines`. A line holds one
 * token at a time, so it can index a ring of buffers. */

typedef struct {
  const char *name;
  /* Runs in a coroutine. Returning false drops the token, which skips the later stages, and no
   * new token starts. So the first stage returns false when it has no more to give. */
  bool (*run)(taro_task *task, uint64_t token, unsigned line, void *argument);
  /* Whether several tokens may be in the stage at once. If not, they pass one at a time and in
   * order, even while one is suspended. The first stage cannot be parallel. */
  bool parallel;
} taro_stage;

typedef struct {
  const taro_stage *stages; /* copied */
  unsigned stage_count;
  unsigned lines;
  void *argument;
  size_t stack_bytes; /* of each line; 0 for the default */
} taro_pipeline;

/* Tasks to order a pipeline by: `first` runs before any stage, and `last` after all. */
typedef struct {
  taro_task *first, *last;
} taro_span;

taro_span taro_graph_add_pipeline(taro_graph *graph, const char *name,
                                  const taro_pipeline *request);

/* ---- Accelerators ----
 * All that an awaiter needs. taro/taskgraph_cuda.h is built on these. */

/* Suspends the task and then, off its stack, calls `publish`. That hands the task to whatever
 * will call taro_task_resume, which may happen before `publish` returns: from then on, it must
 * not touch the task's variables. */
void taro_task_suspend(taro_task *task, taro_task_fn *publish, void *argument);
/* Once for each suspension, from any thread. It does not wait for the task. */
void taro_task_resume(taro_task *task);

/* Suspends until `ready` returns true. Any worker may call it between tasks, so it must
 * be quick. Tasks that give the same `queue`, any address but NULL, are taken to become ready in
 * order, and only the oldest is polled. One worker stays awake while anything is polled. */
void taro_task_poll(taro_task *task, bool (*ready)(void *argument), void *argument,
                    const void *queue);

#ifdef __cplusplus
}
#endif

#endif
