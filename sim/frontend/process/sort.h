/* What sort of process each is. The rules are Verilator's, so that races fall the same way. */
#ifndef TARO_FRONTEND_PROCESS_SORT_H
#define TARO_FRONTEND_PROCESS_SORT_H

#include "sim/frontend/draft/lowering.h"

typedef enum {
  SORT_CONSTANT, /* an `assign` of a constant, which Verilator has made an initial block */
  SORT_STATIC,
  SORT_INITIAL,
  SORT_LOGIC,
  SORT_DELAYED_WIRE,
  SORT_TRIGGERED,
  SORT_THREAD,
  SORT_OBSERVED, /* these three follow the non-blocking updates, in this order */
  SORT_REACTIVE,
  SORT_POSTPONED,
  SORT_FINAL,
  SORT_COUNT,
} process_sort;

/* Appends each process to the stb_ds array of its sort. */
void sort_processes(lowering *l, ast **processes, ast **sorted[SORT_COUNT]);

/* The DELAY of the net that a continuous assignment drives, or NULL. */
ast *net_delay(lowering *l, const ast *s);

/* Whether the statement is a continuous assignment with a delay, its own or its net's. */
bool wire_is_delayed(lowering *l, const ast *s);

#endif
