/* `<= #2` from many statements of many threads, as a bus driver has. All that they assign in one
 * time step waits together, so the cost grows with the variables and not with the statements. */
#ifndef TARO_FRONTEND_PROCESS_SHARED_DELAY_H
#define TARO_FRONTEND_PROCESS_SHARED_DELAY_H

#include "sim/frontend/execute/place.h"

/* Finds the variables that only threads assign with a delay, and always with the same literal. Call
 * it before the threads are lowered. */
void shared_delays_find(lowering *l);

/* False if the place's variable is not one of those. */
bool shared_delay_write(lowering *l, const place *p, node_id value);

void shared_delays_lower_all(lowering *l);

#endif
