/* Verilator gives each call of a task, and each `repeat`, variables of its own. In a test of 3,000
 * calls only a few are in use at a time, so they can share their states. */
#ifndef TARO_FRONTEND_PROCESS_TEMPORARIES_H
#define TARO_FRONTEND_PROCESS_TEMPORARIES_H

#include "sim/frontend/draft/variable.h"

/* Redirects references in the statements from `first` on, and in those inside them. */
void temporaries_share(lowering *l, const ast *first);

#endif
