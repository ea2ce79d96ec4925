/* Gives Verilator's model the trails of our lanes: see sim/netlist/variation/trail.h. The kernel
 * under test leaves none, so the lanes run again in an import that does. */
#ifndef TARO_VERILATOR_TRAILS_H
#define TARO_VERILATOR_TRAILS_H

#include "sim/verilator/runner.h"

/* The design with a trail, as text for a saved model to carry. NULL after an error. */
const char *trails_pack(arena *a, const design *plain, taro_error *error);

/* Writes a file for each lane into a new scratch folder, which becomes source->trails. `plain` is
 * the design in which they have run. */
bool trails_write(arena *a, runner_source *source, const design *plain, const taro_options *options,
                  const taro_lane *lanes, uint64_t count, taro_error *error);

#endif
