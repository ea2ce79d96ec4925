/* Which of a design's inputs can be its clock. */
#ifndef TARO_BIND_INPUT_USES_H
#define TARO_BIND_INPUT_USES_H

#include "sim/netlist/netlist.h"

typedef struct {
  bool triggers; /* a process waits for an edge of something that it feeds through logic */
  bool directly; /* or for an edge of the input itself */
  bool sampled;  /* a register takes a value that it feeds, as an asynchronous reset does */
} input_use;

/* One for each input. */
input_use *input_uses_find(arena *a, const netlist *n);

#endif
