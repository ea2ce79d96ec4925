/* What an attempt costs a tile of lanes, in operations on 32 bits. */
#ifndef TARO_SOLVE_DEVICE_COST_H
#define TARO_SOLVE_DEVICE_COST_H

#include "sim/solve/device/sketch.h"

/* For as many tries as it takes. Nodes below `first` count for nothing. It is INFINITY for an
 * attempt that does not suit, or that is so unlikely to succeed that the host had better be asked
 * at once. */
double cost_of_attempt(sketch *s, const attempt *a, node_id first);

#endif
