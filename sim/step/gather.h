/* Gathers one-bit nodes into a word, with few operations where they are the arms of branches. */
#ifndef TARO_STEP_GATHER_H
#define TARO_STEP_GATHER_H

#include "sim/netlist/netlist.h"

/* Bit i of the result is bits[i], or zero where that is NO_NODE. */
node_id gather_bits(netlist *n, const node_id bits[32]);

#endif
