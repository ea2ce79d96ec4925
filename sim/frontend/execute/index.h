/* Indices that may lie outside their range: the INDEX and CUTINDEX nodes of restore.h. */
#ifndef TARO_FRONTEND_EXECUTE_INDEX_H
#define TARO_FRONTEND_EXECUTE_INDEX_H

#include "sim/frontend/execute/execution.h"

/* How much of a packed select lies inside its range. With `reg [7:0] v`, `v[i +: 4]` has 2 bits
 * `under` for i = -2, and 1 `over` for i = 5. The nodes but `valid` have 32 bits. */
typedef struct index_window {
  node_id valid; /* some of it lies inside */
  node_id under, over;
  node_id offset;        /* in the range, of its lowest bit that lies inside */
  uint32_t width, whole; /* of the select and of the range, in bits */
} index_window;

/* The index of an array gives the element's position, which is past the end if there is none. That
 * of a packed select gives an index at which the select starts inside the range, and adds to
 * execution.windows. */
node_id evaluate_index(lowering *l, ast *a);

#endif
