/* Constraints as code that tests a solution, so that Verilator checks ours:
 *
 *     if (a) b dist {1 := 2, 5};    if (a) void'(taro$holds((b) inside {1, 5}, "tb.sv:7"));
 *
 * Left out are `soft` and `unique`, and whatever calls the user's functions, which may draw. */
#ifndef TARO_VERILATOR_RULES_CHECKS_H
#define TARO_VERILATOR_RULES_CHECKS_H

#include "sim/frontend/rewrite/constraints.h"

/* Statements, for the block of a class's constraint at `open`. */
const char *checks_of_block(rewriter *r, token_id open);

/* An expression, which therefore leaves out `foreach` too. `object` is the text before the call. */
const char *checks_of_call(rewriter *r, const random_call *call, const char *object);

#endif
