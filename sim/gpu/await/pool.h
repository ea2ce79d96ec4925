/* A device's context, with its pools of streams and events. */
#ifndef TARO_GPU_AWAIT_POOL_H
#define TARO_GPU_AWAIT_POOL_H

#include <pthread.h>
#include <stdatomic.h>

#include "sim/gpu/driver.h"
#include "taro/taskgraph_cuda.h"

typedef struct {
  cu_stream stream;
  atomic_uint load; /* the tasks that have work on it; any worker counts */
} pooled_stream;

typedef struct pooled_event {
  cu_event event;
  struct pooled_event *next;
} pooled_event;

struct taro_cuda {
  cu_driver driver;
  cu_device device;
  cu_context context;
  pthread_mutex_t lock; /* guards `idle_events` */
  pooled_event *idle_events;
  unsigned stream_count;
  pooled_stream streams[];
};

/* The least loaded, and among equals the first from `start` on. */
pooled_stream *cuda_pool_take_stream(taro_cuda *cuda, unsigned start);
void cuda_pool_return_stream(pooled_stream *stream);

/* The context must be current. */
cu_result cuda_pool_take_event(taro_cuda *cuda, pooled_event **event);
void cuda_pool_return_event(taro_cuda *cuda, pooled_event *event);

#endif
