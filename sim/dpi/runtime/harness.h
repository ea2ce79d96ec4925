/* What the parts of a harness's runtime share. */
#ifndef TARO_DPI_RUNTIME_HARNESS_H
#define TARO_DPI_RUNTIME_HARNESS_H

#include "../include/taro_harness.h"
#include "runtime.h"
#include "sim/netlist/host/harness_rows.h"

/* harness.c. Brings the design up to date, for anything but an eval. */
void harness_catch_up(void);

/* witness.c */
void witness_open(void);

/* mirror.c. Each is for all memories. */
void mirror_fetch(void);
void mirror_doubt(void); /* the design may have written them without saying so */
void mirror_end(void);

#endif
