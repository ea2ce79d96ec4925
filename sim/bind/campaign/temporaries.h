/* A **temporary** is a variable that is assigned with `=` before anything reads it, such as a
 * loop's counter. Its state only serves the waves, and no hardware has it. */
#ifndef TARO_BIND_CAMPAIGN_TEMPORARIES_H
#define TARO_BIND_CAMPAIGN_TEMPORARIES_H

#include "sim/netlist/netlist.h"

/* A flag for each state. */
const bool *temporaries_find(arena *a, const netlist *n);

#endif
