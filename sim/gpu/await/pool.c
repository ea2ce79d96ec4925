/* Opening a device, and lending its streams and events. */
#include "sim/gpu/await/pool.h"

#include <stdio.h>
#include <stdlib.h>

enum { DEFAULT_STREAMS = 4 };

static cu_result open_device(taro_cuda *cuda, int ordinal, unsigned streams) {
  const cu_driver *driver = &cuda->driver;
  cu_result result = driver->cuDeviceGet(&cuda->device, ordinal);
  result = result ?: driver->cuDevicePrimaryCtxRetain(&cuda->context, cuda->device);
  result = result ?: taro_cuda_enter(cuda);
  while (!result && cuda->stream_count < streams) {
    result = driver->cuStreamCreate(&cuda->streams[cuda->stream_count].stream,
                                    CU_STREAM_FLAG_NON_BLOCKING);
    cuda->stream_count += !result;
  }
  return result;
}

taro_cuda *taro_cuda_create(int device, unsigned streams, char *message, size_t size) {
  if (!streams)
    streams = DEFAULT_STREAMS;
  taro_cuda *cuda = calloc(1, sizeof *cuda + streams * sizeof *cuda->streams);
  if (!cuda) {
    snprintf(message, size, "out of memory");
    return NULL;
  }
  cuda->lock = (pthread_mutex_t)PTHREAD_ADAPTIVE_MUTEX_INITIALIZER_NP;
  if (cu_driver_open(&cuda->driver, message, size)) {
    cu_result result = open_device(cuda, device, streams);
    if (!result)
      return cuda;
    snprintf(message, size, "cannot open GPU %d: %s (%s)", device,
             cu_error_text(&cuda->driver, result), cu_error_name(&cuda->driver, result));
  }
  taro_cuda_destroy(cuda);
  return NULL;
}

/* Results are ignored: after a fault on the device these all fail, and the tasks have been told. */
void taro_cuda_destroy(taro_cuda *cuda) {
  if (!cuda)
    return;
  const cu_driver *driver = &cuda->driver;
  if (cuda->context)
    driver->cuCtxSetCurrent(cuda->context);
  for (pooled_event *event = cuda->idle_events, *next; event; event = next) {
    next = event->next;
    driver->cuEventDestroy(event->event);
    free(event);
  }
  for (unsigned i = 0; i < cuda->stream_count; i++)
    driver->cuStreamDestroy(cuda->streams[i].stream);
  if (cuda->context)
    driver->cuDevicePrimaryCtxRelease(cuda->device);
  pthread_mutex_destroy(&cuda->lock);
  free(cuda);
}

int taro_cuda_enter(taro_cuda *cuda) {
  cu_context current = NULL;
  cu_result result = cuda->driver.cuCtxGetCurrent(&current);
  return result || current == cuda->context ? result : cuda->driver.cuCtxSetCurrent(cuda->context);
}

pooled_stream *cuda_pool_take_stream(taro_cuda *cuda, unsigned start) {
  for (;;) {
    pooled_stream *best = &cuda->streams[start % cuda->stream_count];
    unsigned least = atomic_load(&best->load);
    for (unsigned i = 1; i < cuda->stream_count && least; i++) {
      pooled_stream *stream = &cuda->streams[(start + i) % cuda->stream_count];
      unsigned load = atomic_load(&stream->load);
      if (load < least) {
        best = stream;
        least = load;
      }
    }
    /* Two workers that choose at once must not both take the same idle stream. */
    if (atomic_compare_exchange_strong(&best->load, &least, least + 1))
      return best;
  }
}

void cuda_pool_return_stream(pooled_stream *stream) {
  atomic_fetch_sub(&stream->load, 1);
}

cu_result cuda_pool_take_event(taro_cuda *cuda, pooled_event **event) {
  pthread_mutex_lock(&cuda->lock);
  *event = cuda->idle_events;
  if (*event)
    cuda->idle_events = (*event)->next;
  pthread_mutex_unlock(&cuda->lock);
  if (*event)
    return CU_SUCCESS;
  *event = malloc(sizeof **event);
  if (!*event)
    return CU_ERROR_OUT_OF_MEMORY;
  cu_result result = cuda->driver.cuEventCreate(&(*event)->event, CU_EVENT_FLAG_DISABLE_TIMING);
  if (result)
    free(*event);
  return result;
}

void cuda_pool_return_event(taro_cuda *cuda, pooled_event *event) {
  pthread_mutex_lock(&cuda->lock);
  event->next = cuda->idle_events;
  cuda->idle_events = event;
  pthread_mutex_unlock(&cuda->lock);
}
