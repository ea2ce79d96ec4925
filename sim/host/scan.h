/* The scanner of scanner.h, on a reader, and with reals. */
#ifndef TARO_HOST_SCAN_H
#define TARO_HOST_SCAN_H

#include "sim/host/reader.h"
#include "sim/netlist/host/calls.h"

typedef struct {
  const char *format;
  const call_target *targets;
  uint32_t target_count;
  uint32_t *reply;                  /* gets the targets */
  int time_shift;                   /* %t multiplies by 10 to this power */
  bool skips_zeros;                 /* they count as white space, as for $sscanf */
  bool is_too_long, has_bad_format; /* either is set if the lane must end */
} scan;

/* Returns how many targets, from the first, it has assigned, or EOF if the input ended before the
 * first conversion. */
int scan_read(scan *s, reader *from);

/* These fill the first target, and need no format. The first two are $fgets and $fread, and return
 * how many bytes they have read. */
uint32_t scan_read_line(scan *s, reader *from);
uint32_t scan_read_bytes(scan *s, reader *from);
void scan_assign_text(scan *s, const char *text);

#endif
