/* Logic that picks one of many outcomes, with probabilities that are known at import. */
#ifndef TARO_SOLVE_DEVICE_ODDS_H
#define TARO_SOLVE_DEVICE_ODDS_H

#include "sim/solve/device/sketch.h"

/* The outcomes of a row are side by side, and their probabilities add up to 1. No row is empty. */
typedef struct {
  uint32_t row;
  double probability;
} odds;

/* Picks an outcome of the row that the lane has. Returns an address, and appends to the stb_ds
 * array `outcomes` the index of the outcome that each address stands for. */
node_id odds_pick(sketch *s, const odds *list, node_id row, uint32_t **outcomes);

#endif
