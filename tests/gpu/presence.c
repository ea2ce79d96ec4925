#include "tests/gpu/presence.h"

#include <dlfcn.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "sim/gpu/driver.h"

static bool is_absent(void) {
  void *library = dlopen("libcuda.so.1", RTLD_NOW);
  if (!library)
    return true;
  cu_result (*start)(unsigned flags) = dlsym(library, "cuInit");
  cu_result (*count_devices)(int *count) = dlsym(library, "cuDeviceGetCount");
  int count = 0;
  if (!start || !count_devices)
    return false;
  cu_result result = start(0) ?: count_devices(&count);
  return result ? result == CU_ERROR_NO_DEVICE || result == CU_ERROR_STUB_LIBRARY : count == 0;
}

bool gpu_tests_are_skipped(void) {
  const char *required = getenv("TARO_REQUIRE_GPU");
  if ((required && *required && strcmp(required, "0") != 0) || !is_absent())
    return false;
  puts("skipped: this machine has no GPU");
  return true;
}
