/* Putting out a whole container: %p of any, and $writemem of an associative array. */
#ifndef TARO_FRONTEND_BUILTIN_CONTAINER_OUTPUT_H
#define TARO_FRONTEND_BUILTIN_CONTAINER_OUTPUT_H

#include "sim/frontend/builtin/builtin_loop.h"

/* The operand of a %p or a $writemem, whatever its type. NULL for any other node. */
ast *container_output_source(const ast *a);

/* Whether that operand is a container. */
bool container_is_output(lowering *l, const ast *a);

/* Whether the tree has such a node. The types of the keys and elements must then be known exactly,
 * and only Verilator's text dump has them. */
bool container_output_needs_types(const tree *t);

node_id loop_container_text(lowering *l, builtin_loop *op, ast *a);
node_id loop_write_keyed(lowering *l, builtin_loop *op, ast *s);

#endif
