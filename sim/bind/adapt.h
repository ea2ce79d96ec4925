/* A design's netlist, with what one run must add to it. The design's own stays as it is. */
#ifndef TARO_BIND_ADAPT_H
#define TARO_BIND_ADAPT_H

#include "sim/netlist/netlist.h"

/* It owns its nodes, states, updates and effects, and shares the rest. What is added comes
 * last, so an index means the same in both. */
typedef struct {
  netlist netlist;
  uint32_t halt_state; /* one bit, for adapt_allow_halt */
  bool stamped;
  node_id bits[2]; /* the constants 0 and 1, once adapt_start_bit has needed them */
  struct reset_tracker *reset_trackers; /* stb_ds: see resets.h */
} adapted_netlist;

void adapt_begin(adapted_netlist *adapted, const netlist *source);
void adapt_end(adapted_netlist *adapted);

node_id adapt_input_node(adapted_netlist *adapted, uint32_t input);

/* A state whose first value each lane is loaded with, and which keeps it. */
node_id adapt_add_state(adapted_netlist *adapted, const char *name, uint32_t width,
                        uint32_t *index);

/* Any node but a constant. It is neither checked nor simplified. */
node_id adapt_add_node(adapted_netlist *adapted, node x);

/* Gives a one-bit state another initial value. */
void adapt_start_bit(adapted_netlist *adapted, uint32_t index, bool level);

/* Ends a lane with its first point of time if it starts with halt_state set. This is how a lane
 * that set-up has ended gets its outputs. */
void adapt_allow_halt(adapted_netlist *adapted);

/* Gives each effect that makes a record a last argument: the tick. */
void adapt_stamp_effects(adapted_netlist *adapted);

#endif
