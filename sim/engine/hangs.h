/* Lanes that do not end by themselves: whether they should have, and where their processes wait.
 *
 * The states that say where each process is are read from the back end only after a window in which
 * such a lane has ended, so the kernel does no work for this. */
#ifndef TARO_ENGINE_HANGS_H
#define TARO_ENGINE_HANGS_H

#include "sim/engine/lane_run.h"

/* Sets sim->hangs. The tests and the testbench must be bound. */
void hangs_bind(taro_sim *sim);
void hangs_end(taro_sim *sim);

/* The message of a lane that has ended with TARO_LIMIT by the batch's latest report, or NULL and an
 * error. It lives as long as the simulation. */
const char *hangs_describe(batch *b, uint32_t lane, bool is_idle, taro_error *error);

/* A copy that lives as long as the simulation. Not during a run. */
const char *hangs_keep_message(taro_sim *sim, const char *message);

#endif
