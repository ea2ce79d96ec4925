/* What kind of process each is. The rules are Verilator's, so that races fall the same way. */
#ifndef TARO_FRONTEND_PROCESS_CLASSIFY_H
#define TARO_FRONTEND_PROCESS_CLASSIFY_H

#include "sim/frontend/execute/execution.h"

typedef enum {
  PROCESS_CONSTANT, /* an `assign` of a constant, which Verilator has made an initial block */
  PROCESS_STATIC,
  PROCESS_INITIAL,
  PROCESS_LOGIC,
  PROCESS_DELAYED_WIRE,
  PROCESS_TRIGGERED,
  PROCESS_THREAD,
  PROCESS_OBSERVED, /* these three follow the non-blocking updates, in this order */
  PROCESS_REACTIVE,
  PROCESS_POSTPONED,
  PROCESS_FINAL,
  PROCESS_KINDS,
} process_kind;

/* Appends each process to the stb_ds array of its kind. */
void classify_processes(lowering *l, ast **processes, ast **by_kind[PROCESS_KINDS]);

/* The DELAY of the net that a continuous assignment drives, or NULL. */
ast *net_delay(lowering *l, const ast *s);

/* Whether the statement is a continuous assignment with a delay, its own or its net's. */
bool wire_is_delayed(lowering *l, const ast *s);

/* level.c. Whether its sensitivity list, if it has one, has no edges. */
bool level_is_sensitive(const ast *process);

/* Moves out of PROCESS_LOGIC the blocks that depend on when, or how often, they run. Gives
 * FLAG_WAKES to the blocks that must not run at time zero unless something changes then. */
void classify_level_blocks(lowering *l, ast **by_kind[PROCESS_KINDS]);

/* Once the block has been executed as logic: whether running it again would change nothing. If it
 * would, as with `if (a) n = n + 1;`, the block gets FLAG_WAKES. */
bool level_is_idempotent(lowering *l, ast *process);

/* zero_delay.c. Moves the blocks that could observe a #0 from PROCESS_TRIGGERED to PROCESS_THREAD.
 */
void classify_zero_delays(lowering *l, ast **by_kind[PROCESS_KINDS]);

#endif
