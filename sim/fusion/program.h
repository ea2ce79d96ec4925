/* A tiling as the program that a sliced kernel runs: see kernel/program.h. */
#ifndef TARO_FUSION_PROGRAM_H
#define TARO_FUSION_PROGRAM_H

#include "sim/partition/plan.h"

/* An stb_ds array of words, which starts with a kernel_program. NULL for a plan in word form. */
uint32_t *program_encode(const plan *p);

/* How many words of a slot's size a tile needs in main memory: its cells, and on the CPU also its
 * slots and the transposed ports of a job. */
size_t program_scratch(const tiling *t);

#endif
