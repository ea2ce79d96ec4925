/* A lane's shell: the logic around the design in a step. It drives the inputs, counts the cycles,
 * and keeps the signature, the trace and the probes. */
#ifndef TARO_STEP_LANE_SHELL_H
#define TARO_STEP_LANE_SHELL_H

#include "sim/step/symbolic.h"

typedef struct {
  step *step;
  netlist *logic;
  const binding *binding;
  symbolic design;
  uint32_t stimulus, trace; /* memories */
  /* State nodes, which give the values at the start of the step. */
  node_id live, done, recorded, cycles, signature[2], limit, last_tick, window;
  node_id probed; /* see ROLE_PROBED; NO_NODE if every time step has its probes */
  node_id *outputs, *watched;
  node_id stop, printed; /* NO_NODE unless the binding needs them */
  node_id asks, read;    /* NO_NODE unless the design does */
  node_id *covered;
  node_id rare;   /* see shell_mark_rare */
  node_id marked; /* whether the present variant writes a RECORD_MARK */
} lane_shell;

/* Starts on the first variant of `s`, which is empty. */
void shell_start(lane_shell *sh, const netlist *design, const binding *b, step *s);

/* Once a variant has ended: goes back to the values at the start of the step, to build another. */
void shell_start_variant(lane_shell *sh, uint32_t variant);

/* Sets a state's next value, in the variant that is being built. */
void shell_set_next(lane_shell *sh, node_id state_node, node_id value);

/* Its next value so far, which is the state itself until it is set. */
node_id shell_next(const lane_shell *sh, node_id state_node);

/* Adds a state that is not the design's, and that the host does not see. */
node_id shell_add_state(lane_shell *sh, const char *name, uint32_t width, uint64_t initial);

/* Adds a state that the window's report shows, from `row` on. */
node_id shell_add_reported(lane_shell *sh, const char *name, uint32_t width, uint32_t row,
                           uint64_t initial);

/* A row of the stimulus of the present cycle, or recorded point. */
node_id shell_stimulus(lane_shell *sh, uint32_t row);

/* The value that an input other than a clock has in the lane's present cycle. */
node_id shell_drive(lane_shell *sh, uint32_t input);

/* Gives the design's inputs their values from shell_drive, and its clocks these levels. */
void shell_drive_all(lane_shell *sh, const node_id *levels);

/* Records the probes, if `enable`. */
void shell_probe(lane_shell *sh, node_id enable);

/* A time step has settled, if `enable`: records the probes and samples the coverage. */
void shell_sample(lane_shell *sh, node_id enable);

/* Keeps the outputs and the tick, if `enable`. */
void shell_keep_outputs(lane_shell *sh, node_id enable);

/* Ends a cycle, if `enable`. Returns whether that was the lane's last. */
node_id shell_end_cycle(lane_shell *sh, node_id enable);

/* Gives the design's states, the count of records and the coverage their next values. */
void shell_flush(lane_shell *sh);

void shell_stop(lane_shell *sh, node_id stops);

/* Tells the word form that logic which only matters under the condition is worth a branch. */
void shell_mark_rare(lane_shell *sh, node_id condition);

step *shell_finish(lane_shell *sh);

#endif
