/* Stops a harness that spins, in a library. A thread watches the copies. If one turn has had too
 * much CPU time, it makes that copy's code unexecutable. So the harness faults in its own code, and
 * never while the C library or the host holds a lock for it. */
#ifndef TARO_HOST_CODE_WATCHDOG_H
#define TARO_HOST_CODE_WATCHDOG_H

#include "sim/host/code/copies.h"

typedef struct watchdog watchdog;

watchdog *watchdog_start(code_copies *copies, double seconds, taro_error *error);
void watchdog_stop(watchdog *dog); /* takes NULL too */

/* For a signal handler, on the thread of a tenant that has entered. Gives SIGXCPU if its turn has
 * run out, 0 if it may go on, and SIGSEGV if the fault is not the watchdog's doing. */
int watchdog_take_fault(code_copy *copy, const void *address);

#endif
