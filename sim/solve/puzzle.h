/* A component, copied into a small netlist of its own with dense numbers. Equal components give
 * equal puzzles, whatever their variables were called. */
#ifndef TARO_SOLVE_PUZZLE_H
#define TARO_SOLVE_PUZZLE_H

#include "sim/base/digest.h"
#include "sim/solve/rules.h"

/* An item of a dist. The one without a weight stands for a guard that is 0. */
typedef struct {
  node_id condition;
  dist_item item;
} puzzle_choice;

/* A turn of order.h. A dist's value and its stage's one leaf determine each other. */
typedef struct {
  node_id *leaves;        /* an earlier stage that has one too goes first */
  puzzle_choice *choices; /* NULL unless it is a dist */
  node_id value, guard;
  uint32_t preference; /* a soft dist is skipped unless this one is kept; else NO_INDEX */
} puzzle_stage;

/* The store keeps its arrays. */
typedef struct {
  /* Only nodes and limbs. The nodes up to `leaf_count` are OP_INPUTs, for terms that are not open,
   * and then OP_STATEs. */
  netlist logic;
  uint32_t given_count, leaf_count;
  node_id *origins; /* what each node was in the store */
  node_id *hard;
  node_id *preferences; /* the other rules, by priority */
  puzzle_stage *stages;
  bool has_read;
} puzzle;

/* Without `is_ordered` there is one stage, which is enough to tell whether there is a solution. */
puzzle puzzle_make(term_store *t, const rule *rules, bool is_ordered);

/* One that is only for evaluating: `hard` has the roots, of any width, and the only leaves are
 * variables and inputs. */
puzzle puzzle_of_terms(term_store *t, const node_id *roots, size_t count);

digest puzzle_digest(const puzzle *z);

static inline bool puzzle_is_uniform(const puzzle *z) {
  return arrlenu(z->stages) == 1 && !z->stages->choices;
}

/* Whether an end or a weight of one of the stage's items is no constant. */
bool puzzle_has_open_items(const puzzle *z, const puzzle_stage *stage);

/* For each leaf, the index of the stage that draws it, given which preferences are kept. A stage
 * may be left with none. The caller frees the array. */
uint32_t *puzzle_assign_stages(const puzzle *z, const bool *is_kept);

#endif
