/* Every function of the driver that failing_gpu.c does not define. */
#include "sim/gpu/driver.h"

cu_result next_outcome(void);

#define ONLY_OUTCOME(name, suffix, parameters)                                                     \
  __attribute__((weak)) cu_result name##suffix(void) {                                             \
    return next_outcome();                                                                         \
  }
CU_DRIVER_FUNCTIONS(ONLY_OUTCOME)
