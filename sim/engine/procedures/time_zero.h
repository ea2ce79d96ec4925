/* A look at a lane as its first time step ends. Set-up holds most of what a design does at time
 * zero, but not `initial #0 $readmemh(...)`, a fork's branches, or a non-blocking assignment. */
#ifndef TARO_ENGINE_PROCEDURES_TIME_ZERO_H
#define TARO_ENGINE_PROCEDURES_TIME_ZERO_H

#include "sim/interp/image.h"

/* A new image. `inputs` has the limbs of each input. A time zero that takes very many delta cycles,
 * or that waits for the host, is followed only part of the way. */
image *time_zero_run(const netlist *n, const image *start, uint64_t seed,
                     const uint32_t *const *inputs);

#endif
