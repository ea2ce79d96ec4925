#include "tests/netlist/dice.h"

#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "sim/netlist/mix.h"
#include "sim/netlist/netlist.h"

seed_range dice_seeds(uint64_t usual_count) {
  const char *first = getenv("TARO_TEST_SEED");
  const char *count = getenv("TARO_TEST_COUNT");
  seed_range range = {first ? strtoull(first, NULL, 0) : 1,
                      count ? strtoull(count, NULL, 0) : usual_count};
  printf("TARO_TEST_SEED=%" PRIu64 " TARO_TEST_COUNT=%" PRIu64 "\n", range.first, range.count);
  return range;
}

uint32_t dice_word(dice *d) {
  return mix_draw(d->seed, 0, d->draws++);
}

uint32_t dice_below(dice *d, uint32_t bound) {
  return dice_word(d) % bound;
}

static void set_bits(uint32_t *limbs, uint32_t from, uint32_t to) {
  for (uint32_t bit = from; bit < to; bit++)
    limbs[bit / 32] |= 1U << bit % 32;
}

void dice_value(dice *d, uint32_t *limbs, uint32_t width) {
  static const uint32_t carrying[] = {0, 1, 0x7fffffff, 0x80000000, 0xfffffffe, 0xffffffff};
  uint32_t count = limb_count(width);
  uint32_t bit = dice_below(d, width);
  memset(limbs, 0, count * sizeof *limbs);
  switch (dice_below(d, 14)) {
  case 0:
    break;
  case 1:
    set_bits(limbs, 0, width);
    break;
  case 2:
    set_bits(limbs, width - 1, width);
    break;
  case 3:
    set_bits(limbs, bit, bit + 1);
    break;
  case 4:
    set_bits(limbs, 0, dice_one_in(d, 2) ? width - 1 : bit);
    break;
  case 5:
    set_bits(limbs, bit, width);
    break;
  case 6:
    limbs[0] = dice_below(d, 4);
    break;
  case 7:
    limbs[0] = dice_below(d, dice_one_in(d, 2) ? width + 2 : 320);
    break;
  case 8:
    for (uint32_t i = 0; i < count; i++)
      limbs[i] = dice_pick(d, carrying);
    break;
  case 9:
    for (uint32_t i = 0; i <= bit / 32; i++)
      limbs[i] = dice_word(d) >> (i == bit / 32 ? 31 - bit % 32 : 0);
    break;
  default:
    for (uint32_t i = 0; i < count; i++)
      limbs[i] = dice_word(d);
  }
  if (width % 32)
    limbs[count - 1] &= (1U << width % 32) - 1;
}
