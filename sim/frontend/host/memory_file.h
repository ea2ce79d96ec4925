/* $readmem and $writemem. */
#ifndef TARO_FRONTEND_HOST_MEMORY_FILE_H
#define TARO_FRONTEND_HOST_MEMORY_FILE_H

#include "sim/frontend/execute/execution.h"

/* The memory that a statement of set-up can fill directly, or NO_INDEX. */
uint32_t memory_file_target(lowering *l, const ast *s);

/* The $readmem as such a statement, with its operands evaluated. */
statement memory_file_statement(lowering *l, ast *s, uint32_t target);

#endif
