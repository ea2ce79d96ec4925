/* Where a run's time went, and what to do where one thing took most of it. */
#ifndef TARO_RUN_ADVICE_H
#define TARO_RUN_ADVICE_H

#include "sim/engine/lane_run.h"

/* Sets the summary's `profile`, and its `advice` unless it has one. The summary has its times. */
void advice_give(arena *a, const lane_run *run, const kernel_tally *tally, taro_summary *summary);

#endif
