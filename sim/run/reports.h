/* The files that tell how a run came out. */
#ifndef TARO_RUN_REPORTS_H
#define TARO_RUN_REPORTS_H

#include "sim/run/ledger.h"

/* Finds out before the run whether each can be written. */
bool reports_check(const taro_sim *sim, taro_error *error);

/* results.json comes last, so that where it says that the run is complete, so are the others. */
bool reports_write(ledger *l, taro_error *error);

#endif
