/* A delayed flop reads as `delaying ? shadow : flop`: see delayed_flop.h. At the edge of its own
 * clock `delaying` is 0, or else the lane fails. So what that edge triggers gets a copy of the
 * logic that reads the flop itself. */
#ifndef TARO_FRONTEND_DRAFT_SHADOWS_H
#define TARO_FRONTEND_DRAFT_SHADOWS_H

#include "sim/netlist/netlist.h"

typedef struct {
  node_id edge, delaying;
} shadow_group;

/* `groups` is an stb_ds array. */
void shadows_bypass(netlist *n, const shadow_group *groups);

#endif
