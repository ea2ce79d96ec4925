/* Puts a variant's operations in runs of one operator, and gives their values slots. */
#ifndef TARO_FUSION_FLAT_SCHEDULE_H
#define TARO_FUSION_FLAT_SCHEDULE_H

#include "sim/fusion/flat.h"

/* An index into flat_graph.operations. 0 is never one. */
typedef uint32_t flat_value;

typedef struct {
  flat_op op;       /* FLAT_END for a state or a constant, which has its slot for good */
  uint32_t args[3]; /* values where the instruction has slots */
  uint32_t guard;   /* an index into flat_graph.guards */
  uint32_t slot;
} flat_operation;

/* The arrays are stb_ds arrays. */
typedef struct {
  flat_operation *operations;
  flat_value *guards;  /* operations are skipped where this is 0; the first is no value */
  flat_value *results; /* those that keep their slots to the end */
} flat_graph;

/* Appends the code for the results, and returns how many operations it has. Slots come from
 * `spare`, or are added to the program. `spare` gets them all back, for the next variant. */
uint32_t flat_schedule(flat_graph *g, flat_program *program, uint32_t **spare);

/* What is appended between these two is skipped where the slot is 0. */
size_t flat_begin_skip(flat_program *program, uint32_t slot);
void flat_end_skip(flat_program *program, size_t begun);

#endif
