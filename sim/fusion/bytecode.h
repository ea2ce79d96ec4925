/* Encodes a tiling as the bytecode that a sliced kernel interprets: see kernel/bytecode.h. */
#ifndef TARO_FUSION_BYTECODE_H
#define TARO_FUSION_BYTECODE_H

#include "sim/partition/plan.h"

/* An stb_ds array of words, which starts with a kernel_bytecode. NULL for a plan in word form. */
uint32_t *bytecode_encode(const plan *p);

/* Of a plan in sliced form: see gpu_flops.inc. */
uint32_t bytecode_held_flops(const plan *p);

/* How many words of a slot's size a tile needs in main memory: its cells, and then its held flops,
 * or on the CPU its slots and the transposed ports of a word task. */
size_t bytecode_scratch(const plan *p);

#endif
