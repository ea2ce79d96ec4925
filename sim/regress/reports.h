/* The files that tell how a run came out. */
#ifndef TARO_REGRESS_REPORTS_H
#define TARO_REGRESS_REPORTS_H

#include "sim/regress/ledger.h"

/* Declares the reports and the timeline to the guard. */
void reports_declare(const regression *r);

/* Finds out before the run whether they can be made. */
bool reports_check_writable(const run_settings *s, taro_error *error);

/* results.json comes last, so that where it says that the run is complete, so are the others. */
bool reports_write(ledger *l, taro_error *error);

#endif
