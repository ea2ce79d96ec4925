/* Chooses the form in which a step runs, and the size of its tiles. */
#ifndef TARO_PARTITION_FORM_H
#define TARO_PARTITION_FORM_H

#include "sim/partition/cost.h"
#include "sim/partition/plan.h"

/* What the plan is for. */
typedef struct {
  cost_machine machine;
  uint32_t slot_bytes; /* the shared memory that a block of the GPU may have; on the CPU, four for
                          each slot */
  kernel_form form;
  uint32_t tile_lanes;     /* of the sliced form on the GPU: 32, 64 or 128; 0 to choose */
  uint32_t partition_size; /* 0 to choose */
  uint32_t tile_spread;    /* the multiprocessors of such a tile; 0 to choose */
  uint32_t most_spread;    /* that leaves room for all the tiles at once */
} form_request;

/* What one step of a variant takes a tile, beside the plan's other variants. */
double form_step_cost(const plan *p, uint32_t variant);

/* The plan owns the step. Fails only if the sliced form is asked for and cannot hold it. */
plan *form_plan(step *s, const form_request *request, taro_error *error);

#endif
