/* A kernel's source to a loaded library, through the system's `cc` and the cache. */
#ifndef TARO_CPU_COMPILE_H
#define TARO_CPU_COMPILE_H

#include <stdatomic.h>

#include "sim/backend/pieces.h"
#include "sim/fusion/cache.h"

/* The functions below are called in their order, on one that starts as zeros. */
typedef struct {
  arena arena;
  const char *macros;      /* they give its version, its options and this CPU's instructions */
  bool is_missing;         /* `cc` cannot be started */
  uint32_t vector_lanes;   /* TILE_LANES of cpu_prelude.inc */
  cache_entry entry;       /* of the kernel */
  const atomic_bool *stop; /* another thread may set this, to make compiling fail at once */
} cpu_compiler;

bool cpu_compiler_open(cpu_compiler *c, taro_error *error);
bool cpu_compiler_find(cpu_compiler *c, const kernel_source *source, taro_error *error);

/* Compiles the kernel unless it was found. Returns a handle for dlsym and dlclose. */
void *cpu_compiler_load(cpu_compiler *c, const kernel_source *source, pieces_options options,
                        taro_error *error);
void cpu_compiler_close(cpu_compiler *c);

/* All of those. */
void *cpu_compile(const kernel_source *source, pieces_options options, bool *cached,
                  taro_error *error);

#endif
