/* The mock's device, context, memory and kernels. */
#include <stdatomic.h>
#include <stdint.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "tests/taskgraph/mock/mock.h"

static struct CUctx_st { atomic_int fault; } primary;
static _Thread_local cu_context current;
static _Thread_local bool forbidden;

cu_result mock_fault(void) {
  return primary.fault;
}

void mock_set_fault(cu_result fault) {
  primary.fault = fault;
}

void mock_forbid_calls(void) {
  forbidden = true;
}

cu_result mock_refusal(void) {
  if (forbidden)
    abort();
  return current ? mock_fault() : CU_ERROR_INVALID_CONTEXT;
}

cu_result cuInit(unsigned flags) {
  return flags ? CU_ERROR_INVALID_VALUE : CU_SUCCESS;
}

static const struct {
  cu_result result;
  const char *name, *text;
} errors[] = {
    {CU_ERROR_OUT_OF_MEMORY, "CUDA_ERROR_OUT_OF_MEMORY", "out of memory"},
    {CU_ERROR_INVALID_DEVICE, "CUDA_ERROR_INVALID_DEVICE", "invalid device ordinal"},
    {CU_ERROR_INVALID_CONTEXT, "CUDA_ERROR_INVALID_CONTEXT", "invalid device context"},
    {CU_ERROR_LAUNCH_FAILED, "CUDA_ERROR_LAUNCH_FAILED", "unspecified launch failure"},
};

static cu_result describe(cu_result result, bool by_name, const char **words) {
  for (size_t i = 0; i < sizeof errors / sizeof *errors; i++)
    if (errors[i].result == result) {
      *words = by_name ? errors[i].name : errors[i].text;
      return CU_SUCCESS;
    }
  return CU_ERROR_INVALID_VALUE;
}

cu_result cuGetErrorName(cu_result result, const char **name) {
  return describe(result, true, name);
}

cu_result cuGetErrorString(cu_result result, const char **text) {
  return describe(result, false, text);
}

cu_result cuDeviceGet(cu_device *device, int ordinal) {
  *device = ordinal;
  return ordinal ? CU_ERROR_INVALID_DEVICE : CU_SUCCESS;
}

cu_result cuDevicePrimaryCtxRetain(cu_context *context, cu_device device) {
  *context = &primary;
  return device ? CU_ERROR_INVALID_DEVICE : CU_SUCCESS;
}

cu_result cuDevicePrimaryCtxRelease_v2(cu_device device) {
  return device ? CU_ERROR_INVALID_DEVICE : CU_SUCCESS;
}

cu_result cuCtxGetCurrent(cu_context *context) {
  if (forbidden)
    abort();
  *context = current;
  return CU_SUCCESS;
}

cu_result cuCtxSetCurrent(cu_context context) {
  if (forbidden)
    abort();
  current = context;
  return CU_SUCCESS;
}

cu_result cuMemHostAlloc(void **pointer, size_t bytes, unsigned flags) {
  (void)flags;
  *pointer = malloc(bytes);
  return mock_refusal();
}

cu_result cuMemFreeHost(void *pointer) {
  free(pointer);
  return mock_refusal();
}

cu_result cuMemAlloc_v2(cu_pointer *pointer, size_t bytes) {
  *pointer = (uintptr_t)malloc(bytes);
  return mock_refusal();
}

cu_result cuMemFree_v2(cu_pointer pointer) {
  return cuMemFreeHost((void *)(uintptr_t)pointer);
}

static cu_result add_one(unsigned *word) {
  ++*word;
  return CU_SUCCESS;
}

static cu_result hold(unsigned *word) {
  while (!__atomic_load_n(word, __ATOMIC_ACQUIRE))
    usleep(100);
  return CU_SUCCESS;
}

static cu_result fault(unsigned *word) {
  (void)word;
  return CU_ERROR_LAUNCH_FAILED;
}

static struct CUmod_st {
  struct CUfunc_st kernels[3];
} only_module = {{{"add_one", add_one}, {"hold", hold}, {"fault", fault}}};

cu_result cuModuleLoadData(cu_module *module, const void *image) {
  *module = &only_module;
  return image ? mock_refusal() : CU_ERROR_INVALID_VALUE;
}

cu_result cuModuleUnload(cu_module module) {
  return module ? mock_refusal() : CU_ERROR_INVALID_VALUE;
}

cu_result cuModuleGetFunction(cu_function *function, cu_module module, const char *name) {
  for (size_t i = 0; i < sizeof module->kernels / sizeof *module->kernels; i++)
    if (strcmp(module->kernels[i].name, name) == 0) {
      *function = &module->kernels[i];
      return mock_refusal();
    }
  return CU_ERROR_NOT_FOUND;
}

cu_result outcome_of(__attribute__((unused)) const char *unsupported) {
  return CU_ERROR_NOT_PERMITTED;
}
