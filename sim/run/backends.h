/* Chooses a simulation's back ends, and opens them. */
#ifndef TARO_RUN_BACKENDS_H
#define TARO_RUN_BACKENDS_H

#include "sim/run/simulation.h"

backend_request backends_request(const taro_sim *sim, const target *t);

/* Whether the options leave the kernel's form and tiles open. */
bool backends_choose_form(const taro_options *options);

/* Opens sim->main, and fills the facts about it. */
bool backends_open(taro_sim *sim, taro_error *error);

/* Whether a kernel with probes would take more than a few seconds to compile. */
bool backends_compile_slowly(const taro_sim *sim);

/* Opens a back end on the CPU for a binding with probes, to run about so many lane-cycles. It
 * changes nothing in the simulation, so another thread may call it. */
bool backends_open_traced(const taro_sim *sim, target *traced, double cycles, taro_error *error);

void backends_close(taro_sim *sim);

#endif
