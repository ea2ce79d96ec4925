/* The verifier: every rule that netlist.h states, so that later code need check none. */
#ifndef TARO_NETLIST_VERIFY_H
#define TARO_NETLIST_VERIFY_H

#include "sim/base/error.h"
#include "sim/netlist/netlist.h"

/* Whether it is within the limits on nodes and limbs. */
bool netlist_check_size(const netlist *n, taro_error *error);

/* The error names the first item that breaks a rule, such as "updates[3]: ...". */
bool netlist_verify(const netlist *n, taro_error *error);

#endif
