/* The files that tell how a run came out. */
#ifndef TARO_REGRESS_REPORTS_H
#define TARO_REGRESS_REPORTS_H

#include "sim/regress/ledger.h"

/* Declares the reports and the timeline to the simulation's guard. */
void reports_declare(taro_sim *sim);

/* Finds out before the run whether they can be made. */
bool reports_check_writable(const taro_sim *sim, taro_error *error);

/* results.json comes last, so that where it says that the run is complete, so are the others. */
bool reports_write(ledger *l, taro_error *error);

#endif
