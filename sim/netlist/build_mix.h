/* The functions of mix.h, as logic. */
#ifndef TARO_NETLIST_BUILD_MIX_H
#define TARO_NETLIST_BUILD_MIX_H

#include "sim/netlist/netlist.h"

/* mix_word, on a node of 32 bits. */
node_id netlist_add_mix(netlist *n, node_id x);

/* 32 bits: mix_draw. `seed` and `count` are at most 64 bits wide. */
node_id netlist_add_draw(netlist *n, node_id seed, uint32_t site, node_id count);

/* mix_signature, on nodes of 32 bits. */
void netlist_add_signature(netlist *n, node_id signature[2], node_id limb);

#endif
