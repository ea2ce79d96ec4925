/* Joins a kernel's pieces of machine code, through nvJitLink. It needs no GPU. */
#ifndef TARO_GPU_LINK_H
#define TARO_GPU_LINK_H

#include <stdint.h>

#include "sim/base/arena.h"
#include "sim/gpu/toolkit.h"

typedef struct {
  const char *code; /* a cubin, or PTX with its closing zero */
  size_t size;
} gpu_object;

/* Whether there is an nvJitLink for that NVRTC: of the same major release, and no older. */
bool link_find(const toolkit_release *compiler, toolkit_release *found, taro_error *error);

/* The result lies in the arena, and has no code after a failure. */
gpu_object link_objects(arena *a, const toolkit_release *compiler, const gpu_object *objects,
                        uint32_t count, int architecture, taro_error *error);

#endif
