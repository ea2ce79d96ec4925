/* Files are read before time zero, and written later by the host. So in
 * `$writememh("m.hex", a); $readmemh("m.hex", b);` b would get what an earlier run left in the
 * file. Such a design is refused where the source shows it, and otherwise fails the lane at the
 * read. */
#ifndef TARO_FRONTEND_BUILTIN_FILE_ORDER_H
#define TARO_FRONTEND_BUILTIN_FILE_ORDER_H

#include "sim/frontend/execute/execution.h"

void file_order_survey(lowering *l, const ast *a);

/* `at` is the $fopen or $writemem, and `name` the value of its file's name. */
void file_order_note_write(lowering *l, const ast *at, node_id name);

/* Fails the lane if it has opened the file of this $readmem for writing. */
void file_order_check_read(lowering *l, const ast *at, node_id name);

#endif
