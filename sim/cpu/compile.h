/* A kernel's source to a loaded library, through the system's `cc` and the cache. */
#ifndef TARO_CPU_COMPILE_H
#define TARO_CPU_COMPILE_H

#include "sim/backend/pieces.h"

/* A handle for dlsym and dlclose. */
void *cpu_compile(const kernel_source *source, pieces_options options, bool *cached,
                  taro_error *error);

#endif
