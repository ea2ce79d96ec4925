/* What a kernel is compiled to, given a GPU and the architectures that NVRTC knows. */
#ifndef TARO_GPU_TARGET_H
#define TARO_GPU_TARGET_H

#include "sim/gpu/toolkit.h"

/* An architecture is a compute capability, such as 90. The kernels need Volta's unaligned barriers
 * and its __grid_constant__ parameters. */
enum { GPU_OLDEST_ARCHITECTURE = 70 };

typedef struct {
  int gpu; /* the GPU's architecture */
  toolkit_release compiler;
  int oldest;       /* the oldest architecture that the kernels and this NVRTC support */
  int architecture; /* to compile for: the GPU's, or else the newest known one before it */
} gpu_target;

/* Sets the last two fields from the first two. Fails if the GPU is too old. */
bool gpu_target_choose(gpu_target *target, const int *known, int count, taro_error *error);

/* Machine code suits only its own architecture. The driver compiles PTX for any later one. */
static inline bool gpu_target_is_ptx(const gpu_target *target) {
  return target->architecture != target->gpu;
}

/* The driver has refused a kernel. If NVRTC's release may be why, this adds to the error which one
 * is needed. `driver` is 12040 for CUDA 12.4. Returns false. */
bool gpu_target_explain(const gpu_target *target, int driver, taro_error *error);

#endif
