/* Chooses the length of a batch's next window from what the earlier ones took. */
#ifndef TARO_ENGINE_PACE_H
#define TARO_ENGINE_PACE_H

#include "sim/engine/batch.h"

/* What a window took, over all its launches. */
typedef struct {
  double seconds;
  uint64_t record_rows; /* of the busiest lanes */
} window_cost;

uint32_t pace_next_window(const batch *b);
void pace_learn(const frame *f, const window_cost *cost);

/* These read the frame's own report. */
uint32_t pace_most_in_row(const frame *f, uint32_t row);
uint32_t pace_count_paused(const frame *f);
bool pace_all_ended(const frame *f);

#endif
