/* Chooses the signals that waves show, and gives each a place among a replay's probes. */
#ifndef TARO_REPLAY_WAVE_PLAN_H
#define TARO_REPLAY_WAVE_PLAN_H

#include "sim/options/options.h"
#include "waves/layout.h"

/* A zeroed one has no probes. */
typedef struct {
  node_id *nodes; /* an stb_ds array */
  uint32_t rows;
  struct {
    node_id key;
    uint32_t value;
  } * first_rows;
} wave_probes;

/* The node's first row in a sample. It is added, if it is new. */
uint32_t probes_add(wave_probes *probes, const netlist *n, node_id id);
void probes_free(wave_probes *probes);

/* Sets the flag in `chosen` of each signal whose path matches, or that of a scope above it. The top
 * module's name may be left out. Returns whether there is any. */
bool wave_plan_match(const netlist *n, const char *glob, bool *chosen);

/* A flag for each signal: those that an stb_ds array of globs match, or all if it is NULL. */
bool *wave_plan_choose(arena *a, const netlist *n, const setting *globs, taro_error *error);

/* Of the chosen signals, each with its row: `rows` has one for each signal. */
wave_layout wave_plan_lay_out(const netlist *n, const bool *chosen, const uint32_t *rows);

wave_type wave_plan_type(const named_signal *signal);

#endif
