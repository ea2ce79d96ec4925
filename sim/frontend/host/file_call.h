/* The system functions for files that need a reply from the host. */
#ifndef TARO_FRONTEND_HOST_FILE_CALL_H
#define TARO_FRONTEND_HOST_FILE_CALL_H

#include "sim/frontend/builtin/builtin_loop.h"

/* A $fopen that is known only to write needs none. */
bool file_call_needs_host(lowering *l, const ast *a);

/* Whether it is a $fread of an array, which must then be a memory. */
bool file_call_fills_array(lowering *l, const ast *a);

/* The characters of a literal, valid for this process. NULL for any other node. */
const char *file_call_constant(lowering *l, const ast *a);

node_id loop_file_call(lowering *l, builtin_loop *op, ast *a);

#endif
