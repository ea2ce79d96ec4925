/* Finding a GPU and asking what it is, without a design. */
#ifndef TARO_GPU_PROBE_H
#define TARO_GPU_PROBE_H

#include "sim/base/error.h"
#include "sim/gpu/driver.h"

typedef struct {
  cu_driver driver;
  cu_device device;
  char name[128];
  int architecture; /* the compute capability, such as 90 */
  int version;      /* of the driver: 12040 for CUDA 12.4 */
} gpu_probe;

/* It makes no context, and leaves nothing to close. */
bool gpu_probe_open(gpu_probe *gpu, int ordinal, taro_error *error);

/* Whether the driver takes the cubin. */
bool gpu_probe_load(const gpu_probe *gpu, const char *code, taro_error *error);

#endif
