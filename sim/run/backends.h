/* Chooses a simulation's back end, and opens it. */
#ifndef TARO_RUN_BACKENDS_H
#define TARO_RUN_BACKENDS_H

#include "sim/run/simulation.h"

backend_request backends_request(const taro_sim *sim);

/* Opens the compiled design's target, and fills the facts about it. */
bool backends_open(taro_sim *sim, taro_error *error);

#endif
