/* Yosys's arithmetic cells. Each takes the width of the cell's output and returns its value, which
 * may be wider, or narrower if zeros belong above it. */
#ifndef TARO_FRONTEND_YOSYS_ARITHMETIC_H
#define TARO_FRONTEND_YOSYS_ARITHMETIC_H

#include "sim/frontend/yosys/circuit.h"

/* Whether every operand is signed. */
static inline bool cell_is_signed(const cell *x) {
  return cell_flag(x, "A_SIGNED") && (!cell_port(x, "B") || cell_flag(x, "B_SIGNED"));
}

node_id arithmetic_compare(circuit *c, const cell *x, uint32_t width);
node_id arithmetic_shift(circuit *c, const cell *x, uint32_t width);
node_id arithmetic_divide(circuit *c, const cell *x, uint32_t width);
node_id arithmetic_power(circuit *c, const cell *x, uint32_t width);
node_id arithmetic_carries(circuit *c, const cell *x, uint32_t width);
node_id arithmetic_alu(circuit *c, const cell *x, uint32_t width); /* also drives X and CO */
node_id arithmetic_macc(circuit *c, const cell *x, uint32_t width);
node_id arithmetic_macc_v2(circuit *c, const cell *x, uint32_t width);

#endif
