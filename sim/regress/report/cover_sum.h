/* The coverage of many lanes: the sum of their rows, and a few lanes that cover as much as all. */
#ifndef TARO_REGRESS_REPORT_COVER_SUM_H
#define TARO_REGRESS_REPORT_COVER_SUM_H

#include "sim/netlist/cover.h"

/* A row's 32 sums are bit-sliced: plane i holds bit i of each. */
enum { COVER_PLANES = 40 };

typedef struct {
  uint64_t index;
  uint64_t score; /* how many bits it covers */
} cover_lane;

typedef struct {
  const cover_plan *plan;
  /* COVER_PLANES for each row, where a counter's sum is in the first two. Then come two for the sum
   * of each of the lanes' counts. */
  uint32_t *planes;
  /* Only if lanes are to be chosen: each that was once the best for some bit. These are stb_ds. */
  uint32_t *best; /* for each bit, a position in `lanes`, or NO_INDEX */
  cover_lane *lanes;
  uint32_t *lane_rows;
} cover_sum;

void cover_sum_start(cover_sum *sum, const cover_plan *cover, bool chooses);
void cover_sum_end(cover_sum *sum);

/* `rows` has those of one lane after another. */
void cover_sum_add(cover_sum *sum, const uint32_t *rows, size_t lanes);
uint64_t cover_sum_count(const cover_sum *sum, uint32_t bit);

/* Adds what some lanes' counts come to. */
void cover_sum_add_counts(cover_sum *sum, const uint64_t *counts);
uint64_t cover_sum_of_bin(const cover_sum *sum, const cover_point *bin);

/* Considers a lane for cover_sum_choose. */
void cover_sum_offer(cover_sum *sum, uint64_t index, const uint32_t *rows);

/* An stb_ds array of lanes that cover all that the offered ones do, and of which none can be
 * spared. It does not depend on the order of the offers. */
uint64_t *cover_sum_choose(const cover_sum *sum);

#endif
