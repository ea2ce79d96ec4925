/* Takes variables out of a problem. Given `size == len + 1`, it puts `len + 1` in the place of
 * `size` everywhere. Given `addr[1:0] == 0`, it puts `{rest, 2'b0}` in the place of `addr`. Each
 * solution of what is left stands for exactly one of the problem, and is as likely. */
#ifndef TARO_SOLVE_REDUCE_H
#define TARO_SOLVE_REDUCE_H

#include "sim/solve/rules.h"

/* Returns split rules. Changes the terms in the stb_ds array `outputs` to match. */
rule *reduce_rules(term_store *t, const rule *rules, node_id *outputs);

#endif
