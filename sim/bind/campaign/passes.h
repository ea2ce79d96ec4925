/* The passes of bind.c for a binder with a variation, in the order in which they run. */
#ifndef TARO_BIND_CAMPAIGN_PASSES_H
#define TARO_BIND_CAMPAIGN_PASSES_H

#include "sim/bind/campaign/variation.h"
#include "sim/bind/passes.h"

/* In place of the plain copy. It has the parameter, the stuck bits, the mutants and the upsets. */
netlist *strikes_copy_netlist(binder *b);

bool monitors_bind(binder *b, taro_error *error);

/* 64 bits that stand for an stb_ds array of values. The chance that they hide a given difference is
 * about 2^-64 for most, and at worst 2^-31. With `may_fold` it is 2^-30 for many. */
node_id samples_add(netlist *n, const node_id *values, bool may_fold);

/* After the effects have their printers, and the resets their trackers. */
void variation_finish(binder *b);

/* Once all states are there. */
void monitors_fill_traces(binder *b);

/* For those: the state that counts the lane's cycles, which is made when it is first asked for. */
node_id variation_cycle(binder *b, netlist *n);

/* Has the state take the value as each cycle ends. */
void variation_add_tally(binder *b, netlist *n, node_id leaf, node_id value);

/* Adds a state that starts at zero, and is one of binding.incidental_states. */
node_id variation_add_incidental(binder *b, netlist *n, const char *name, uint32_t width);

#endif
