/* If one instance of a net in an interface may float, Verilator resolves that net in all instances.
 * But it leaves out the drivers in modules that have no tristate logic, and those then race with
 * the resolution. */
#ifndef TARO_FRONTEND_PROCESS_RESOLUTION_H
#define TARO_FRONTEND_PROCESS_RESOLUTION_H

#include "sim/frontend/process/classify.h"

/* Where a net has such a driver, drops its resolution if that changes nothing, and else refuses. */
void resolution_drop_idle(lowering *l, ast **by_kind[PROCESS_KINDS]);

#endif
