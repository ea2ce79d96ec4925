/* What each task does. It is the same under every scheduler: `steps` times, some CPU work, then
 * some work put on a stream and awaited. Only the awaiting is the scheduler's own. */
#ifndef TARO_BENCH_TASKGRAPH_WORKLOAD_H
#define TARO_BENCH_TASKGRAPH_WORKLOAD_H

#include "bench/taskgraph/shapes.h"
#include "sim/gpu/driver.h"
#include "taro/taskgraph_cuda.h"

#ifdef __cplusplus
extern "C" {
#endif

typedef enum {
  LOAD_EMPTY, /* nothing, and no steps */
  LOAD_CPU,   /* a spin, and no steps */
  LOAD_FIXED, /* one step: a spin, then a kernel that spins */
  LOAD_DATA,  /* many steps: change a buffer, upload it, change it there, download it */
  LOAD_COUNT
} load_kind;

typedef struct {
  taro_cuda *cuda; /* the peers use only its context */
  cu_driver driver;
  cu_function kernel;
  uint32_t *host; /* a buffer for each task */
  cu_pointer memory;
  cu_stream *streams; /* the peers' */
  unsigned stream_count;
} bench_gpu;

typedef struct {
  double start, end;
} task_times;

typedef struct {
  shape graph;
  load_kind load;
  unsigned workers, steps, step_cpu_us, step_gpu_us, cpu_us, gpu_us;
  bench_gpu *gpu;
  uint8_t *visits;   /* for each task, to check afterwards */
  task_times *times; /* likewise, unless the load is empty */
} workload;

/* One task of a workload, as an argument. */
typedef struct {
  const workload *work;
  uint32_t index;
} work_item;

bool bench_gpu_open(bench_gpu *gpu, unsigned streams, uint32_t tasks, char *message, size_t size);
void bench_gpu_close(bench_gpu *gpu);

void work_begin(const work_item *item);
void work_on_cpu(const work_item *item);
int work_enqueue(cu_stream stream, void *item);
void work_end(const work_item *item);
/* For the peers, which have no way to fail a run: aborts on an error. */
void work_require(const workload *work, cu_result result);

void workload_reset(const workload *work);
/* Whether every task ran once, after its predecessors, and left the right data. */
bool workload_check(const workload *work);

#ifdef __cplusplus
}
#endif

#endif
