/* Joins a kernel's pieces of machine code, through nvJitLink. It needs no GPU. */
#ifndef TARO_GPU_LINK_H
#define TARO_GPU_LINK_H

#include <stdint.h>

#include "sim/base/arena.h"
#include "sim/base/error.h"

typedef struct {
  const char *code; /* a cubin */
  size_t size;
} gpu_object;

/* Whether nvJitLink can be loaded. */
bool link_usable(taro_error *error);

/* The result lies in the arena, and has no code after a failure. */
gpu_object link_objects(arena *a, const gpu_object *objects, uint32_t count, int architecture,
                        taro_error *error);

#endif
