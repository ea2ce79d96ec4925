/* Peak memory, measured alike on both sides. This header also compiles as C++. */
#ifndef TARO_VERILATOR_HARNESS_PEAK_H
#define TARO_VERILATOR_HARNESS_PEAK_H

#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

/* getrusage would count the memory of the process that started this one. */
static inline uint64_t peak_bytes(void) {
  FILE *status = fopen("/proc/self/status", "re");
  if (!status)
    return 0;
  uint64_t kibibytes = 0;
  for (char line[256]; fgets(line, sizeof line, status);)
    if (strncmp(line, "VmHWM:", 6) == 0)
      kibibytes = strtoull(line + 6, NULL, 10);
  fclose(status);
  return kibibytes * 1024;
}

#endif
