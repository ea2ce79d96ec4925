#ifndef TARO_VERILATOR_WITNESS_COMPARISON_H
#define TARO_VERILATOR_WITNESS_COMPARISON_H

#include "taro/compare.h"

/* taro_compare, for a design with a harness. */
bool comparison_of_harness(const taro_design *opened, const taro_options *options,
                           const taro_compare_request *request, taro_comparison *out,
                           taro_error *error);

/* The samples are evenly spread, from the first lane to the last; a single one is the last. */
static inline uint64_t comparison_lane_index(const taro_comparison *c, uint64_t sample) {
  uint64_t last = c->lanes - 1, gaps = c->compared - 1;
  return gaps ? (uint64_t)((unsigned __int128)sample * last / gaps) : last;
}

#endif
