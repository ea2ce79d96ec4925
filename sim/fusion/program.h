/* A tiling as the program that a sliced kernel runs: see kernel/program.h. */
#ifndef TARO_FUSION_PROGRAM_H
#define TARO_FUSION_PROGRAM_H

#include "sim/partition/plan.h"

/* An stb_ds array of words, which starts with a kernel_program. NULL for a plan in word form. */
uint32_t *program_encode(const plan *p);

/* Lists the tables that the plan has, in the order of their entries' kinds, and counts them. */
uint32_t program_tables(const tiling *t, uint8_t tables[256]);

/* How many words of a slot's size a tile needs in main memory: its cells, and on the CPU also its
 * slots and the transposed ports of a job. */
size_t program_scratch(const tiling *t);

#endif
