/* The order of a decision diagram's levels, on which its size depends. */
#ifndef TARO_SOLVE_BITS_LEVELS_H
#define TARO_SOLVE_BITS_LEVELS_H

#include "sim/solve/bits/circuit.h"

typedef enum {
  /* Variables that are added or compared take turns, from their top bits down. `a + b < c` then
   * grows only with the width. */
  LEVELS_INTERLEAVED,
  /* One variable after another, which suits many narrow ones, as in a sorted array. */
  LEVELS_CONSECUTIVE,
  LEVELS_STYLE_COUNT
} level_style;

typedef struct {
  node_id leaf; /* NO_NODE for a level that is no input's */
  uint32_t bit;
} level;

/* An stb_ds array of the inputs that the puzzle's rules and choices use. Unless `groups` is NULL,
 * it has a number for each leaf, and lower numbers come first. */
level *levels_arrange(const puzzle *z, const circuit *c, level_style style, const uint32_t *groups);

#endif
