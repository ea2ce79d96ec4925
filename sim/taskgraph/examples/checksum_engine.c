/* An accelerator of your own. A thread plays a checksum engine that works through a queue of
 * jobs. It sets a flag as each one ends, and raises an interrupt if the job asks for one. Tasks
 * await it both ways, and the single worker prepares other blocks meanwhile. */
#include <pthread.h>
#include <stdatomic.h>
#include <stdio.h>
#include <string.h>
#include <unistd.h>

#include "taro/taskgraph.h"

/* ---- The device ---- */

typedef struct {
  const uint8_t *data;
  size_t bytes;
  uint32_t sum;
  void (*interrupt)(void *argument); /* or NULL, to have `done` set */
  void *argument;
  atomic_bool done;
} job;

typedef struct {
  pthread_t thread;
  int doorbell[2]; /* a pipe that carries the addresses of jobs */
} engine;

static uint32_t adler32(const uint8_t *data, size_t bytes) {
  uint32_t low = 1;
  uint32_t high = 0;
  for (size_t i = 0; i < bytes; i++) {
    low = (low + data[i]) % 65521;
    high = (high + low) % 65521;
  }
  return high << 16 | low;
}

static void *engine_main(void *argument) {
  const engine *e = argument;
  for (job *j; read(e->doorbell[0], &j, sizeof(job *)) == sizeof(job *);) {
    j->sum = adler32(j->data, j->bytes);
    if (j->interrupt)
      j->interrupt(j->argument);
    else
      atomic_store(&j->done, true);
  }
  return NULL;
}

static bool engine_submit(const engine *e, job *j) {
  return write(e->doorbell[1], &j, sizeof(job *)) == sizeof(job *);
}

/* ---- Its two awaiters. Each keeps the job on the task's stack. ---- */

typedef struct {
  const engine *engine;
  job job;
} request;

static void resume(void *task) {
  taro_task_resume(task);
}

/* The task has left its stack by now, so the interrupt may come at any moment. */
static void submit_suspended(taro_task *task, void *argument) {
  request *r = argument;
  if (engine_submit(r->engine, &r->job))
    return;
  taro_task_fail(task, TARO_GRAPH_DEVICE, "the engine refused a job");
  taro_task_resume(task);
}

static uint32_t sum_by_interrupt(const engine *e, taro_task *task, const void *data, size_t bytes) {
  request r = {e, {.data = data, .bytes = bytes, .interrupt = resume, .argument = task}};
  taro_task_suspend(task, submit_suspended, &r);
  return r.job.sum;
}

static bool is_done(void *j) {
  return atomic_load(&((job *)j)->done);
}

/* The engine ends jobs in order, so naming it as the queue spares polling the later ones. */
static uint32_t sum_by_polling(const engine *e, taro_task *task, const void *data, size_t bytes) {
  job j = {.data = data, .bytes = bytes};
  if (engine_submit(e, &j))
    taro_task_poll(task, is_done, &j, e);
  else
    taro_task_fail(task, TARO_GRAPH_DEVICE, "the engine refused a job");
  return j.sum;
}

/* ---- A pipeline that uses them ---- */

enum { BLOCKS = 8, LINES = 3, BLOCK_BYTES = 1 << 16 };

typedef struct {
  engine engine;
  uint8_t blocks[LINES][BLOCK_BYTES];
  uint32_t sums[LINES];
} work;

static bool fill(taro_task *task, uint64_t token, unsigned line, void *argument) {
  (void)task;
  memset(((work *)argument)->blocks[line], (int)token, BLOCK_BYTES);
  return token < BLOCKS;
}

static bool sum(taro_task *task, uint64_t token, unsigned line, void *argument) {
  work *w = argument;
  w->sums[line] = token % 2 ? sum_by_polling(&w->engine, task, w->blocks[line], BLOCK_BYTES)
                            : sum_by_interrupt(&w->engine, task, w->blocks[line], BLOCK_BYTES);
  return true;
}

static bool print(taro_task *task, uint64_t token, unsigned line, void *argument) {
  const work *w = argument;
  printf("block %d: %08x\n", (int)token, w->sums[line]);
  return w->sums[line] == adler32(w->blocks[line], BLOCK_BYTES) ||
         taro_task_fail(task, 1, "block %d has the wrong sum", (int)token);
}

int main(void) {
  work w;
  taro_scheduler *scheduler = taro_scheduler_create(&(taro_scheduler_options){.workers = 1});
  taro_graph *graph = taro_graph_create();
  if (!scheduler || !graph || pipe(w.engine.doorbell) != 0 ||
      pthread_create(&w.engine.thread, NULL, engine_main, &w.engine) != 0) {
    fputs("cannot start\n", stderr);
    return 1;
  }
  const taro_stage stages[] = {{"fill", fill, false}, {"sum", sum, true}, {"print", print, false}};
  taro_graph_add_pipeline(
      graph, "checksums",
      &(taro_pipeline){.stages = stages, .stage_count = 3, .lines = LINES, .argument = &w});
  int code = taro_graph_run(graph, scheduler);
  if (code != TARO_GRAPH_OK)
    fprintf(stderr, "%s\n", taro_graph_message(graph));

  close(w.engine.doorbell[1]);
  pthread_join(w.engine.thread, NULL);
  taro_graph_destroy(graph);
  taro_scheduler_destroy(scheduler);
  return code != TARO_GRAPH_OK;
}
