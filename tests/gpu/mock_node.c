/* A stand-in for libcuda.so.1 that takes a whole run, on a GPU that the environment describes:
 *
 *   MOCK_CUDA, MOCK_ARCHITECTURE   such as 12040 and 86
 *   MOCK_WATCHDOG                  1 if it has one; each window then needs three launches
 *   MOCK_PROCESSORS                1 unless given
 *   MOCK_NO_COOPERATION            1 if it has no cooperative launches
 *   MOCK_FAILS, MOCK_ERROR         a function that fails, and its result
 *   FAIL_AT                        this call, by number, fails for lack of memory
 *
 * A hundred calls after FAIL_AT, or at once with FAIL_FOR_GOOD, every call fails, as after a
 * kernel's illegal access.
 *
 * Its kernels simulate nothing: every lane ends in its first window, or never under FAIL_AT. It
 * prints each module and each launch of taro_evaluate. mock_rest.c has the functions that
 * only return outcome_of. */
#include <stdatomic.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "sim/backend/abi.h"
#include "sim/gpu/driver.h"
#include "sim/netlist/window.h"

enum { LAUNCHES_FOR_A_WINDOW = 3 };

static char handle, evaluate;

static int number(const char *variable) {
  return (int)strtol(getenv(variable) ?: "0", NULL, 10);
}

cu_result outcome_of(const char *function) {
  static atomic_int calls;
  int past = getenv("FAIL_AT") ? ++calls - number("FAIL_AT") : -1;
  if (past >= (getenv("FAIL_FOR_GOOD") ? 0 : 100))
    return CU_ERROR_LAUNCH_FAILED;
  if (past == 0)
    return CU_ERROR_OUT_OF_MEMORY;
  if (strcmp(getenv("MOCK_FAILS") ?: "", function) != 0)
    return CU_SUCCESS;
  return number("MOCK_ERROR") ?: CU_ERROR_LAUNCH_FAILED;
}

static void *on_host(cu_pointer address) {
  return (void *)(uintptr_t)address; // NOLINT(performance-no-int-to-ptr)
}

cu_result cuGetErrorName(cu_result result, const char **name) {
  *name = "CUDA_ERROR_MOCK";
  return result ? CU_SUCCESS : CU_ERROR_INVALID_VALUE;
}

cu_result cuGetErrorString(cu_result result, const char **text) {
  *text = getenv("MOCK_FAILS");
  return result && *text ? CU_SUCCESS : CU_ERROR_INVALID_VALUE;
}

