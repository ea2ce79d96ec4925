/* The three ways to await a stream, on the task graph's public interface for accelerators. */
#include "sim/gpu/await/pool.h"

/* Lies on the task's stack. */
typedef struct {
  taro_cuda *cuda;
  taro_task *task;
  cu_stream stream;
  pooled_stream *pooled; /* or NULL, for the caller's own stream */
  cu_event event;
  cu_result result;
} awaiter;

/* The stream is free from now, though the task may not run again for a while. */
static void finish(awaiter *a, cu_result result) {
  a->result = result;
  if (a->pooled)
    cuda_pool_return_stream(a->pooled);
}

/* Work that cannot be awaited may still be using the task's buffers. */
static void finish_by_blocking(awaiter *a, cu_result earlier) {
  cu_result result = a->cuda->driver.cuStreamSynchronize(a->stream);
  finish(a, earlier ? earlier : result);
}

/* Any answer but "not yet" ends the wait, or an error would be polled for ever. */
static bool event_is_done(void *argument) {
  awaiter *a = argument;
  cu_result result = taro_cuda_enter(a->cuda) ?: a->cuda->driver.cuEventQuery(a->event);
  if (result == CU_ERROR_NOT_READY)
    return false;
  finish(a, result);
  return true;
}

static void await_by_polling(awaiter *a) {
  pooled_event *event;
  cu_result result = cuda_pool_take_event(a->cuda, &event);
  if (result) {
    finish_by_blocking(a, result);
    return;
  }
  a->event = event->event;
  result = a->cuda->driver.cuEventRecord(a->event, a->stream);
  if (result)
    finish_by_blocking(a, result);
  else
    taro_task_poll(a->task, event_is_done, a, a->stream);
  cuda_pool_return_event(a->cuda, event);
}

/* Runs on the driver's thread, where no CUDA call is allowed. */
static void on_stream_done(cu_stream stream, cu_result status, void *argument) {
  (void)stream;
  awaiter *a = argument;
  finish(a, status);
  taro_task_resume(a->task);
}

/* Not cuLaunchHostFunc: after a fault on the device, that never calls its function. */
static void add_callback(taro_task *task, void *argument) {
  awaiter *a = argument;
  cu_result result = a->cuda->driver.cuStreamAddCallback(a->stream, on_stream_done, a, 0);
  if (!result)
    return;
  finish_by_blocking(a, result);
  taro_task_resume(task);
}

/* The context is current on entry. */
static cu_result await(awaiter *a, taro_cuda_mode mode) {
  if (mode == TARO_CUDA_POLL)
    await_by_polling(a);
  else if (mode == TARO_CUDA_CALLBACK)
    taro_task_suspend(a->task, add_callback, a);
  else
    finish_by_blocking(a, mode == TARO_CUDA_WAIT ? CU_SUCCESS : CU_ERROR_INVALID_VALUE);
  cu_result entered = taro_cuda_enter(a->cuda);
  return a->result ? a->result : entered;
}

int taro_cuda_await(taro_cuda *cuda, taro_task *task, taro_cuda_mode mode, cu_stream stream) {
  return taro_cuda_enter(cuda)
             ?: await(&(awaiter){.cuda = cuda, .task = task, .stream = stream}, mode);
}

int taro_cuda_run(taro_cuda *cuda, taro_task *task, taro_cuda_mode mode,
                  taro_cuda_enqueue_fn *enqueue, void *argument) {
  cu_result entered = taro_cuda_enter(cuda);
  if (entered)
    return entered;
  pooled_stream *pooled = cuda_pool_take_stream(cuda, taro_task_worker(task));
  awaiter a = {.cuda = cuda, .task = task, .stream = pooled->stream, .pooled = pooled};
  cu_result enqueued = enqueue(a.stream, argument);
  cu_result awaited = await(&a, mode);
  return enqueued ? enqueued : awaited;
}

bool taro_cuda_check(taro_cuda *cuda, taro_task *task, int result) {
  return result == CU_SUCCESS ||
         taro_task_fail(task, TARO_GRAPH_DEVICE, "the GPU failed in task '%s': %s (%s)",
                        taro_task_name(task), cu_error_text(&cuda->driver, result),
                        cu_error_name(&cuda->driver, result));
}
