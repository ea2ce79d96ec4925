/* Declares the files that a command reads to its guard. */
#ifndef TARO_RUN_INPUTS_H
#define TARO_RUN_INPUTS_H

#include "sim/run/simulation.h"

/* The design's own file, its sources and lists, and the data files that it has copies of. */
void inputs_declare_design(guard *g, const design *d);

/* Those, and all that the options and the tests name. Other data files are declared as set-up or a
 * final block reads them. */
void inputs_declare(taro_sim *sim);

/* With `$readmemh($sformatf("p%0d.hex", $urandom), m)`, a late lane may read a file that a log or
 * waves have replaced by then. So if a declared output holds what could be data, this runs each
 * lane's set-up beforehand, to learn what it reads. The simulation must be prepared. */
bool inputs_scout_lanes(taro_sim *sim, const taro_results *results, taro_error *error);

#endif
