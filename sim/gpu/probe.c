#include "sim/gpu/probe.h"

#include "sim/gpu/gpu_backend.h"

bool gpu_probe_open(gpu_probe *gpu, int ordinal, taro_error *error) {
  gpu_backend g;
  int major = 0;
  int minor = 0;
  if (!gpu_find_device(&g, ordinal, &gpu->device, error))
    return false;
  gpu->driver = g.driver;
  const cu_driver *cu = &gpu->driver;
  cu_result result = cu->cuDeviceGetName(gpu->name, sizeof gpu->name, gpu->device)
      ?: cu->cuDeviceGetAttribute(&major, CU_DEVICE_COMPUTE_CAPABILITY_MAJOR, gpu->device)
      ?: cu->cuDeviceGetAttribute(&minor, CU_DEVICE_COMPUTE_CAPABILITY_MINOR, gpu->device)
      ?: cu->cuDriverGetVersion(&gpu->version);
  gpu->architecture = 10 * major + minor;
  return gpu_check(&g, result, "describe itself", error);
}

bool gpu_probe_load(const gpu_probe *gpu, const char *code, taro_error *error) {
  const cu_driver *cu = &gpu->driver;
  cu_context before = NULL;
  cu_context context = NULL;
  cu_module module = NULL;
  cu_result result = cu->cuCtxGetCurrent(&before)
      ?: cu->cuDevicePrimaryCtxRetain(&context, gpu->device)
      ?: cu->cuCtxSetCurrent(context)
      ?: cu->cuModuleLoadData(&module, code) ?: cu->cuModuleUnload(module);
  if (context) {
    cu->cuCtxSetCurrent(before);
    cu->cuDevicePrimaryCtxRelease(gpu->device);
  }
  return gpu_check(&(gpu_backend){.driver = *cu}, result, "load a kernel", error);
}