#define GIVES(name, type, value, ...)                                                              \
  cu_result name(typeof(type) *result, ##__VA_ARGS__) {                                            \
    cu_result outcome = outcome_of(#name);                                                         \
    if (outcome == CU_SUCCESS)                                                                     \
      *result = (value);                                                                           \
    return outcome;                                                                                \
  }

GIVES(cuDriverGetVersion, int, number("MOCK_CUDA"))
GIVES(cuDeviceGetCount, int, 1)
GIVES(cuDeviceGet, cu_device, ordinal, int ordinal)
GIVES(cuDevicePrimaryCtxRetain, void *, &handle)
GIVES(cuStreamCreate, void *, &handle)
GIVES(cuEventCreate, void *, &handle)
GIVES(cuMemGetInfo_v2, size_t, *total_bytes = 1 << 30, size_t *total_bytes)
GIVES(cuMemAlloc_v2, cu_pointer, (uintptr_t)calloc(1, bytes), size_t bytes)
GIVES(cuMemHostAlloc, void *, calloc(1, bytes), size_t bytes)

cu_result cuDeviceGetName(char *name, int size, cu_device device) {
  snprintf(name, (size_t)size, "Mock %d", device);
  return outcome_of(__func__);
}

cu_result cuDeviceGetAttribute(int *value, int attribute, cu_device device) {
  const int values[] = {[CU_DEVICE_COMPUTE_CAPABILITY_MAJOR] = number("MOCK_ARCHITECTURE") / 10,
                        [CU_DEVICE_COMPUTE_CAPABILITY_MINOR] = number("MOCK_ARCHITECTURE") % 10,
                        [CU_DEVICE_KERNEL_EXEC_TIMEOUT] = number("MOCK_WATCHDOG"),
                        [CU_DEVICE_MULTIPROCESSOR_COUNT] = number("MOCK_PROCESSORS") ?: 1,
                        [CU_DEVICE_COOPERATIVE_LAUNCH] = !number("MOCK_NO_COOPERATION"),
                        [CU_DEVICE_MAX_SHARED_MEMORY_PER_BLOCK_OPTIN] = 64 << 10};
  if (device || (size_t)attribute >= sizeof values / sizeof *values)
    return CU_ERROR_INVALID_VALUE;
  *value = values[attribute];
  return outcome_of(__func__);
}

cu_result cuModuleLoadData(cu_module *module, const void *image) {
  const char *target = memcmp(image, "\177ELF", 4) == 0 ? NULL : strstr(image, ".target ");
  if (target)
    fprintf(stderr, "mock: PTX %.*s\n", (int)strcspn(target, "\n"), target);
  else
    fputs("mock: cubin\n", stderr);
  *module = (cu_module)&handle;
  return outcome_of(__func__);
}

cu_result cuModuleGetFunction(cu_function *function, cu_module module, const char *name) {
  *function = (cu_function)(strcmp(name, "taro_evaluate") == 0 ? &evaluate : &handle);
  return module ? outcome_of(__func__) : CU_ERROR_INVALID_VALUE;
}

cu_result cuLaunchKernel(cu_function function, unsigned grid_x, unsigned grid_y, unsigned grid_z,
                         unsigned block_x, unsigned block_y, unsigned block_z,
                         unsigned shared_bytes, cu_stream stream, void **arguments, void **extra) {
  (void)grid_x, (void)grid_y, (void)grid_z, (void)block_x, (void)block_y, (void)block_z;
  (void)shared_bytes, (void)stream, (void)extra;
  if (function != (cu_function)&evaluate)
    return outcome_of(__func__);
  const kernel_window *w = arguments[0];
  fprintf(stderr, "mock: launch of %u cycles, for %llu ns%s\n", w->cycles, w->launch_nanoseconds,
          w->continues ? ", continued" : "");
  /* The first private row counts the window's launches. */
  w->tiles[0] = w->continues ? w->tiles[0] + 1 : 1;
  if (w->launch_nanoseconds && w->tiles[0] < LAUNCHES_FOR_A_WINDOW)
    w->launch->unfinished = 1;
  else if (!getenv("FAIL_AT"))
    for (unsigned lane = 0; lane < w->lanes; lane++)
      w->report[(size_t)REPORT_ENDED * w->lanes + lane] = 1;
  return outcome_of(__func__);
}

cu_result cuLaunchCooperativeKernel(cu_function function, unsigned grid_x, unsigned grid_y,
                                    unsigned grid_z, unsigned block_x, unsigned block_y,
                                    unsigned block_z, unsigned shared_bytes, cu_stream stream,
                                    void **arguments) {
  const kernel_window *w = arguments[0];
  fprintf(stderr, "mock: %u blocks together, from tile %u\n", grid_x, w->first_tile);
  return cuLaunchKernel(function, grid_x, grid_y, grid_z, block_x, block_y, block_z, shared_bytes,
                        stream, arguments, NULL);
}

cu_result cuMemFreeHost(void *pointer) {
  free(pointer);
  return CU_SUCCESS;
}

cu_result cuMemFree_v2(cu_pointer pointer) {
  return cuMemFreeHost(on_host(pointer));
}

cu_result cuMemcpyDtoHAsync_v2(void *to, cu_pointer from, size_t bytes, cu_stream stream) {
  (void)stream;
  memcpy(to, on_host(from), bytes);
  return outcome_of(__func__);
}

cu_result cuMemsetD32Async(cu_pointer to, unsigned value, size_t words, cu_stream stream) {
  (void)stream;
  for (size_t i = 0; i < words; i++)
    ((unsigned *)on_host(to))[i] = value;
  return outcome_of(__func__);
}

/* NVRTC 13 asks for the driver's cache through this, and takes it to exist. */
cu_result cuGetExportTable(const void **table, const void *identifier) {
  (void)identifier;
  *table = NULL;
  return CU_ERROR_INVALID_VALUE;
}
