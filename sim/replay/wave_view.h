/* Keeps some signals of a replayed lane as they stand after each cycle, to draw them as text. */
#ifndef TARO_REPLAY_WAVE_VIEW_H
#define TARO_REPLAY_WAVE_VIEW_H

#include "sim/replay/waves.h"
#include "waves/chart.h"

typedef struct wave_view wave_view;

/* Of the last so many cycles up to `last`. `chosen` has a flag for each signal. Cycle 0 is
 * drawn as `first_number`. */
wave_view *wave_view_create(const netlist *n, const bool *chosen, uint32_t cycles, uint64_t last,
                            uint32_t first_number);
void wave_view_destroy(wave_view *view);

wave_watcher *wave_view_watcher(wave_view *view);
const char *wave_view_text(wave_view *view);

/* Adds a row for the signal, named by its path below the top module. */
void wave_view_add_row(chart *c, const netlist *n, const named_signal *signal);

#endif
