/* Finds the inputs that a harness can change without anything that it could see changing too. */
#ifndef TARO_BIND_HARNESS_QUIET_H
#define TARO_BIND_HARNESS_QUIET_H

#include "sim/netlist/netlist.h"

typedef struct {
  const netlist *netlist;
  const effect *eval; /* whose argument the harness sees */
  node_id time;       /* the design's $time; NO_NODE if it has none */
  uint32_t low_input; /* that is 0 after the change, or NO_INDEX */
} quiet_question;

/* A flag for each input, and then one for the time. Those with a flag may all change at once. */
bool *quiet_find(arena *a, quiet_question question);

#endif
