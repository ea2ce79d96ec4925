/* The bits that a reference or a selection names, for reading and for writing. */
#ifndef TARO_FRONTEND_EXECUTE_PLACE_H
#define TARO_FRONTEND_EXECUTE_PLACE_H

#include "sim/frontend/execute/execution.h"

enum { PLACE_MAX_STEPS = 8 };

/* An index that is known only at run time, among `count` elements that lie `stride` bits apart. */
typedef struct {
  node_id index;
  uint32_t stride, count;
} place_step;

typedef struct {
  /* The place lies in one of these three, or in none after a refusal. */
  variable *variable;
  uint32_t memory;
  node_id value; /* an expression that is no variable; it cannot be written */

  node_id valid;   /* whether the indices that are not steps are in range */
  node_id address; /* in the memory: of the word, or of the first of several */
  uint64_t words;  /* more than 1 for several words, such as a row of a 2-D array */
  place_step steps[PLACE_MAX_STEPS];
  uint32_t step_count;
  uint32_t lsb, span; /* the field, when every step's index is 0 */
  node_id shift;      /* where the bits begin inside the field, or NO_NODE for 0 */
  uint32_t width;     /* of the selected bits, which may reach past the field */
  /* Of a part-select that may run off its range: which of its bits exist, and how many of the low
   * ones lie below the field. Both are NO_NODE for any other place. */
  node_id mask, under;
  node_id spared; /* the bits of the variable or the word that a write leaves, or NO_NODE */
} place;

bool is_place(const ast *a);

/* Evaluates the indices. */
place place_find(lowering *l, ast *a);

/* The place of something that was refused. */
place place_nowhere(lowering *l, uint32_t width);
place place_of_value(lowering *l, node_id value);

/* A whole word of a memory. */
place place_in_memory(lowering *l, uint32_t memory_index, node_id address, node_id valid);

/* One of the words of a place that has several. */
place place_of_word(lowering *l, const place *p, uint64_t word);

/* The bits of the variable or the word that a write to the place sets. */
node_id place_footprint(lowering *l, const place *p);

/* NO_NODE if it is too wide for one node. */
node_id place_read(lowering *l, const place *p);
void place_write(lowering *l, const place *p, node_id value, layer which);

#endif
