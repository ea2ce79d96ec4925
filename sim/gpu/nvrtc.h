/* A kernel's source to code for a GPU, through NVRTC and the cache. It needs no GPU. */
#ifndef TARO_GPU_NVRTC_H
#define TARO_GPU_NVRTC_H

#include "sim/backend/pieces.h"
#include "sim/gpu/link.h"
#include "sim/gpu/target.h"

/* Loads the NVRTC that best suits a GPU of that architecture, and chooses what it will compile to.
 * Even after a failure, target->compiler has a path if NVRTC itself was found. */
bool nvrtc_find(int architecture, gpu_target *target, taro_error *error);

typedef struct {
  gpu_target target;
  bool has_deadline; /* see kernel/gpu_deadline.inc */
  pieces_options compiling;
} nvrtc_request;

/* A cubin or PTX, in the arena. If `cached` is NULL, the cache is neither read nor written. */
const char *nvrtc_compile(arena *a, const kernel_source *source, const nvrtc_request *request,
                          bool *cached, taro_error *error);

#endif
