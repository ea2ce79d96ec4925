/* Numbers as users write them in options. */
#ifndef TARO_OPTIONS_LITERAL_H
#define TARO_OPTIONS_LITERAL_H

#include "sim/base/error.h"
#include "sim/netlist/netlist.h"

/* A decimal, 0x, 0b or Verilog literal, into the zeroed limbs of a value of `width` bits. A
 * negative one is its two's complement. */
bool literal_value(const char *text, uint32_t width, uint32_t *limbs, taro_error *error);

/* A time such as 2.5ns, in the netlist's ticks. Without a unit it is in the top module's. */
bool literal_ticks(const char *text, const netlist *n, uint64_t *ticks, taro_error *error);

/* The other way, for messages. */
const char *literal_time_text(arena *a, const netlist *n, uint64_t ticks);

#endif
