#include "sim/regress/report/cover_sum.h"

#include <string.h>

static size_t place_of_count(const cover_plan *cover, size_t index) {
  return (size_t)cover->rows * COVER_PLANES + 2 * index;
}

void cover_sum_start(cover_sum *sum, const cover_plan *cover, bool chooses) {
  *sum = (cover_sum){.plan = cover};
  for (size_t i = 0; i < place_of_count(cover, arrlenu(cover->count_bits)); i++)
    arrput(sum->planes, 0);
  for (size_t i = 0; chooses && i < (size_t)cover->rows * 32; i++)
    arrput(sum->best, NO_INDEX);
}

void cover_sum_end(cover_sum *sum) {
  arrfree(sum->planes);
  arrfree(sum->best);
  arrfree(sum->lanes);
  arrfree(sum->lane_rows);
}

/* So many lanes are first added up without a branch, in that many planes. */
enum { LOW_PLANES = 5, GROUP_LANES = (1 << LOW_PLANES) - 1 };

static void add_group(uint32_t *planes, const uint32_t *words, size_t stride, size_t lanes) {
  uint32_t low[LOW_PLANES] = {0};
  for (size_t lane = 0; lane < lanes; lane++) {
    uint32_t carry = words[lane * stride];
#pragma GCC unroll 5
    for (int i = 0; i < LOW_PLANES; i++) {
      low[i] ^= carry;
      carry &= ~low[i];
    }
  }
  for (int i = 0; i < LOW_PLANES; i++)
    for (uint32_t carry = low[i], *plane = planes + i; carry; plane++) {
      *plane ^= carry;
      carry &= ~*plane;
    }
}

void cover_sum_add(cover_sum *sum, const uint32_t *rows, size_t lanes) {
  size_t stride = sum->plan->rows;
  for (size_t lane = 0; lane < lanes; lane++)
    for (size_t row = 0; row < sum->plan->counters; row++) {
      uint32_t *plane = sum->planes + row * COVER_PLANES;
      plane[1] += __builtin_add_overflow(plane[0], rows[lane * stride + row], plane);
    }
  for (size_t lane = 0; lane < lanes; lane += GROUP_LANES)
    for (size_t row = sum->plan->counters; row < stride; row++)
      add_group(sum->planes + row * COVER_PLANES, rows + lane * stride + row, stride,
                lanes - lane < GROUP_LANES ? lanes - lane : GROUP_LANES);
}

uint64_t cover_sum_count(const cover_sum *sum, uint32_t bit) {
  if (bit == NO_INDEX)
    return 0;
  const uint32_t *planes = sum->planes + (size_t)(bit / 32) * COVER_PLANES;
  if (cover_counts(sum->plan, bit))
    return (uint64_t)planes[1] << 32 | planes[0];
  uint64_t count = 0;
  for (int i = 0; i < COVER_PLANES; i++)
    count |= (uint64_t)(planes[i] >> bit % 32 & 1) << i;
  return count;
}

static uint64_t sum_of_count(const cover_sum *sum, size_t index) {
  uint64_t total;
  memcpy(&total, sum->planes + place_of_count(sum->plan, index), sizeof total);
  return total;
}

void cover_sum_add_counts(cover_sum *sum, const uint64_t *counts) {
  for (size_t i = 0; i < arrlenu(sum->plan->count_bits); i++) {
    uint64_t total = sum_of_count(sum, i) + counts[i];
    memcpy(sum->planes + place_of_count(sum->plan, i), &total, sizeof total);
  }
}

uint64_t cover_sum_of_bin(const cover_sum *sum, const cover_point *bin) {
  return sum_of_count(sum, (size_t)sum->plan->first_counts[bin->memory] + bin->address);
}

static uint32_t bits_of(const cover_sum *sum, const uint32_t *rows, uint32_t row) {
  return row < sum->plan->counters ? rows[row] != 0 : rows[row];
}

static bool beats(cover_lane a, cover_lane b) {
  return a.score != b.score ? a.score > b.score : a.index < b.index;
}

/* How many bits the rows have, other than those `without`, which may be NULL. */
static uint64_t score_of(const cover_sum *sum, const uint32_t *rows, const uint32_t *without) {
  uint64_t score = 0;
  for (uint32_t row = 0; row < sum->plan->rows; row++)
    score += (uint64_t)__builtin_popcount(bits_of(sum, rows, row) & ~(without ? without[row] : 0));
  return score;
}

void cover_sum_offer(cover_sum *sum, uint64_t index, const uint32_t *rows) {
  cover_lane lane = {index, score_of(sum, rows, NULL)};
  bool kept = false;
  for (uint32_t row = 0; row < sum->plan->rows; row++)
    for (uint32_t bits = bits_of(sum, rows, row); bits; bits &= bits - 1) {
      uint32_t *best = &sum->best[32 * row + (uint32_t)__builtin_ctz(bits)];
      if (*best != NO_INDEX && !beats(lane, sum->lanes[*best]))
        continue;
      *best = array_count(sum->lanes);
      kept = true;
    }
  if (!kept)
    return;
  arrput(sum->lanes, lane);
  memcpy(arraddnptr(sum->lane_rows, sum->plan->rows), rows, sum->plan->rows * sizeof *rows);
}

static const uint32_t *rows_at(const cover_sum *sum, uint32_t position) {
  return sum->lane_rows + (size_t)position * sum->plan->rows;
}

static void add_bits(const cover_sum *sum, uint32_t position, uint32_t *covered) {
  for (uint32_t row = 0; row < sum->plan->rows; row++)
    covered[row] |= bits_of(sum, rows_at(sum, position), row);
}

/* Takes the lane that adds the most, again and again. */
static uint32_t *choose_greedily(const cover_sum *sum, arena *a) {
  bool *is_best = arena_new(a, bool, array_count(sum->lanes));
  uint32_t *covered = arena_new(a, uint32_t, sum->plan->rows);
  uint32_t *chosen = NULL;
  array_each (best, sum->best)
    if (*best != NO_INDEX)
      is_best[*best] = true;
  for (;;) {
    cover_lane leader = {0};
    uint32_t position = NO_INDEX;
    for (uint32_t i = 0; i < array_count(sum->lanes); i++) {
      cover_lane lane = {sum->lanes[i].index,
                         is_best[i] ? score_of(sum, rows_at(sum, i), covered) : 0};
      is_best[i] = lane.score > 0;
      if (is_best[i] && beats(lane, leader)) {
        leader = lane;
        position = i;
      }
    }
    if (position == NO_INDEX)
      return chosen;
    arrput(chosen, position);
    add_bits(sum, position, covered);
  }
}

uint64_t *cover_sum_choose(const cover_sum *sum) {
  arena scratch = {0};
  uint32_t *chosen = choose_greedily(sum, &scratch);
  uint32_t *others = arena_new(&scratch, uint32_t, sum->plan->rows);
  uint64_t *indexes = NULL;
  array_each (candidate, chosen) {
    memset(others, 0, sum->plan->rows * sizeof *others);
    array_each (other, chosen)
      if (other != candidate && *other != NO_INDEX)
        add_bits(sum, *other, others);
    if (score_of(sum, rows_at(sum, *candidate), others))
      arrput(indexes, sum->lanes[*candidate].index);
    else
      *candidate = NO_INDEX;
  }
  arrfree(chosen);
  arena_free(&scratch);
  return indexes;
}
