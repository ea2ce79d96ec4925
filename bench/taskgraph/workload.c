#include "bench/taskgraph/workload.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "sim/base/clock.h"
#include "sim/base/embed.h"

EMBED(bench_kernel, "bench/taskgraph/kernel.ptx");

enum { BUFFER_WORDS = 1024, BUFFER_BYTES = BUFFER_WORDS * 4 };

static cu_result load_kernel(bench_gpu *gpu) {
  cu_module module;
  cu_result result = gpu->driver.cuModuleLoadData(&module, bench_kernel);
  return result ? result : gpu->driver.cuModuleGetFunction(&gpu->kernel, module, "work");
}

bool bench_gpu_open(bench_gpu *gpu, unsigned streams, uint32_t tasks, char *message, size_t size) {
  *gpu = (bench_gpu){.cuda = taro_cuda_create(0, streams, message, size), .stream_count = streams};
  if (!gpu->cuda || !cu_driver_open(&gpu->driver, message, size))
    return false;
  const cu_driver *driver = &gpu->driver;
  gpu->streams = calloc(streams, sizeof(cu_stream));
  cu_result result = load_kernel(gpu);
  if (!result)
    result = driver->cuMemAlloc(&gpu->memory, (size_t)tasks * BUFFER_BYTES);
  if (!result)
    result = driver->cuMemHostAlloc((void **)&gpu->host, (size_t)tasks * BUFFER_BYTES, 0);
  for (unsigned i = 0; i < streams && !result; i++)
    result = driver->cuStreamCreate(&gpu->streams[i], CU_STREAM_FLAG_NON_BLOCKING);
  if (result)
    snprintf(message, size, "cannot set up the GPU: %s", cu_error_name(driver, result));
  return !result;
}

/* Releasing the context frees all that is in it. */
void bench_gpu_close(bench_gpu *gpu) {
  taro_cuda_destroy(gpu->cuda);
  free(gpu->streams);
}

static void spin(unsigned microseconds) {
  double end = clock_seconds() + microseconds * 1e-6;
  while (clock_seconds() < end)
    ;
}

static uint32_t *buffer_of(const workload *work, uint32_t task) {
  return work->gpu->host + (size_t)task * BUFFER_WORDS;
}

void work_begin(const work_item *item) {
  const workload *work = item->work;
  work->visits[item->index]++;
  if (work->load != LOAD_EMPTY)
    work->times[item->index].start = clock_seconds();
  if (work->load == LOAD_CPU)
    spin(work->cpu_us);
}

void work_on_cpu(const work_item *item) {
  if (item->work->load == LOAD_FIXED) {
    spin(item->work->cpu_us);
    return;
  }
  spin(item->work->step_cpu_us);
  uint32_t *buffer = buffer_of(item->work, item->index);
  for (unsigned i = 0; i < BUFFER_WORDS; i++)
    buffer[i] += i;
}

static cu_result launch(const bench_gpu *gpu, unsigned microseconds, cu_pointer buffer,
                        cu_stream stream) {
  uint64_t nanoseconds = microseconds * UINT64_C(1000);
  return gpu->driver.cuLaunchKernel(gpu->kernel, 1, 1, 1, buffer ? BUFFER_WORDS : 1, 1, 1, 0,
                                    stream, (void *[]){&nanoseconds, &buffer}, NULL);
}

int work_enqueue(cu_stream stream, void *item) {
  const workload *work = ((work_item *)item)->work;
  const bench_gpu *gpu = work->gpu;
  if (work->load == LOAD_FIXED)
    return launch(gpu, work->gpu_us, 0, stream);
  uint32_t task = ((work_item *)item)->index;
  uint32_t *host = buffer_of(work, task);
  cu_pointer device = gpu->memory + (size_t)task * BUFFER_BYTES;
  cu_result result = gpu->driver.cuMemcpyHtoDAsync(device, host, BUFFER_BYTES, stream);
  if (!result)
    result = launch(gpu, work->step_gpu_us, device, stream);
  return result ? result : gpu->driver.cuMemcpyDtoHAsync(host, device, BUFFER_BYTES, stream);
}

void work_end(const work_item *item) {
  if (item->work->load != LOAD_EMPTY)
    item->work->times[item->index].end = clock_seconds();
}

void work_require(const workload *work, cu_result result) {
  if (!result)
    return;
  fprintf(stderr, "the GPU failed: %s\n", cu_error_name(&work->gpu->driver, result));
  abort();
}

void workload_reset(const workload *work) {
  memset(work->visits, 0, work->graph.tasks);
  if (work->load == LOAD_DATA)
    memset(work->gpu->host, 0, (size_t)work->graph.tasks * BUFFER_BYTES);
}

static bool task_is_right(const workload *work, uint32_t task) {
  const shape *graph = &work->graph;
  for (uint32_t e = graph->first[task]; work->load != LOAD_EMPTY && e < graph->first[task + 1]; e++)
    if (work->times[graph->successors[e]].start < work->times[task].end)
      return false;
  if (work->load == LOAD_FIXED) /* less a little, for the coarseness of the GPU's timer */
    return work->visits[task] == 1 && work->times[task].end - work->times[task].start >
                                          (work->cpu_us + work->gpu_us - 40.0) * 1e-6;
  for (unsigned i = 0; work->load == LOAD_DATA && i < BUFFER_WORDS; i++)
    if (buffer_of(work, task)[i] != work->steps * (i + 1))
      return false;
  return work->visits[task] == 1;
}

bool workload_check(const workload *work) {
  for (uint32_t task = 0; task < work->graph.tasks; task++)
    if (!task_is_right(work, task))
      return false;
  return true;
}
