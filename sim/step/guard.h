/* Under which conditions each node of a step is needed at all. */
#ifndef TARO_STEP_GUARD_H
#define TARO_STEP_GUARD_H

#include "sim/step/step.h"

/* Guards form a tree. A lane meets one if it meets its parent and `condition` has `level`. Every
 * lane meets guard 0. */
typedef struct {
  uint32_t parent, depth;
  node_id condition; /* is itself needed under the parent */
  bool level;
} guard;

typedef struct {
  guard *guards;     /* an stb_ds array, which the caller frees */
  uint32_t *of_node; /* a lane that does not meet this guard has no use for the node's value;
                        NO_INDEX if the variant never uses it */
} guard_tree;

guard_tree guard_find(const step *s, uint32_t variant, arena *a);

/* The deepest guard that a lane meets if it meets either of these. */
uint32_t guard_common(const guard_tree *tree, uint32_t a, uint32_t b);

#endif
