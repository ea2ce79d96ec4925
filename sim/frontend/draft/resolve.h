/* From the draft to the design's netlist. */
#ifndef TARO_FRONTEND_DRAFT_RESOLVE_H
#define TARO_FRONTEND_DRAFT_RESOLVE_H

#include "sim/frontend/draft/lowering.h"

/* Fills the variable's definition and cells from its drivers, unless that is done. */
void define_variable(lowering *l, variable *v);

/* The name of these bits of the variable, in the result's arena. */
const char *define_name(lowering *l, const variable *v, uint32_t lsb, uint32_t width);

/* A new real state of the draft, for these bits of the variable. Returns its index. */
uint32_t define_state(lowering *l, variable *v, uint32_t lsb, uint32_t width);

/* Splits the draft's procedural assignments among the real states. */
void define_statements(lowering *l, statement **list);

/* Fills lowering.result with all that the draft's outputs, effects, writes, statements and signals
 * need. */
void resolve_draft(lowering *l);

#endif
