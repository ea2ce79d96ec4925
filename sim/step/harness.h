/* What surrounds the design in a step: its inputs, its count of cycles, its signature, its trace
 * and its probes. */
#ifndef TARO_STEP_HARNESS_H
#define TARO_STEP_HARNESS_H

#include "sim/step/symbolic.h"

typedef struct {
  step *step;
  netlist *logic;
  const binding *binding;
  symbolic design;
  uint32_t stimulus, trace; /* memories */
  /* States, as the step finds them. */
  node_id live, done, recorded, cycles, signature[2], limit, last_tick;
  node_id *outputs, *watched;
  node_id stop, printed; /* NO_NODE unless the binding needs them */
  node_id *covered;
  node_id marked;      /* whether the present path writes a RECORD_MARK */
  const bool *varying; /* see coverage_defer */
} harness;

/* Starts on the general path. */
void harness_start(harness *h, const netlist *design, const binding *b, uint32_t paths);

/* Puts the design back as the step finds it, once the general path has ended. */
void harness_start_shortcut(harness *h);

/* On the present path. */
void harness_set_next(harness *h, node_id state_node, node_id value);

/* A state of the step's own. */
node_id harness_add_state(harness *h, const char *name, uint32_t width, uint64_t initial);

/* One that the report shows from `row` on. */
node_id harness_add_reported(harness *h, const char *name, uint32_t width, uint32_t row,
                             uint64_t initial);

/* A row of the stimulus of the present cycle, or recorded point. */
node_id harness_stimulus(harness *h, uint32_t row);

/* The value that an input other than a clock has in the lane's present cycle. */
node_id harness_drive(harness *h, uint32_t input);

/* Gives the design's inputs those values, and its clocks these levels. */
void harness_drive_all(harness *h, const node_id *levels);

/* Ends a point of time, if `enable`: records the probes and keeps the outputs and the tick. */
void harness_end_point(harness *h, node_id enable);

/* Keeps the outputs and the tick, if `enable`. */
void harness_keep_outputs(harness *h, node_id enable);

/* Ends a cycle, if `enable`. Returns whether that was the lane's last. */
node_id harness_end_cycle(harness *h, node_id enable);

/* The design's states take their next values, and the lane stops if `stops`. */
void harness_end_path(harness *h, node_id stops);

step *harness_finish(harness *h);

#endif
