/* Says which states hold each named signal, for faults. Verilator's flattening makes a process that
 * assigns an output port assign the outer net instead, and those states count as the port's. */
#ifndef TARO_FRONTEND_DRAFT_STORAGE_H
#define TARO_FRONTEND_DRAFT_STORAGE_H

#include "sim/frontend/draft/lowering.h"

/* Gives the signal its range and dimensions. */
void storage_describe(lowering *l, const type *t, named_signal *s);

/* Sets `stored` in the result's signals, and lists its unshown registers. `copies` is an stb_ds
 * array: for each state of the draft, its index in the result plus one, or 0. */
void storage_find(lowering *l, const uint32_t *copies);

#endif
