/* Every function that the mock does not define fails. */
#include "sim/gpu/driver.h"

#define UNSUPPORTED(name, suffix, parameters)                                                      \
  __attribute__((weak)) cu_result name##suffix(void) {                                             \
    return CU_ERROR_NOT_PERMITTED;                                                                 \
  }
CU_DRIVER_FUNCTIONS(UNSUPPORTED)
