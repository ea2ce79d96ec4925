/* Finds what sets off each update, write and effect of a design.
 *
 * A *trigger* is a one-bit node that is seldom set: a clock edge, the end of a delay, a process
 * that resumes, or a flag by which one region hands work to another. In
 *
 *   always @(posedge clk or negedge rst_n) if (!rst_n) q <= 0; else if (en) q <= d;
 *
 * the update's enable is set only if one of the two edges comes. That is all that the scheduler
 * relies on, so a poor choice of triggers costs time, and never changes a result. */
#ifndef TARO_STEP_EVENTS_TRIGGERS_H
#define TARO_STEP_EVENTS_TRIGGERS_H

#include "sim/netlist/edges.h"

/* An update, a write or an effect. One of the three pointers is set. */
typedef struct {
  region region;
  node_id enable;
  const update *update;
  const memory_write *write;
  const effect *effect;
} design_action;

/* The arrays of nodes have an entry for each of the design's. */
typedef struct {
  const netlist *design;
  design_action *actions; /* an stb_ds array */
  signal_edge *edges;     /* likewise */
  uint8_t *links;         /* which arguments lead to a node's triggers, or that it is one */
  uint32_t *edge_of;      /* an index into `edges`, or NO_INDEX */
  uint32_t *process_of;   /* the state that says where a trigger's process waits, or NO_INDEX */
  uint32_t *visited, visit;
  arena arena;
} trigger_map;

trigger_map triggers_find(const netlist *design);
void triggers_free(trigger_map *map);

/* Whether the one-bit node is set only if some trigger is. */
static inline bool triggers_cover(const trigger_map *map, node_id id) {
  return map->links[id] != 0;
}

/* Replaces covered nodes, in an stb_ds array, by their triggers, each once. */
void triggers_expand(trigger_map *map, node_id **nodes);

/* Appends what the action reads, but for its enable, to an stb_ds array. */
void triggers_list_operands(const design_action *a, node_id **operands);

#endif
