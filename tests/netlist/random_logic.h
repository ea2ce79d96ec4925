/* Random expression graphs, rich in constants, slices, concats, muxes and shared terms. */
#ifndef TARO_TESTS_NETLIST_RANDOM_LOGIC_H
#define TARO_TESTS_NETLIST_RANDOM_LOGIC_H

#include "tests/netlist/dice.h"
#include "tests/netlist/support.h"

enum { LOGIC_MAX_WIDTH = 320 };

/* Its nodes are added exactly, so the builder simplifies none of them. */
typedef struct {
  netlist *netlist;
  dice *dice;
  node_id *pool;      /* what new nodes are made from; the caller puts leaves in, and frees it */
  uint32_t widths[4]; /* the common ones, so that terms meet */
  bool cheap;         /* no wide division or power, whose code is long */
} random_logic;

random_logic logic_start(netlist *n, dice *d, uint32_t max_width);
uint32_t logic_width(random_logic *l);
node_id logic_constant(random_logic *l, uint32_t width);

/* A node of the pool, cut or extended to the width if need be. */
node_id logic_pick(random_logic *l, uint32_t width);

/* Adds so many operators to the pool. */
void logic_grow(random_logic *l, uint32_t count);

#endif
