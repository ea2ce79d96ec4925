/* Takes a problem apart, tries the ways of ways.h on the parts, and keeps the cheapest. */
#ifndef TARO_SOLVE_DEVICE_COMPOSE_H
#define TARO_SOLVE_DEVICE_COMPOSE_H

#include "sim/solve/device/sketch.h"

/* `variables` is an stb_ds array with all those of the rules. The attempt always has values, even
 * if it never succeeds. */
attempt compose_draw(sketch *s, const rule *rules, const node_id *variables);

#endif
