/* Decides what drives each input, and what a cycle is. */
#ifndef TARO_BIND_DRIVES_H
#define TARO_BIND_DRIVES_H

#include "sim/bind/input_uses.h"
#include "sim/run/simulation.h"

/* A binding as it is being made. */
typedef struct {
  taro_sim *sim;
  drive *drives;
  waveform *clocks;
  const input_use *uses;
  bool *recorded_clocks; /* a flag for each input */
} binder;

/* Fills sim->main.binding, but for `trace` and `same_memories`. */
bool drives_bind(taro_sim *sim, taro_error *error);

/* Whether the options that name inputs fit the netlist. They need not settle its clock. */
bool drives_check(const netlist *n, const taro_options *options, taro_error *error);

/* The VALUE of --set. */
bool drives_parse_set(arena *a, const char *text, const input_port *input, drive *d,
                      taro_error *error);

/* The steps that clocks.c adds: the clocks that the options name, and then the others. */
bool clocks_bind_given(binder *b, taro_error *error);
bool clocks_bind_found(binder *b, taro_error *error);

#endif
