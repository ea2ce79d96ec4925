/* `<=` to a memory from a loop that goes round at run time. The writes are noted in a second
 * memory. REGION_NBA releases them, and REGION_SETTLE makes them one by one, before anything else
 * acts. */
#ifndef TARO_FRONTEND_PROCESS_JOURNAL_H
#define TARO_FRONTEND_PROCESS_JOURNAL_H

#include "sim/frontend/execute/execution.h"

/* Gives the memory a journal if it has none, and then has the process lowered again. */
void journal_require(lowering *l, variable *v);

/* Notes a write of the thread at hand. */
void journal_add(lowering *l, const variable *v, memory_write write);

/* Lowers the writes themselves, once every process is done. */
void journal_lower_all(lowering *l);

#endif
