/* Names the call to the host that bounds a run. */
#ifndef TARO_RUN_CALL_ADVICE_H
#define TARO_RUN_CALL_ADVICE_H

#include "sim/engine/lane_run.h"

/* For taro_summary.advice, once the summary has its times. The run has counted its records. NULL if
 * no call bounds it. */
const char *call_advice_give(arena *a, const lane_run *run, const taro_summary *summary);

/* Where a harness only makes a clock and a reset, notes the options that replace it. */
void call_advice_note_options(note_list *notes, const lane_run *run, const taro_summary *summary);

#endif
