/* What the parts of a harness's runtime share. */
#ifndef TARO_DPI_RUNTIME_HARNESS_H
#define TARO_DPI_RUNTIME_HARNESS_H

#include "../include/taro_harness.h"
#include "runtime.h"
#include "sim/netlist/host/harness_rows.h"

/* harness.c. Brings the design up to date, for anything but an eval. */
void harness_catch_up(void);

static inline bool harness_has_bit(const uint32_t *limbs, uint32_t bit) {
  return limbs[bit / 32] >> bit % 32 & 1;
}

/* plain.c. `clock` is its bit among the inputs. */
extern bool plain_is_over;
void plain_take_eval(const uint32_t *before, const uint32_t *now, uint64_t time, uint32_t clock);
void plain_end(void);

/* witness.c */
void witness_open(void);

/* mirror.c. Each is for all memories. */
void mirror_fetch(void);
void mirror_doubt(void); /* the design may have written them without saying so */
void mirror_end(void);

#endif
