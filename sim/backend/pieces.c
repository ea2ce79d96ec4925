#include "sim/backend/pieces.h"

#include <errno.h>
#include <pthread.h>
#include <stdlib.h>
#include <string.h>

#include "sim/base/array.h"
#include "sim/base/clock.h"
#include "sim/base/process.h"
#include "taro/taskgraph.h"

typedef struct {
  const kernel_source *source;
  pieces_options options;
  pieces_compiler *compile;
  void *context;
  double start;
  pthread_mutex_t lock; /* guards the rest */
  unsigned done;
  bool failed;
  taro_error *error; /* the first */
} compilation;

typedef struct {
  compilation *whole;
  uint32_t index;
} piece;

void pieces_free(kernel_source *source) {
  free(source->text);
  arrfree(source->starts);
}

uint32_t pieces_count(const kernel_source *source) {
  return array_count(source->starts) ?: 1;
}

static const char *unit_of(arena *a, const kernel_source *source, uint32_t index) {
  const char *first = source->text + source->starts[index];
  size_t head = source->starts[0];
  size_t size = index + 1 < pieces_count(source) ? source->starts[index + 1] - source->starts[index]
                                                 : strlen(first);
  char *unit = arena_alloc(a, head + size + 1);
  memcpy(mempcpy(unit, source->text, head), first, size);
  return unit;
}

static void compile_piece(taro_task *task, void *argument) {
  const piece *p = argument;
  compilation *c = p->whole;
  arena a = {0};
  taro_error error;
  bool ok = c->compile(c->context, &a, p->index, unit_of(&a, c->source, p->index), &error);
  arena_free(&a);
  pthread_mutex_lock(&c->lock);
  if (ok && c->options.progress)
    c->options.progress(c->options.context, ++c->done, pieces_count(c->source),
                        clock_seconds() - c->start);
  if (!ok && !c->failed) {
    c->failed = true;
    *c->error = error;
    taro_task_fail(task, (int)error.status, "a piece did not compile");
  }
  pthread_mutex_unlock(&c->lock);
}

static bool run_graph(arena *a, compilation *c, taro_scheduler *scheduler, taro_graph *graph) {
  uint32_t count = pieces_count(c->source);
  piece *pieces = arena_new(a, piece, count);
  for (uint32_t i = 0; i < count; i++) {
    pieces[i] = (piece){c, i};
    taro_graph_add(graph, "compile", compile_piece, &pieces[i]);
  }
  if (taro_graph_run(graph, scheduler) == TARO_GRAPH_OK)
    return true;
  return !c->failed &&
         error_set(c->error, TARO_MACHINE, "cannot compile: %s", taro_graph_message(graph));
}

bool pieces_compile(const kernel_source *source, pieces_options options, pieces_compiler *compile,
                    void *context, taro_error *error) {
  arena a = {0};
  bool ok = false;
  if (!source->starts) {
    ok = compile(context, &a, 0, source->text, error);
  } else {
    compilation c = {source,        options,         compile,
                     context,       clock_seconds(), PTHREAD_MUTEX_INITIALIZER,
                     .error = error};
    unsigned workers = options.threads ?: process_cores();
    workers = workers < pieces_count(source) ? workers : pieces_count(source);
    taro_scheduler *scheduler =
        taro_scheduler_create(&(taro_scheduler_options){.workers = workers});
    taro_graph *graph = scheduler ? taro_graph_create() : NULL;
    ok = graph ? run_graph(&a, &c, scheduler, graph)
               : error_from_errno(error, errno, "start", "the compiler's workers");
    taro_graph_destroy(graph);
    taro_scheduler_destroy(scheduler);
  }
  arena_free(&a);
  return ok;
}
