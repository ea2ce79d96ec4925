/* Proofs that a condition always holds: that a case is complete, or that a loop has ended. */
#ifndef TARO_FRONTEND_DRAFT_PROVE_H
#define TARO_FRONTEND_DRAFT_PROVE_H

#include "sim/frontend/draft/lowering.h"

/* True only if the one-bit node of the draft is 1 whatever its leaves are. It gives up, and
 * returns false, after a bounded effort. */
bool prove_always(lowering *l, node_id condition);

/* Whether the last proof ran out of effort. */
bool prove_gave_up(const lowering *l);

void prove_free(lowering *l);

#endif
