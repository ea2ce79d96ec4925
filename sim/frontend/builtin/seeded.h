/* `$urandom(seed)`. A process that makes that call anywhere has a generator of its own, and so has
 * each branch of its forks. Until the call, its draws follow the lane's seed like any others. */
#ifndef TARO_FRONTEND_BUILTIN_SEEDED_H
#define TARO_FRONTEND_BUILTIN_SEEDED_H

#include "sim/frontend/process/machine.h"

/* Restarts the generator of the thread at hand from 32 bits, and returns its first draw. */
node_id seeded_restart(lowering *l, node_id seed);

/* The next 32 bits of that generator, or `unseeded` if it has had no seed. */
node_id seeded_draw(lowering *l, node_id unseeded);

/* As a branch starts: seeds it with its parent's next draw (IEEE 1800, 18.14.2). */
void seeded_inherit(lowering *l, const thread *child);

#endif
