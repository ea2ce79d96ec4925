/* Binds a simulation's settings and tests to a design, by passes over a copy of its netlist. */
#ifndef TARO_BIND_BIND_H
#define TARO_BIND_BIND_H

#include "sim/bind/passes.h"

/* Call bind_free even if this fails. It leaves the tests to their owner. */
bool bind_design(binder *b, taro_error *error);
void bind_free(bound_design *bound);

/* Once nothing more will be exposed: finds how each memory is used, and refuses a program that
 * nothing would read. */
bool bind_memories(bound_design *bound, taro_error *error);

/* The last pass, for a design whose set-up may end a lane: see halt_state. */
void bind_halt(bound_design *bound);

/* Whether the options that name inputs fit the design. They need not settle its clock. */
bool bind_check_inputs(const design *d, const run_settings *settings, taro_error *error);

#endif
