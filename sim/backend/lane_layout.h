/* Where a lane's states and memories lie: all that the host needs of a plan, to load and read
 * lanes. */
#ifndef TARO_BACKEND_LANE_LAYOUT_H
#define TARO_BACKEND_LANE_LAYOUT_H

#include "sim/partition/plan.h"

typedef struct {
  role role;
  uint32_t row, width;
  bool has_initial; /* if not, it starts with what is loaded */
  uint32_t initial;
} layout_state;

typedef struct {
  role role;
  uint32_t width;
  memory_place place;
} layout_memory;

/* The arrays are stb_ds arrays, in the step's order. */
typedef struct {
  layout_state *states;
  layout_memory *memories;
  uint64_t rows, shared_words;
  uint32_t report_rows;
  uint32_t record_rows, paged_writes; /* the most in one step */
  uint32_t asks_row;                  /* of ROLE_ASKS; 0 if there is none */
  uint64_t reply_row;                 /* the first of the memory of replies */
  uint32_t read_row;                  /* of ROLE_READ; 0 if there is none */
  uint64_t cursor_row;                /* the first of ROLE_CURSORS */
} lane_layout;

lane_layout lane_layout_of(const plan *p);
void lane_layout_free(lane_layout *l);

/* How many of the step's writes go to paged memories. */
uint32_t lane_layout_count_paged_writes(const step *s);

/* The memory that holds this one's words. */
static inline uint32_t lane_layout_holder(const lane_layout *l, uint32_t memory_index) {
  return l->memories[memory_index].role.packed_in ?: memory_index;
}

#endif
