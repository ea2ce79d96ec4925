/* Sensitivity lists, as logic on the values that signals had before. */
#ifndef TARO_FRONTEND_PROCESS_EDGE_H
#define TARO_FRONTEND_PROCESS_EDGE_H

#include "sim/frontend/execute/execution.h"

/* Whether the SENITEM, or any of the SENTREE, has occurred since `r` was last applied. */
node_id edge_item(lowering *l, const ast *item, region r);
node_id edge_any(lowering *l, const ast *sensitivity, region r);

/* The bit whose rise or fall the item waits for, behind any wires that only rename it. NO_NODE if
 * the item is of another kind, has a guard, or may glitch. */
node_id edge_signal(lowering *l, const ast *item);

/* Whether the value differs from what it was when `r` was last applied, or from 0 at first. */
node_id edge_changed(lowering *l, node_id value, region r, const ast *at);

/* Whether the bit has risen, or else fallen, since `r` was last applied. */
node_id edge_of_bit(lowering *l, node_id bit, bool rises, region r, const ast *at);

/* Follows wires that only rename a signal, so that its edges share a state. */
node_id edge_follow_wires(lowering *l, node_id value);

/* The part of an item's value that it watches, and whether the item occurs between two of them. */
node_id edge_watched(lowering *l, const ast *item, node_id value);
node_id edge_between(lowering *l, const ast *item, node_id was, node_id after);

/* 1 until `r` is first applied. */
node_id edge_starting(lowering *l, region r);

/* The condition of a `wait` or an `iff`, as logic that is watched. */
node_id edge_condition(lowering *l, ast *condition);

#endif
