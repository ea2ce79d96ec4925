/* Seeded randomness for property tests. */
#ifndef TARO_TESTS_NETLIST_DICE_H
#define TARO_TESTS_NETLIST_DICE_H

#include <stdbool.h>
#include <stdint.h>

typedef struct {
  uint64_t seed, draws;
} dice;

/* A test tries `count` seeds from `first`. TARO_TEST_SEED and TARO_TEST_COUNT set them. */
typedef struct {
  uint64_t first, count;
} seed_range;

/* Prints the range too. */
seed_range dice_seeds(uint64_t usual_count);

uint32_t dice_word(dice *d);
uint32_t dice_below(dice *d, uint32_t bound);

static inline uint32_t dice_between(dice *d, uint32_t least, uint32_t most) {
  return least + dice_below(d, most - least + 1);
}

static inline bool dice_one_in(dice *d, uint32_t odds) {
  return dice_below(d, odds) == 0;
}

#define dice_pick(d, array) ((array)[dice_below(d, sizeof(array) / sizeof *(array))])

/* A value that is often a corner: zero, all ones, the most negative, one bit, a run of ones, a
 * small number, or limbs that carry. */
void dice_value(dice *d, uint32_t *limbs, uint32_t width);

#endif
