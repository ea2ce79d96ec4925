/* `<=` to a memory from a loop that goes round at run time. The writes are noted in a second
 * memory. REGION_NBA releases them, and REGION_SETTLE makes them one by one, before anything else
 * acts. */
#ifndef TARO_FRONTEND_PROCESS_WRITE_LOG_H
#define TARO_FRONTEND_PROCESS_WRITE_LOG_H

#include "sim/frontend/execute/execution.h"

/* Gives the memory a write log if it has none, and then has the process lowered again. */
void write_log_require(lowering *l, variable *v);

/* Notes a write of the thread at hand. */
void write_log_add(lowering *l, const variable *v, memory_write write);

/* Lowers the writes themselves, once every process is done. */
void write_log_lower_all(lowering *l);

#endif
