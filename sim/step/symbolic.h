/* Symbolic execution of a design: each value is a node of a step. Clocks are constants there, so
 * edges fold, and logic that no enabled update needs is never built. */
#ifndef TARO_STEP_SYMBOLIC_H
#define TARO_STEP_SYMBOLIC_H

#include "sim/netlist/build.h"
#include "sim/step/step.h"

/* The last thing that an update did. Doing it again to its own result changes nothing. */
typedef struct {
  node_id enable, value, result;
} applied_update;

/* Nodes in these fields are the step's. Its first states and memories are the design's, in order.
 * After changing `inputs` or `time`, call symbolic_forget. */
typedef struct {
  const netlist *design;
  netlist *logic;
  node_id *inputs, *states;
  node_id *next; /* the states after the last application */
  uint32_t variant;
  uint32_t seen_writes; /* how many of the step's writes its reads see, if they are its variant's */
  node_id seed, time;
  node_id acting;   /* one bit that gates writes and effects */
  node_id ending;   /* whether a finish or a failure has come in this time step */
  node_id failed;   /* whether a failure has come */
  node_id printed;  /* whether the lane has printed in this cycle; NO_NODE if nothing asks */
  node_id asks;     /* whether it has made a request; NO_NODE if it cannot */
  node_id read;     /* as ROLE_READ; NO_NODE if the design has no such request */
  uint32_t cursors; /* the memory of ROLE_CURSORS, if it has */
  node_id recorded; /* rows of records so far */
  uint32_t records; /* the memory that holds the records */
  uint32_t record_rows;
  const struct cover_plan *cover; /* may be NULL */
  node_id *covered;               /* the present values of its states: see coverage.c */

  node_id *values; /* of the design's nodes, as far as they were asked for */
  node_id *pending;
  applied_update *applied;
  const bool *idle;      /* NULL, or for each update whether it is known not to be due */
  const bool *triggered; /* see edges_find_triggered */
  arena arena;
} symbolic;

void symbolic_start(symbolic *y, const netlist *design, netlist *logic);

/* Goes back to the values at the start of the step, to build another variant. */
void symbolic_restart(symbolic *y, uint32_t variant);
void symbolic_end(symbolic *y);
void symbolic_forget(symbolic *y);

/* The present value of one of the design's nodes. */
node_id symbolic_value(symbolic *y, node_id design_node);

/* Applies a region. Returns false if that provably changed nothing. */
bool symbolic_apply(symbolic *y, region r);

/* Makes updates and writes of the binding's together, where `gate` is set. */
void symbolic_make(symbolic *y, const update *updates, const memory_write *writes, node_id gate);

/* Applies regions until none can be due. Returns false, with the state part of the way there, if
 * that is not reached within a few rounds, or before the step has `most_nodes`. */
bool symbolic_settle(symbolic *y, uint32_t most_nodes);

/* Applies the first region that is due, unless `barred`. Returns whether one was due. `changing`
 * gets a bit for each state: see RECORD_UNSETTLED. The present values stay as they
 * were, which is right for every lane in which nothing was applied. */
node_id symbolic_apply_first(symbolic *y, node_id barred, node_id *changing);

/* Appends a record of `tag` and the limbs of each value, if `enable`. */
void symbolic_record(symbolic *y, node_id enable, uint32_t tag, const node_id *values,
                     uint32_t count);

/* Writes the limbs of `value` to a buffer, from `row` past `base`. Returns the next row. */
uint32_t symbolic_write_limbs(symbolic *y, uint32_t buffer, node_id enable, node_id base,
                              uint32_t row, node_id value);

/* `a` plus a constant, in the width of `a`. */
static inline node_id symbolic_plus(netlist *n, node_id a, uint64_t b) {
  return netlist_add_binary(n, OP_ADD, a, netlist_add_const(n, netlist_width(n, a), b));
}

#endif
