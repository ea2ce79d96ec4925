#include "sim/netlist/operators.h"

const op_info op_table[OP_COUNT] = {
#define X(id, name, arity, shape, commutes) {name, arity, SHAPE_##shape, commutes},
    NETLIST_OPERATORS(X)
#undef X
};
