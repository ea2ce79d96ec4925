/* Interprets a recipe's flat program, on the rows, buffers and pages of its kernel. */
#ifndef TARO_CPU_FLAT_MACHINE_H
#define TARO_CPU_FLAT_MACHINE_H

#include "sim/backend/abi.h"
#include "sim/fusion/recipe.h"

typedef struct {
  const recipe *recipe;
  uint32_t tile_lanes;    /* of the private rows */
  uint32_t stimulus_rows; /* for one cycle */
} flat_machine;

/* Does what the kernel's taro_evaluate does. `slots` starts as a copy of the program's, and serves
 * one thread at a time. */
void flat_evaluate(const flat_machine *m, uint32_t *slots, const kernel_window *launch);

#endif
