/* --init: the first values of what the design leaves uninitialised. */
#ifndef TARO_BIND_POWER_UP_H
#define TARO_BIND_POWER_UP_H

#include "sim/bind/bound.h"
#include "sim/interp/demand.h"

/* Whether --init fills it. */
bool power_up_fills_state(const bound_design *bound, uint32_t index);
bool power_up_fills_memory(const bound_design *bound, uint32_t index);

/* Fills a new image, before set-up. */
void power_up_fill(const bound_design *bound, uint64_t seed, image *im);

/* Only the states. `values` is for demand_reuse. */
void power_up_fill_states(const bound_design *bound, uint64_t seed, image *im, demand *values);

/* Under --init random: flags the states that depend on the seed, and returns a new image for
 * image_base.drawn. Otherwise it returns NULL. */
image *power_up_find_drawn(const bound_design *bound, bool *states);

#endif
