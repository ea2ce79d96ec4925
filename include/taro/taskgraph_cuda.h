/* Awaiting CUDA streams from the tasks of taro/taskgraph.h.
 *
 * It loads the driver at run time, and needs no CUDA header. It uses a device's primary context,
 * which is also the one that the CUDA runtime uses, so either API can feed its streams. */
#ifndef TARO_TASKGRAPH_CUDA_H
#define TARO_TASKGRAPH_CUDA_H

#include "taro/taskgraph.h"

#ifdef __cplusplus
extern "C" {
#endif

struct CUstream_st; /* CUstream and cudaStream_t point to this */

/* One device, and a pool of its streams. Any number of tasks and schedulers may share it. */
typedef struct taro_cuda taro_cuda;

typedef enum {
  TARO_CUDA_POLL,     /* workers query an event between tasks: the least delay */
  TARO_CUDA_CALLBACK, /* a thread of the driver resumes the task: workers can sleep */
  TARO_CUDA_WAIT,     /* the worker blocks */
} taro_cuda_mode;

/* `streams` of 0 means 4. Returns NULL after writing the reason to `message`. On success the
 * context is current on the calling thread. */
taro_cuda *taro_cuda_create(int device, unsigned streams, char *message, size_t size);
/* No task may be using it. Accepts NULL. */
void taro_cuda_destroy(taro_cuda *cuda);

/* The next three return a CUresult, which is 0 for success. A fault on the device ends every wait
 * with its error. Each leaves the context current on the thread that it returns on. */

/* A context is current per thread. Call this before a task's own CUDA calls, and again after it
 * has suspended in any other way. */
int taro_cuda_enter(taro_cuda *cuda) __attribute__((warn_unused_result));

/* Puts work on a stream, without suspending, and returns 0 or an error. */
typedef int taro_cuda_enqueue_fn(struct CUstream_st *stream, void *argument);

/* Calls `enqueue` with the pool's least loaded stream, and awaits what it put there, even if it
 * then failed. */
int taro_cuda_run(taro_cuda *cuda, taro_task *task, taro_cuda_mode mode,
                  taro_cuda_enqueue_fn *enqueue, void *argument)
    __attribute__((warn_unused_result));

/* Awaits the work that is now on a stream of your own, in the same context. */
int taro_cuda_await(taro_cuda *cuda, taro_task *task, taro_cuda_mode mode,
                    struct CUstream_st *stream) __attribute__((warn_unused_result));

/* Returns whether `result` is 0. If not, fails the task with TARO_GRAPH_DEVICE and its name. */
bool taro_cuda_check(taro_cuda *cuda, taro_task *task, int result);

#ifdef __cplusplus
}
#endif

#endif
