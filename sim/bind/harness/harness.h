/* The passes for a design that a harness drives: see netlist/host/harness.h. */
#ifndef TARO_BIND_HARNESS_HARNESS_H
#define TARO_BIND_HARNESS_HARNESS_H

#include "sim/bind/passes.h"

/* The design's netlist, with the harness's state in the place of each input. NULL if the design is
 * malformed. */
netlist *harness_copy_netlist(const design *d, taro_error *error);

/* In place of the passes for inputs and clocks. */
bool harness_bind(binder *b, taro_error *error);

/* A $finish only tells the harness. */
void harness_bind_finishes(binder *b);

#endif
