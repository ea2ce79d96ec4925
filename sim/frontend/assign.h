/* Assignments, and writes that wait for a later region or time. */
#ifndef TARO_FRONTEND_ASSIGN_H
#define TARO_FRONTEND_ASSIGN_H

#include "sim/frontend/place.h"

void execute_assignment(lowering *l, ast *s);

/* Blocking assignments to whatever may stand to the left of `=`. */
void assign_value(lowering *l, ast *target, node_id value);
void assign_expression(lowering *l, ast *target, ast *source);

/* Makes a write in REGION_NBA of the time `due`, or of the present time if that is NO_NODE. */
void posting_add(lowering *l, const ast *site, const place *p, node_id value, node_id due);

/* Lowers the writes themselves, once every process is done. */
void posting_lower_all(lowering *l);

#endif
