/* $fscanf and $sscanf, as IEEE 1800 21.3.4.3 has them, in two states. */
#ifndef TARO_HOST_SCAN_H
#define TARO_HOST_SCAN_H

#include "sim/host/reader.h"
#include "sim/netlist/host/calls.h"

typedef struct {
  const char *format;
  const call_target *targets;
  uint32_t target_count;
  uint32_t *reply;   /* gets the targets, and starts as zeros */
  int time_shift;    /* %t multiplies by 10 to this power */
  bool skips_zeros;  /* they count as white space, as for $sscanf */
  const char *fault; /* is set if the lane must fail */
} scan;

/* Returns how many targets, from the first, it has assigned, or EOF if the input ended before the
 * first conversion. */
int scan_read(scan *s, reader *from);

#endif
