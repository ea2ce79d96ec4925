/* What a model must do for a lane beyond driving its inputs. harness/test.h is the other side. */
#ifndef TARO_VERILATOR_ORDERS_H
#define TARO_VERILATOR_ORDERS_H

#include "sim/base/arena.h"
#include "taro/sim.h"

/* Whether the simulation has first values, programs, faults or conditions. */
bool orders_needed(const taro_sim *sim);

/* Those of its first test, which must have run with this seed. */
const char *orders_for_lane(arena *a, const taro_sim *sim, uint64_t seed);

/* The variables that have stuck bits, each on a line and without its scope; or NULL. */
const char *orders_list_forced(arena *a, const taro_sim *sim);

#endif
