/* What lies behind the public handles, for code that models the same run elsewhere. */
#ifndef TARO_RUN_RESOLVED_H
#define TARO_RUN_RESOLVED_H

#include "sim/netlist/binding.h"
#include "sim/netlist/file/design.h"
#include "taro/sim.h"

const design *resolved_design(const taro_sim *sim);

/* Its drives, clocks and cycle are final once the simulation is created. */
const binding *resolved_binding(const taro_sim *sim);

/* The name of the main clock as the user would give it; NULL if no signal is. */
const char *resolved_clock_name(const taro_sim *sim);

/* The data files that set-up has read so far, as an stb_ds array: each name as the design gave it,
 * with the text that the run used for it. */
const design_file *resolved_files(const taro_sim *sim);

/* An stb_ds array, without the '+'. Pass each through template_fill, for the lane's seed. */
const char *const *resolved_plusargs(const taro_sim *sim);

/* The plusargs and files above are those of the first. */
size_t resolved_test_count(const taro_sim *sim);

#endif
