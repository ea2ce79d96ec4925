/* Where a lane keeps what it has covered: rows of 32 bits, which follow the rest of its report.
 *
 * A bin is one line of a coverage file: a point, or one direction of one bit of a toggle point. A
 * `cover` statement has a row that counts its hits. Any other bin has a bit that stays set, and
 * bins that always agree share one.
 *
 * A cross of thousands of bins would make each report long, and each sample a pass over all of
 * them. So a covergroup counts in memories, its *tables*, which the host reads once, as the lane
 * ends. Those words are the lane's *counts*. The host then sets the bits of their bins. */
#ifndef TARO_NETLIST_COVER_H
#define TARO_NETLIST_COVER_H

#include "sim/netlist/binding.h"

/* A cover_hit, with the bit that it sets or the row in which it counts. */
typedef struct {
  region region; /* as in cover_hit */
  node_id enable;
  uint32_t bit; /* 32 * row + the bit in it */
} cover_mark;

typedef struct {
  node_id value;
  uint32_t lsb, width;
} cover_field;

/* Up to 32 bits of signals, side by side. They are sampled whenever a time step has settled,
 * and are taken as zero before the first. */
typedef struct {
  cover_field *fields; /* an stb_ds array, from the lowest bit */
  uint32_t width;
  uint32_t row;       /* of the bits that have fallen; the next has the last sample */
  bool has_registers; /* its fields are few, and are all states */
} cover_word;

typedef struct {
  uint32_t memory;
  uint32_t first, size; /* its place among a lane's counts */
  bool is_set_in_final;
} cover_table;

/* Arrays are stb_ds arrays. */
typedef struct cover_plan {
  cover_mark *marks;
  cover_word *words;
  cover_table *tables;
  uint32_t *count_bits;   /* for each of a lane's counts: its bit, or NO_INDEX if it is no goal */
  uint32_t *first_counts; /* for each memory: as cover_table.first, or NO_INDEX */
  uint32_t counters;      /* how many of the first rows are counters */
  uint32_t kernel_rows;   /* the rows that a back end fills; only procedures set the others */
  uint32_t rows;
  uint32_t always;      /* a bit that the host sets for every lane */
  uint32_t *first_bins; /* of each point; a toggle point has a rise and a fall for each bit */
  uint32_t *bits;       /* of each bin; NO_INDEX if it cannot be hit, or is no goal */
} cover_plan;

cover_plan cover_plan_make(const netlist *n, const binding *b);
void cover_plan_free(cover_plan *cover);

/* For each node: whether it depends on the time, on an input that changes in every cycle, or on a
 * state or memory that is flagged. Either list of flags may be NULL. */
bool *cover_find_varying(arena *a, const netlist *n, const binding *b, const bool *states,
                         const bool *memories);

static inline bool cover_counts(const cover_plan *cover, uint32_t bit) {
  return bit / 32 < cover->counters;
}

static inline void cover_set(const cover_plan *cover, uint32_t *rows, uint32_t bit) {
  rows[bit / 32] = cover_counts(cover, bit) ? rows[bit / 32] + 1 : rows[bit / 32] | 1U << bit % 32;
}

/* Sets the bit of each bin that the lane's counts show to be hit. */
void cover_take_counts(const cover_plan *cover, const uint32_t *counts, uint32_t *rows);

/* Once a lane has ended, replaces each word's last sample by the bits that have risen: those that
 * are still set, or have fallen. */
void cover_find_rises(const cover_plan *cover, uint32_t *rows);

#endif
