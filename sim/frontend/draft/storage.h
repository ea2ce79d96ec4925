/* Says which states hold each named signal, for faults. Verilator's flattening makes a process that
 * assigns an output port assign the outer net instead, and those states count as the port's. */
#ifndef TARO_FRONTEND_DRAFT_STORAGE_H
#define TARO_FRONTEND_DRAFT_STORAGE_H

#include "sim/frontend/draft/lowering.h"

/* Sets `stored` in the result's signals. `copies` is an stb_ds array: for each state of the draft,
 * its index in the result plus one, or 0. */
void storage_find(lowering *l, const uint32_t *copies);

#endif
