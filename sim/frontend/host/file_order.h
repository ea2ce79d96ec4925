/* Set-up lists the file of a later $readmem ahead of time. In
 * `$writememh("m.hex", a); $readmemh("m.hex", b);` that list would hold what an earlier run left.
 * This finds the reads that must ask the host for that reason. */
#ifndef TARO_FRONTEND_HOST_FILE_ORDER_H
#define TARO_FRONTEND_HOST_FILE_ORDER_H

#include "sim/frontend/execute/execution.h"

void file_order_survey(lowering *l, const ast *a);

/* Once every process is surveyed: whether the lane may write the file of this $readmem. */
bool file_order_may_write(lowering *l, const ast *read);

#endif
