/* --init: the first values of what the design leaves uninitialised. */
#ifndef TARO_BIND_POWER_UP_H
#define TARO_BIND_POWER_UP_H

#include "sim/regress/results.h"

/* Makes those states loaded ones, unless they start at zero. */
void power_up_bind(taro_sim *sim);

/* Whether --init fills it. */
bool power_up_fills_state(const taro_sim *sim, uint32_t index);
bool power_up_fills_memory(const taro_sim *sim, uint32_t index);

/* Fills a new image, before set-up. */
void power_up_fill(const taro_sim *sim, uint64_t seed, image *im);

/* Notes whether seeds that differ only in those values have come out the same. */
void power_up_compare_seeds(taro_sim *sim, const taro_results *results);

#endif
