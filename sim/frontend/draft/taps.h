/* Taps: the places at which bind can hold a signal's bits, as a `force` would. With a tap on t,
 *
 *     always @(posedge clk) begin t = a; q <= t; end
 *
 * gives q the stuck bits too, though it never reads t's state. See design_variation. */
#ifndef TARO_FRONTEND_DRAFT_TAPS_H
#define TARO_FRONTEND_DRAFT_TAPS_H

#include "sim/frontend/draft/lowering.h"

/* Once the variables have their storage. A path that names no part of one gets no tap, and nor does
 * a loop's counter, which must stay a constant. */
void taps_add(lowering *l);

/* What is read of the variable from bit `lsb` up, if it holds `value` there. */
node_id taps_overlay(lowering *l, const variable *v, uint32_t lsb, node_id value);

#endif
