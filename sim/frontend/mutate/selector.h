/* Lowers the marks of mutate.h. The mark of mutant k is `selector == k`, for the design's one state
 * of ORIGIN_MUTANT. Each statement with a mark hits the cover point of that mutant. */
#ifndef TARO_FRONTEND_MUTATE_SELECTOR_H
#define TARO_FRONTEND_MUTATE_SELECTOR_H

#include "sim/frontend/execute/execution.h"

/* Gives the design the mutants of the tree. If they are marked, it adds their cover points. */
void selector_declare(lowering *l);

/* The value of a MUTANT node. */
node_id selector_evaluate(lowering *l, const ast *a);

/* A node of the draft as it would be without marks. Variables that it reads keep theirs. */
node_id selector_unmarked(lowering *l, node_id id);

/* For the resolved netlist: makes sure of the state, and of hits wherever a mutant could act. */
void selector_complete(lowering *l);

#endif
