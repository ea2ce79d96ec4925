#include "waves/spool.h"

#include <libdeflate.h>
#include <pthread.h>
#include <stdlib.h>

#include "sim/base/array.h"

/* Compression must keep up with the kernel. */
enum { LINES = 4, MOST_WAITING = LINES, GZIP_LEVEL = 1 };

typedef struct {
  spool_file *file; /* NULL ends the spool */
  char *bytes;
  size_t size;
  bool is_last;
} chunk;

typedef struct {
  chunk chunk;
  struct libdeflate_compressor *compressor;
  char *packed; /* an stb_ds array */
} line;

struct spool {
  taro_graph *graph;
  taro_semaphore *filled; /* counts the queue */
  line lines[LINES];      /* each belongs to the stage that holds its token */

  pthread_mutex_t lock; /* for all below */
  chunk *queue;
  char **spare; /* buffers, each an stb_ds array */
  uint32_t unwritten;
  taro_event *has_room; /* set while few are unwritten */
  bool failed;
  taro_error error;
};

static void fail(spool *s, const taro_error *error) {
  pthread_mutex_lock(&s->lock);
  if (!s->failed)
    s->error = *error;
  s->failed = true;
  pthread_mutex_unlock(&s->lock);
}

static bool is_sound(spool *s, taro_error *error) {
  pthread_mutex_lock(&s->lock);
  bool failed = s->failed;
  if (failed)
    *error = s->error;
  pthread_mutex_unlock(&s->lock);
  return !failed;
}

static bool take_chunk(taro_task *task, uint64_t token, unsigned index, void *argument) {
  (void)token;
  spool *s = argument;
  if (!taro_semaphore_acquire(s->filled, task))
    return false;
  pthread_mutex_lock(&s->lock);
  s->lines[index].chunk = s->queue[0];
  arrdel(s->queue, 0);
  pthread_mutex_unlock(&s->lock);
  return s->lines[index].chunk.file != NULL;
}

static bool compress_chunk(taro_task *task, uint64_t token, unsigned index, void *argument) {
  (void)task, (void)token;
  spool *s = argument;
  line *l = &s->lines[index];
  chunk *c = &l->chunk;
  if (!c->file->gzip || c->size == 0)
    return true;
  l->compressor = l->compressor ?: libdeflate_alloc_compressor(GZIP_LEVEL);
  if (!l->compressor) {
    fail(s, &(taro_error){TARO_MACHINE, "not enough memory to compress the waves"});
    return true;
  }
  size_t room = libdeflate_gzip_compress_bound(l->compressor, c->size);
  arrsetcap(l->packed, room);
  c->size = libdeflate_gzip_compress(l->compressor, c->bytes, c->size, l->packed, room);
  return true;
}

/* After a failure the chunks are dropped, but files are still closed. */
static bool write_chunk(taro_task *task, uint64_t token, unsigned index, void *argument) {
  (void)task, (void)token;
  spool *s = argument;
  chunk *c = &s->lines[index].chunk;
  const char *bytes = c->file->gzip ? s->lines[index].packed : c->bytes;
  taro_error error;
  if (is_sound(s, &error) && !c->file->write(c->file, bytes, c->size, &error))
    fail(s, &error);
  if (c->is_last && !c->file->close(c->file, &error))
    fail(s, &error);
  pthread_mutex_lock(&s->lock);
  arrput(s->spare, c->bytes);
  if (--s->unwritten == MOST_WAITING)
    taro_event_set(s->has_room);
  pthread_mutex_unlock(&s->lock);
  return true;
}

static void destroy(spool *s) {
  taro_graph_destroy(s->graph);
  taro_semaphore_destroy(s->filled);
  taro_event_destroy(s->has_room);
  for (int i = 0; i < LINES; i++) {
    libdeflate_free_compressor(s->lines[i].compressor);
    arrfree(s->lines[i].packed);
  }
  array_each (buffer, s->spare) {
    arrfree(*buffer);
  }
  arrfree(s->spare);
  pthread_mutex_destroy(&s->lock);
  arrfree(s->queue);
  free(s);
}

spool *spool_start(taro_scheduler *scheduler, taro_error *error) {
  static const taro_stage stages[] = {{"take waves", take_chunk, false},
                                      {"compress waves", compress_chunk, true},
                                      {"write waves", write_chunk, false}};
  spool *s = malloc(sizeof *s);
  if (s)
    *s = (spool){taro_graph_create(), taro_semaphore_create(0), .lock = PTHREAD_MUTEX_INITIALIZER,
                 .has_room = taro_event_create()};
  if (!s || !s->graph || !s->filled || !s->has_room) {
    if (s)
      destroy(s);
    error_set(error, TARO_MACHINE, "not enough memory for the tasks that write waves");
    return NULL;
  }
  taro_event_set(s->has_room);
  taro_graph_add_pipeline(s->graph, "waves", &(taro_pipeline){stages, 3, LINES, .argument = s});
  taro_graph_schedule(s->graph, scheduler);
  return s;
}

char *spool_buffer(spool *s, size_t size) {
  pthread_mutex_lock(&s->lock);
  char *buffer = arrlenu(s->spare) ? arrpop(s->spare) : NULL;
  pthread_mutex_unlock(&s->lock);
  if (arrcap(buffer) < size) {
    arrfree(buffer);
    arrsetcap(buffer, size);
  }
  return buffer;
}

void spool_put(spool *s, spool_file *file, char *bytes, size_t size, bool is_last) {
  pthread_mutex_lock(&s->lock);
  arrput(s->queue, ((chunk){file, bytes, size, is_last}));
  if (s->unwritten++ == MOST_WAITING)
    taro_event_reset(s->has_room);
  pthread_mutex_unlock(&s->lock);
  taro_semaphore_release(s->filled);
}

bool spool_pace(spool *s, taro_task *task, taro_error *error) {
  if (!taro_event_wait(s->has_room, task))
    return error_set(error, TARO_MACHINE, "the run has stopped");
  return is_sound(s, error);
}

bool spool_finish(spool *s, taro_error *error) {
  spool_put(s, NULL, NULL, 0, true);
  bool ok = taro_graph_wait(s->graph) == TARO_GRAPH_OK
                ? is_sound(s, error)
                : error_set(error, TARO_MACHINE, "%s", taro_graph_message(s->graph));
  destroy(s);
  return ok;
}
