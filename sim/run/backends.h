/* Chooses a simulation's back ends, and opens them. */
#ifndef TARO_RUN_BACKENDS_H
#define TARO_RUN_BACKENDS_H

#include "sim/run/simulation.h"

backend_request backends_request(const taro_sim *sim, const target *t);

/* Opens sim->main, and beside it sim->traced if waves are wanted. Fills the facts about them. */
bool backends_open(taro_sim *sim, taro_error *error);
void backends_close(taro_sim *sim);

#endif
