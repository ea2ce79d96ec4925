/* A device with three small kernels loaded. The mock driver knows them by their names. */
#ifndef TARO_TESTS_TASKGRAPH_GPU_H
#define TARO_TESTS_TASKGRAPH_GPU_H

#include "sim/gpu/driver.h"
#include "taro/taskgraph_cuda.h"

enum { GPU_WORDS = 256, GPU_STREAMS = 4, EXIT_SKIPPED = 77 };

typedef struct {
  taro_cuda *cuda;
  cu_driver driver;
  cu_module module;
  /* Each takes the address of a word: adds one to it, spins until it is not zero, or traps. */
  cu_function add_one, hold, fault;
  uint32_t *host; /* GPU_WORDS of zeros, pinned */
  cu_pointer device;
} test_gpu;

/* Returns false if tests that need a GPU are skipped. One that does not open ends the program. */
bool gpu_open(test_gpu *gpu);
void gpu_close(test_gpu *gpu);

cu_result gpu_launch(const test_gpu *gpu, cu_function kernel, cu_pointer word, cu_stream stream);

/* Uploads a word of `host`, adds one to it on the device, downloads it, and awaits that. */
cu_result gpu_increment(test_gpu *gpu, taro_task *task, taro_cuda_mode mode, unsigned word);

#endif
