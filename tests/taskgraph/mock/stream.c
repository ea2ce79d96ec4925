/* The mock's streams and events. */
#include <pthread.h>
#include <stdint.h>
#include <stdlib.h>
#include <string.h>

#include "tests/taskgraph/mock/mock.h"

/* A kernel, a copy or a callback. */
typedef struct {
  cu_function kernel;
  cu_stream_callback *callback;
  void *to; /* or the kernel's or the callback's argument */
  const void *from;
  size_t bytes;
} operation;

enum { RING = 1024 };

struct CUstream_st {
  pthread_t thread;
  pthread_mutex_t lock; /* guards the rest */
  pthread_cond_t changed;
  operation ring[RING];
  size_t queued, done;
  bool closing;
};

struct CUevent_st {
  cu_stream stream;
  size_t position;
};

static void perform(cu_stream stream, operation op) {
  if (op.callback) {
    op.callback(stream, mock_fault(), op.to);
  } else if (mock_fault()) {
    return;
  } else if (op.kernel) {
    cu_result result = op.kernel->run(op.to);
    if (result)
      mock_set_fault(result);
  } else {
    memcpy(op.to, op.from, op.bytes);
  }
}

static void *play_stream(void *argument) {
  cu_stream stream = argument;
  mock_forbid_calls();
  pthread_mutex_lock(&stream->lock);
  while (stream->done < stream->queued || !stream->closing) {
    if (stream->done == stream->queued) {
      pthread_cond_wait(&stream->changed, &stream->lock);
      continue;
    }
    /* A callback counts as done when it starts, since its task may at once query the stream. */
    operation op = stream->ring[stream->done % RING];
    stream->done += op.callback != NULL;
    pthread_mutex_unlock(&stream->lock);
    perform(stream, op);
    pthread_mutex_lock(&stream->lock);
    stream->done += op.callback == NULL;
    pthread_cond_broadcast(&stream->changed);
  }
  pthread_mutex_unlock(&stream->lock);
  return NULL;
}

static cu_result enqueue(cu_stream stream, operation op) {
  cu_result refusal = mock_refusal();
  if (refusal)
    return refusal;
  pthread_mutex_lock(&stream->lock);
  while (stream->queued - stream->done == RING)
    pthread_cond_wait(&stream->changed, &stream->lock);
  stream->ring[stream->queued++ % RING] = op;
  pthread_cond_broadcast(&stream->changed);
  pthread_mutex_unlock(&stream->lock);
  return CU_SUCCESS;
}

cu_result cuStreamCreate(cu_stream *stream, unsigned flags) {
  (void)flags;
  cu_result refusal = mock_refusal();
  if (refusal)
    return refusal;
  cu_stream made = *stream = calloc(1, sizeof *made);
  pthread_mutex_init(&made->lock, NULL);
  pthread_cond_init(&made->changed, NULL);
  return pthread_create(&made->thread, NULL, play_stream, made) ? CU_ERROR_OUT_OF_MEMORY : 0;
}

cu_result cuStreamDestroy_v2(cu_stream stream) {
  pthread_mutex_lock(&stream->lock);
  stream->closing = true;
  pthread_cond_broadcast(&stream->changed);
  pthread_mutex_unlock(&stream->lock);
  pthread_join(stream->thread, NULL);
  free(stream);
  return mock_refusal();
}

cu_result cuLaunchKernel(cu_function function, unsigned grid_x, unsigned grid_y, unsigned grid_z,
                         unsigned block_x, unsigned block_y, unsigned block_z,
                         unsigned shared_bytes, cu_stream stream, void **arguments, void **extra) {
  if (grid_x * grid_y * grid_z * block_x * block_y * block_z != 1 || shared_bytes || extra)
    return CU_ERROR_INVALID_VALUE;
  cu_pointer word = *(cu_pointer *)arguments[0];
  return enqueue(stream, (operation){.kernel = function, .to = (void *)(uintptr_t)word});
}

cu_result cuMemcpyHtoDAsync_v2(cu_pointer to, const void *from, size_t bytes, cu_stream stream) {
  return enqueue(stream, (operation){.to = (void *)(uintptr_t)to, .from = from, .bytes = bytes});
}

cu_result cuMemcpyDtoHAsync_v2(void *to, cu_pointer from, size_t bytes, cu_stream stream) {
  return enqueue(stream, (operation){.to = to, .from = (void *)(uintptr_t)from, .bytes = bytes});
}

cu_result cuStreamAddCallback(cu_stream stream, cu_stream_callback *callback, void *argument,
                              unsigned flags) {
  return flags ? CU_ERROR_INVALID_VALUE
               : enqueue(stream, (operation){.callback = callback, .to = argument});
}

cu_result cuEventCreate(cu_event *event, unsigned flags) {
  (void)flags;
  cu_result refusal = mock_refusal();
  if (!refusal)
    *event = calloc(1, sizeof **event);
  return refusal;
}

cu_result cuEventDestroy_v2(cu_event event) {
  free(event);
  return mock_refusal();
}

cu_result cuEventRecord(cu_event event, cu_stream stream) {
  pthread_mutex_lock(&stream->lock);
  *event = (struct CUevent_st){stream, stream->queued};
  pthread_mutex_unlock(&stream->lock);
  return mock_refusal();
}

static cu_result reach(const struct CUevent_st *event, bool blocks) {
  cu_stream stream = event->stream;
  pthread_mutex_lock(&stream->lock);
  while (blocks && stream->done < event->position)
    pthread_cond_wait(&stream->changed, &stream->lock);
  bool reached = stream->done >= event->position;
  pthread_mutex_unlock(&stream->lock);
  cu_result refusal = mock_refusal();
  return refusal || reached ? refusal : CU_ERROR_NOT_READY;
}

cu_result cuEventQuery(cu_event event) {
  return reach(event, false);
}

cu_result cuStreamQuery(cu_stream stream) {
  struct CUevent_st now;
  cuEventRecord(&now, stream);
  return reach(&now, false);
}

cu_result cuStreamSynchronize(cu_stream stream) {
  struct CUevent_st now;
  cuEventRecord(&now, stream);
  return reach(&now, true);
}
