/* Lets the mock of the driver describe one GPU, as MOCK_CUDA and MOCK_ARCHITECTURE say. */
#include <stdio.h>
#include <stdlib.h>

#include "sim/gpu/driver.h"

static int number(const char *variable) {
  return (int)strtol(getenv(variable) ?: "0", NULL, 10);
}

cu_result cuDriverGetVersion(int *version) {
  *version = number("MOCK_CUDA");
  return CU_SUCCESS;
}

cu_result cuDeviceGetCount(int *count) {
  *count = 1;
  return CU_SUCCESS;
}

cu_result cuDeviceGetName(char *name, int size, cu_device device) {
  snprintf(name, (size_t)size, "Mock %d", device);
  return CU_SUCCESS;
}

cu_result cuDeviceGetAttribute(int *value, int attribute, cu_device device) {
  int architecture = number("MOCK_ARCHITECTURE");
  *value = attribute == CU_DEVICE_COMPUTE_CAPABILITY_MAJOR ? architecture / 10 : architecture % 10;
  return device ? CU_ERROR_INVALID_DEVICE : CU_SUCCESS;
}

/* NVRTC 13 asks for the driver's cache through this, and takes it to exist. */
cu_result cuGetExportTable(const void **table, const void *identifier) {
  (void)identifier;
  *table = NULL;
  return CU_ERROR_INVALID_VALUE;
}
