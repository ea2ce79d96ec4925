/* Chooses a simulation's back ends, and opens them. */
#ifndef TARO_RUN_BACKENDS_H
#define TARO_RUN_BACKENDS_H

#include "sim/run/simulation.h"

backend_request backends_request(const taro_sim *sim, const target *t);

/* Opens sim->main, and fills the facts about it. If waves are wanted, a thread goes on opening
 * sim->traced, which takes longer, so that the main run need not wait for it. */
bool backends_open(taro_sim *sim, taro_error *error);
bool backends_await_traced(taro_sim *sim, taro_error *error);
void backends_close(taro_sim *sim);

#endif
