#include "tests/taskgraph/gpu.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "tests/gpu/presence.h"
#include "tests/taskgraph/support.h"

static const char kernels[] = ".version 6.0\n.target sm_50\n.address_size 64\n"
                              ".entry add_one(.param .u64 word) {\n"
                              "  .reg .u64 a; .reg .u32 v; ld.param.u64 a, [word];\n"
                              "  ld.u32 v, [a]; add.u32 v, v, 1; st.u32 [a], v;\n"
                              "}\n"
                              ".entry hold(.param .u64 word) {\n"
                              "  .reg .u64 a; .reg .u32 v; .reg .pred p; ld.param.u64 a, [word];\n"
                              "again:\n"
                              "  ld.volatile.u32 v, [a]; setp.eq.u32 p, v, 0; @p bra again;\n"
                              "}\n"
                              ".entry fault(.param .u64 word) { trap; }\n";

bool gpu_open(test_gpu *gpu) {
  char message[256];
  if (gpu_tests_are_skipped())
    return false;
  gpu->cuda = taro_cuda_create(0, GPU_STREAMS, message, sizeof message);
  if (!gpu->cuda || !cu_driver_open(&gpu->driver, message, sizeof message)) {
    fprintf(stderr, "%s\n", message);
    exit(EXIT_FAILURE);
  }
  const cu_driver *d = &gpu->driver;
  size_t bytes = GPU_WORDS * sizeof *gpu->host;
  assert_int_equal(d->cuModuleLoadData(&gpu->module, kernels), 0);
  assert_int_equal(d->cuModuleGetFunction(&gpu->add_one, gpu->module, "add_one"), 0);
  assert_int_equal(d->cuModuleGetFunction(&gpu->hold, gpu->module, "hold"), 0);
  assert_int_equal(d->cuModuleGetFunction(&gpu->fault, gpu->module, "fault"), 0);
  assert_int_equal(d->cuMemAlloc(&gpu->device, bytes), 0);
  assert_int_equal(d->cuMemHostAlloc((void **)&gpu->host, bytes, CU_HOST_FLAG_DEVICE_MAP), 0);
  memset(gpu->host, 0, bytes);
  return true;
}

void gpu_close(test_gpu *gpu) {
  assert_int_equal(gpu->driver.cuMemFreeHost(gpu->host), 0);
  assert_int_equal(gpu->driver.cuMemFree(gpu->device), 0);
  assert_int_equal(gpu->driver.cuModuleUnload(gpu->module), 0);
  taro_cuda_destroy(gpu->cuda);
}

cu_result gpu_launch(const test_gpu *gpu, cu_function kernel, cu_pointer word, cu_stream stream) {
  return gpu->driver.cuLaunchKernel(kernel, 1, 1, 1, 1, 1, 1, 0, stream, (void *[]){&word}, NULL);
}

typedef struct {
  const test_gpu *gpu;
  unsigned word;
} increment;

static int enqueue_increment(cu_stream stream, void *argument) {
  const increment *job = argument;
  const test_gpu *gpu = job->gpu;
  uint32_t *host = gpu->host + job->word;
  cu_pointer device = gpu->device + job->word * sizeof *host;
  cu_result result = gpu->driver.cuMemcpyHtoDAsync(device, host, sizeof *host, stream);
  if (!result)
    result = gpu_launch(gpu, gpu->add_one, device, stream);
  return result ? result : gpu->driver.cuMemcpyDtoHAsync(host, device, sizeof *host, stream);
}

cu_result gpu_increment(test_gpu *gpu, taro_task *task, taro_cuda_mode mode, unsigned word) {
  return taro_cuda_run(gpu->cuda, task, mode, enqueue_increment, &(increment){gpu, word});
}
