/* The cache remembers the room that many of a run's lanes have needed, so that the same run need
 * not outgrow the usual sizes again. No result depends on it. */
#ifndef TARO_RUN_ROOM_MEMORY_H
#define TARO_RUN_ROOM_MEMORY_H

#include "sim/run/simulation.h"

/* An stb_ds array, whose names lie in the arena. NULL if nothing is known. */
struct room *room_memory_recall(arena *a, const taro_sim *first, const taro_results *results);

/* It is no error if they cannot be written. */
void room_memory_keep(const taro_sim *first, const taro_results *results,
                      const struct room *wishes);

#endif
