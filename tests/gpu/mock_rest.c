/* Every function of the driver that a mock does not define. The mock gives their outcome. */
#include "sim/gpu/driver.h"

cu_result outcome_of(const char *function);

#define ONLY_OUTCOME(name, suffix, parameters)                                                     \
  __attribute__((weak)) cu_result name##suffix(void) {                                             \
    return outcome_of(#name #suffix);                                                              \
  }
CU_DRIVER_FUNCTIONS(ONLY_OUTCOME)
