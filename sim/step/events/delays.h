/* What a glide knows of the ticks at which delays end. */
#ifndef TARO_STEP_EVENTS_DELAYS_H
#define TARO_STEP_EVENTS_DELAYS_H

#include "sim/step/events/path.h"

/* An stb_ds array. */
delay_end *delays_find(const netlist *design);

/* Lanes leave the path if a delay ends by that tick. Only values that are new are tested, so the
 * tick must be the same throughout a glide. */
void delays_bar(path *p, node_id tick);

/* The ticks from now to the first end of a delay that every lane is sure to have, as after an edge
 * of flops with `<= #1`. 0 if there is none. */
uint64_t delays_find_certain(path *p);

/* As delays_bar, but a delay that may end so many ticks from now must only not end sooner. */
void delays_bar_others(path *p, uint64_t ticks, node_id tick);

/* Gives each `tick == $time` of the design a value that uses what delays_bar has made sure of. */
void delays_fold(path *p);

#endif
