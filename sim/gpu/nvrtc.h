/* A kernel's source to machine code for a GPU, through NVRTC and the cache. It needs no GPU. */
#ifndef TARO_GPU_NVRTC_H
#define TARO_GPU_NVRTC_H

#include "sim/fusion/pieces.h"
#include "sim/gpu/link.h"

/* Whether NVRTC can be loaded. */
bool nvrtc_usable(taro_error *error);

/* A cubin in the arena. `architecture` is the compute capability, such as 90. */
const char *nvrtc_compile(arena *a, const kernel_source *source, int architecture,
                          pieces_options options, bool *cached, taro_error *error);

/* The cubin of an empty kernel, made without the cache. `found` is set if NVRTC could be loaded. */
const char *nvrtc_try(arena *a, int architecture, toolkit_release *found, taro_error *error);

#endif
