/* The fast path of procedures, for loops that fill, copy or sum a memory.
 *
 * An assignment, a write or a jump whose few nodes all fit machine words is turned, when it is
 * first met, into a short list of instructions. Any other statement is left to procedure.c, and so
 * is one that meets anything unusual before it has changed something. */
#ifndef TARO_INTERP_QUICK_H
#define TARO_INTERP_QUICK_H

#include "sim/interp/procedure.h"

/* For one list of statements. A zeroed one is ready. */
typedef struct {
  arena arena;
  struct quick_statement **statements; /* NULL for one that has not been met */
  const bool *left_out;                /* a flag for each; may be NULL */
} quick_code;

/* Goes on while the next statement is a quick one, from `first` to before `end`. `guard` may be
 * NULL. */
void quick_run(quick_code *code, procedure *p, uint32_t first, uint32_t end,
               const procedure_guard *guard);

#endif
