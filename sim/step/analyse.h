/* Finds the bits of a step that never change in a lane's life, and those that nothing observed
 * depends on. */
#ifndef TARO_STEP_ANALYSE_H
#define TARO_STEP_ANALYSE_H

#include "sim/netlist/known.h"
#include "sim/step/step.h"

/* A mask of needed bits is all ones or zero for a value wider than 64 bits. */
typedef struct {
  known_bits *known;       /* of each node */
  known_bits *state_known; /* of each state */
  uint64_t *needed;        /* the bits of each node that something observed depends on */
  uint64_t *state_needed, *memory_needed;
} analysis;

analysis step_analyse(const step *s, arena *a);

/* Whether the needed bits of a node never change. They are then those of known.must. */
static inline bool analysis_is_fixed(const analysis *facts, node_id id) {
  return !(facts->needed[id] & (facts->known[id].must ^ facts->known[id].may));
}

#endif
