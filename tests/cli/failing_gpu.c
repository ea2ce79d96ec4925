/* A stand-in for both libcuda.so.1 and NVRTC, whose kernels do nothing.
 *
 * Call number FAIL_AT to the driver fails for lack of memory. A hundred calls later, or at once
 * with FAIL_FOR_GOOD, the device faults and every call fails, as after a kernel's illegal access.
 */
#include <stdatomic.h>
#include <stdlib.h>

#include "sim/gpu/driver.h"

/* failing_gpu_rest.c has the functions that only return this. */
cu_result next_outcome(void) {
  static atomic_long calls;
  long past = ++calls - strtol(getenv("FAIL_AT") ?: "0", NULL, 10);
  if (past >= (getenv("FAIL_FOR_GOOD") ? 0 : 100))
    return CU_ERROR_LAUNCH_FAILED;
  return past == 0 ? CU_ERROR_OUT_OF_MEMORY : CU_SUCCESS;
}

#define GIVES(name, type, value, ...)                                                              \
  cu_result name(typeof(type) *result, ##__VA_ARGS__) {                                            \
    cu_result outcome = next_outcome();                                                            \
    if (outcome == CU_SUCCESS)                                                                     \
      *result = (value);                                                                           \
    return outcome;                                                                                \
  }

static char handle;

GIVES(cuDriverGetVersion, int, 12080)
GIVES(cuDeviceGetCount, int, 1)
GIVES(cuDeviceGet, cu_device, 0)
GIVES(cuDeviceGetName, char, '\0')
GIVES(cuDeviceGetAttribute, int,
      attribute == CU_DEVICE_MAX_SHARED_MEMORY_PER_BLOCK_OPTIN ? 1 << 17 : 8, int attribute)
GIVES(cuDevicePrimaryCtxRetain, void *, &handle)
GIVES(cuModuleLoadData, void *, &handle)
GIVES(cuStreamCreate, void *, &handle)
GIVES(cuEventCreate, void *, &handle)
GIVES(cuMemGetInfo_v2, size_t, 1 << 30)
GIVES(cuMemAlloc_v2, cu_pointer, 4096)
GIVES(cuMemHostAlloc, void *, calloc(1, bytes), size_t bytes)

cu_result cuGetErrorName(cu_result result, const char **name) {
  *name =
      result == CU_ERROR_OUT_OF_MEMORY ? "CUDA_ERROR_OUT_OF_MEMORY" : "CUDA_ERROR_LAUNCH_FAILED";
  return CU_SUCCESS;
}

cu_result cuGetErrorString(cu_result result, const char **text) {
  return cuGetErrorName(result, text);
}

int nvrtcVersion(int *major, int *minor) {
  *major = *minor = 0;
  return 0;
}

int nvrtcGetNumSupportedArchs(int *count) {
  *count = 1;
  return 0;
}

int nvrtcGetSupportedArchs(int *architectures) {
  *architectures = 88;
  return 0;
}

int nvrtcGetCUBINSize(void *program, size_t *size) {
  (void)program;
  *size = 1;
  return 0;
}

#define SUCCEEDS(name)                                                                             \
  int name(void) {                                                                                 \
    return 0;                                                                                      \
  }
SUCCEEDS(nvrtcCreateProgram)
SUCCEEDS(nvrtcDestroyProgram)
SUCCEEDS(nvrtcCompileProgram)
SUCCEEDS(nvrtcGetProgramLogSize)
SUCCEEDS(nvrtcGetProgramLog)
SUCCEEDS(nvrtcGetPTXSize)
SUCCEEDS(nvrtcGetPTX)
SUCCEEDS(nvrtcGetCUBIN)
