/* Loading the CUDA driver. */
#include "sim/gpu/driver.h"

#include <dlfcn.h>
#include <stdio.h>
#include <string.h>

static const struct {
  const char *symbol;
  size_t offset;
} functions[] = {
#define ENTRY(name, suffix, parameters) {#name #suffix, offsetof(cu_driver, name)},
    CU_DRIVER_FUNCTIONS(ENTRY)
#undef ENTRY
};

static void *open_library(void) {
  return dlopen("libcuda.so.1", RTLD_NOW | RTLD_LOCAL);
}

bool cu_driver_open(cu_driver *driver, char *message, size_t size) {
  void *library = open_library();
  if (!library) {
    snprintf(message, size, "no NVIDIA driver: %s", dlerror());
    return false;
  }
  for (size_t i = 0; i < sizeof functions / sizeof *functions; i++) {
    void *address = dlsym(library, functions[i].symbol);
    if (!address) {
      snprintf(message, size, "the NVIDIA driver is too old: it lacks %s", functions[i].symbol);
      return false;
    }
    memcpy((char *)driver + functions[i].offset, &address, sizeof address);
  }
  cu_result result = driver->cuInit(0);
  if (result != CU_SUCCESS)
    snprintf(message, size, "the NVIDIA driver cannot start: %s (%s)",
             cu_error_text(driver, result), cu_error_name(driver, result));
  return result == CU_SUCCESS;
}

bool cu_driver_has_device(void) {
  void *library = open_library();
  cu_result (*start)(unsigned flags) = library ? dlsym(library, "cuInit") : NULL;
  cu_result (*count_devices)(int *count) = library ? dlsym(library, "cuDeviceGetCount") : NULL;
  if (!start || !count_devices)
    return library != NULL;
  int count = 0;
  cu_result result = start(0) ?: count_devices(&count);
  return result ? result != CU_ERROR_NO_DEVICE && result != CU_ERROR_STUB_LIBRARY : count > 0;
}

const char *cu_error_name(const cu_driver *driver, cu_result result) {
  const char *name = NULL;
  return driver->cuGetErrorName(result, &name) == CU_SUCCESS ? name : "an unknown CUDA error";
}

const char *cu_error_text(const cu_driver *driver, cu_result result) {
  const char *text = NULL;
  return driver->cuGetErrorString(result, &text) == CU_SUCCESS ? text : "unknown error";
}
