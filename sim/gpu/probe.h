/* Finding a GPU and asking what it is, without a design. */
#ifndef TARO_GPU_PROBE_H
#define TARO_GPU_PROBE_H

#include <stdint.h>

#include "sim/gpu/driver.h"
#include "sim/gpu/target.h"

typedef struct {
  cu_driver driver;
  cu_device device;
  char name[128];
  int architecture; /* the compute capability, such as 90 */
  int version;      /* of the driver: 12040 for CUDA 12.4 */
  /* How long a launch may go on taking steps; 0 for no limit. There is one where a watchdog would
   * end a long launch, unless TARO_LAUNCH_MS says otherwise. */
  uint64_t launch_nanoseconds;
} gpu_probe;

/* It makes no context, and leaves nothing to close. */
bool gpu_probe_open(gpu_probe *gpu, int ordinal, taro_error *error);

/* Whether the driver takes code that was compiled for that target. */
bool gpu_probe_load(const gpu_probe *gpu, const gpu_target *target, const char *code,
                    taro_error *error);

/* Whether `result` is success. If not: "the GPU failed to PURPOSE: reason". */
bool gpu_check(const cu_driver *driver, cu_result result, const char *purpose, taro_error *error);

#endif
