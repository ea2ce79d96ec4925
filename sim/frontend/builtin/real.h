/* Reals: IEEE 754 doubles, as integer logic. */
#ifndef TARO_FRONTEND_BUILTIN_REAL_H
#define TARO_FRONTEND_BUILTIN_REAL_H

#include "sim/frontend/execute/execution.h"
#include "sim/netlist/real_math.h"

node_id evaluate_real(lowering *l, ast *a);

node_id real_constant(lowering *l, double value);
node_id real_from_integer(lowering *l, node_id value, bool is_signed);

/* To the nearest, with halves away from zero, or else towards zero. */
node_id real_to_integer(lowering *l, node_id a, uint32_t width, bool nearest);

node_id real_add(lowering *l, node_id a, node_id b);
node_id real_subtract(lowering *l, node_id a, node_id b);
node_id real_multiply(lowering *l, node_id a, node_id b);
node_id real_divide(lowering *l, node_id a, node_id b);
node_id real_less(lowering *l, node_id a, node_id b);

/* The magnitude times 10^digits, rounded as printf does, in 64 bits. `digits` is at most 18. */
node_id real_to_decimal(lowering *l, node_id a, uint32_t digits, node_id *fits);

/* The C library function that the node calls, or MATH_COUNT. */
math_function real_library_function(const ast *a);

#endif
