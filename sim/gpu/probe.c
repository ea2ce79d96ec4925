#include "sim/gpu/probe.h"

#include <math.h>
#include <stdlib.h>

/* Windows resets a GPU after two seconds, and X after about five. A desktop stalls for a launch. */
#define WATCHDOG_LAUNCH_MS 100.0
#define MOST_LAUNCH_MS 1e9

bool gpu_check(const cu_driver *driver, cu_result result, const char *purpose, taro_error *error) {
  return result == CU_SUCCESS ||
         error_set(error, TARO_MACHINE, "the GPU failed to %s: %s (%s)", purpose,
                   cu_error_text(driver, result), cu_error_name(driver, result));
}

static bool find_device(gpu_probe *gpu, int ordinal, taro_error *error) {
  const cu_driver *cu = &gpu->driver;
  char reason[512];
  int count = 0;
  if (!cu_driver_open(&gpu->driver, reason, sizeof reason))
    return error_set(error, TARO_MACHINE, "no usable GPU: %s", reason);
  if (!gpu_check(cu, cu->cuDeviceGetCount(&count), "count its devices", error))
    return false;
  if (ordinal < 0 || ordinal >= count)
    return error_set(error, TARO_MACHINE, "no GPU numbered %d: this machine has %d", ordinal,
                     count);
  return gpu_check(cu, cu->cuDeviceGet(&gpu->device, ordinal), "start", error);
}

static bool limit_launches(gpu_probe *gpu, bool has_watchdog, taro_error *error) {
  const char *text = getenv("TARO_LAUNCH_MS");
  double milliseconds = has_watchdog ? WATCHDOG_LAUNCH_MS : 0;
  if (text && *text) {
    char *end = NULL;
    milliseconds = strtod(text, &end);
    if (*end || !(milliseconds >= 0 && milliseconds <= MOST_LAUNCH_MS))
      return error_set(error, TARO_BAD_INPUT,
                       "TARO_LAUNCH_MS takes milliseconds, or 0 for no limit, not \"%s\"", text);
  }
  gpu->launch_nanoseconds = (uint64_t)ceil(milliseconds * 1e6);
  return true;
}

bool gpu_probe_open(gpu_probe *gpu, int ordinal, taro_error *error) {
  int major = 0;
  int minor = 0;
  int has_watchdog = 0;
  if (!find_device(gpu, ordinal, error))
    return false;
  const cu_driver *cu = &gpu->driver;
  cu_result result = cu->cuDeviceGetName(gpu->name, sizeof gpu->name, gpu->device)
      ?: cu->cuDeviceGetAttribute(&major, CU_DEVICE_COMPUTE_CAPABILITY_MAJOR, gpu->device)
      ?: cu->cuDeviceGetAttribute(&minor, CU_DEVICE_COMPUTE_CAPABILITY_MINOR, gpu->device)
      ?: cu->cuDeviceGetAttribute(&has_watchdog, CU_DEVICE_KERNEL_EXEC_TIMEOUT, gpu->device)
      ?: cu->cuDriverGetVersion(&gpu->version);
  gpu->architecture = 10 * major + minor;
  return gpu_check(cu, result, "describe itself", error) &&
         limit_launches(gpu, has_watchdog, error);
}

bool gpu_probe_load(const gpu_probe *gpu, const gpu_target *target, const char *code,
                    taro_error *error) {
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
  return gpu_check(cu, result, "load a kernel", error) ||
         gpu_target_explain(target, gpu->version, error);
}
