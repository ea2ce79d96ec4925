/* Finds a design's ports among the variables of a recording. */
#ifndef TARO_BIND_RECORDING_PORTS_H
#define TARO_BIND_RECORDING_PORTS_H

#include "sim/bind/bound.h"
#include "waves/vcd_header.h"

/* One variable, as some bits of a port. */
typedef struct {
  uint32_t code;
  bool is_output;
  uint32_t port; /* among the inputs, or the outputs */
  uint32_t lsb;
} port_bits;

typedef struct {
  uint32_t scope;
  port_bits *parts; /* an stb_ds array */
} port_match;

/* The parts cover each bit of every streamed input once. If the binding is checked, they cover
 * those outputs too that the recording has. Free them even if it fails. */
bool recording_find_ports(const bound_design *bound, const test *t, const vcd_header *header,
                          port_match *match, taro_error *error);

#endif
