/* What the passes of partition_schedule share. */
#ifndef TARO_PARTITION_SLICED_SCHEDULER_H
#define TARO_PARTITION_SLICED_SCHEDULER_H

#include "sim/partition/sliced/tiling.h"

/* Gates of one sort may share a row. Those below SORT_FETCH are patterns. The last two are alone in
 * their rows, and a task starts as soon as it can. */
enum { SORT_FETCH = MOST_PATTERNS, SORT_SPILL, SORT_SINGLE, SORT_TASK, SORTS };

typedef struct {
  partition *partition;
  const network *logic;
  tiling_limits limits;
  uint32_t count;
  uint32_t *first_user, *users;
  uint32_t *waits; /* how many of its arguments are still to come */
  bool *is_placed;
  uint64_t *heaps[SORTS]; /* of ready gates by rank, as stb_ds arrays; some may be placed already */
  uint32_t ready[SORTS];
  uint32_t running; /* every row before this one has ended */
  uint32_t running_tasks;
  /* The rest is the GPU's. */
  uint32_t *urgent[SORTS]; /* stb_ds arrays of the ready gates that are due in the present level */
  uint32_t *deadlines;     /* the last level in which each gate may start */
  uint32_t level_clocks;   /* about how long a level takes */
  uint32_t check;          /* the level of the GATE_CHECK, which no row may span; or 0 */
  arena arena;
} scheduler;

static inline uint32_t sort_of(const gate *g) {
  bool is_task = g->kind == GATE_WORD_TASK || (g->kind == GATE_RAISE && g->index == FLAG_HAS_READ);
  return gate_has_lut(g)         ? g->lut
         : g->kind == GATE_FETCH ? SORT_FETCH
         : g->kind == GATE_SPILL ? SORT_SPILL
         : is_task               ? SORT_TASK
                                 : SORT_SINGLE;
}

/* Whether it takes no place in a row. */
static inline bool is_free(const gate *g) {
  return g->kind == GATE_ZERO || g->kind == GATE_FLOP || g->kind == GATE_GIVEN;
}

static inline uint32_t row_size(const scheduler *s, uint32_t sort) {
  bool is_wide = sort < SORT_FETCH && s->limits.sliced->patterns[sort].leaves > NARROW_LEAVES;
  return sort >= SORT_SINGLE ? 1 : is_wide ? ROW_GATES : 2 * ROW_GATES;
}

/* rows.c */

/* Makes ready the gates that wait for nothing. */
void rows_release_first(scheduler *s);

/* The ready gate with the least rank. There must be one. */
uint32_t rows_first_ready(scheduler *s, uint32_t sort);

/* The sort with the earliest ready gate, or SORTS. With `fills_row` only those count that have a
 * row of gates ready, and no single gates. */
uint32_t rows_earliest_sort(scheduler *s, bool fills_row);

void rows_open(scheduler *s);
void rows_place(scheduler *s, uint32_t id);
void rows_fill(scheduler *s, uint32_t sort, uint32_t last_rank);

/* Makes ready the gates whose last arguments end with the level. */
void rows_close_level(scheduler *s);

/* levels.c */
void levels_schedule(scheduler *s);

/* deadlines.c */

/* Finds the deadlines and the ranks. Returns how many levels there are. */
uint32_t deadlines_find(scheduler *s);

/* Lets the row take up to `levels`, as far as its gates have the time. */
void deadlines_stretch(const scheduler *s, gate_row *row, uint32_t levels);

/* The levels in which a word task is all but sure to end. */
uint32_t deadlines_ample_span(const scheduler *s, const gate *task);

/* leftovers.c */

/* Changes urgent gates that would have a row to themselves into gates of other patterns. */
void leftovers_absorb(scheduler *s);

#endif
