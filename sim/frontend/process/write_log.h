/* NBAs to a memory from a run-time loop, as in `for (i = 0; i < n; i++) m[i] <= 0;`. There may be
 * any number, so they are logged in a second memory. REGION_NBA releases them, and REGION_SETTLE
 * makes them one by one, before anything else acts. */
#ifndef TARO_FRONTEND_PROCESS_WRITE_LOG_H
#define TARO_FRONTEND_PROCESS_WRITE_LOG_H

#include "sim/frontend/execute/execution.h"

/* Gives the memory a write log if it has none, and then has the process lowered again. */
void write_log_require(lowering *l, variable *v);

/* Notes a write of the current thread. */
void write_log_add(lowering *l, const variable *v, memory_write write);

/* Lowers the replay of each log, once every process is lowered. */
void write_log_lower_all(lowering *l);

#endif
