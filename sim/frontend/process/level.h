/* Level-sensitive blocks: `always @(a or b)`, `always @*` and their kin. One is lowered as logic
 * where nothing could tell the difference, and otherwise as a process that waits for a change. */
#ifndef TARO_FRONTEND_PROCESS_LEVEL_H
#define TARO_FRONTEND_PROCESS_LEVEL_H

#include "sim/frontend/process/classify.h"

/* Whether it has no list, or one of nothing but levels. */
bool level_is_sensitive(const ast *process);

/* Moves out of PROCESS_LOGIC the blocks that depend on when, or how often, they run. Gives
 * FLAG_WAKES to the blocks that must not run at time zero unless something changes then. */
void classify_level_blocks(lowering *l, ast **by_kind[PROCESS_KINDS]);

/* Once the block has been executed as logic: whether running it again would change nothing. If it
 * would, as with `if (a) n = n + 1;`, the block gets FLAG_WAKES. */
bool level_is_idempotent(lowering *l, ast *process);

#endif
