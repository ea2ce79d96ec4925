/* The model of a step's time, by which the back end and the form are chosen. Costs are in clock
 * cycles of the busiest processor, for all its lanes. */
#ifndef TARO_PARTITION_COST_H
#define TARO_PARTITION_COST_H

#include "sim/partition/sliced/tiling.h"
#include "sim/partition/target.h"

/* The largest step in word form that runs at full speed. */
enum { COST_CACHED_OPERATIONS = 6000 };

enum { COST_VECTOR_LANES = 16 }; /* of the CPU, in word form */

typedef struct {
  kernel_target target;
  uint32_t processors; /* the GPU's multiprocessors, or the CPU's workers */
  uint64_t lanes;
} cost_machine;

/* How many tiles of this size the busiest processor has. */
double cost_rounds(cost_machine m, double tile_lanes);

/* `ports` are the reads and writes of memories among the operations. */
double cost_of_words(cost_machine m, double operations, double ports);
double cost_of_slices(cost_machine m, const tiling *t);

/* What one step of a variant takes a tile that has a processor to itself. */
double cost_of_variant(const tiling *t, uint32_t variant);

/* A run in the better form, in seconds, from no more than the netlist's size. A reactive testbench
 * answers between any two cycles. */
double cost_guess_seconds(cost_machine m, double nodes, double cycles, bool is_reactive);

#endif
