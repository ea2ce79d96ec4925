/* Processes: what sort each is, and the order in which they are lowered. */
#ifndef TARO_FRONTEND_PROCESS_PROCESS_H
#define TARO_FRONTEND_PROCESS_PROCESS_H

#include "sim/frontend/execute/execution.h"

/* `processes` is an stb_ds array of the blocks of every scope. */
void process_lower_all(lowering *l, ast **processes);

/* Turns what the current execution has done into drivers, writes and effects, which act when
 * `trigger` is 1. */
void process_commit(lowering *l, node_id trigger);

/* Starts a region: its first process sees no other's blocking assignments. */
void process_forget_earlier(lowering *l);

#endif
