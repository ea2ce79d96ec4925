/* What a simulation keeps within the reach of its batches, by name. */
#ifndef TARO_BIND_EXPOSE_H
#define TARO_BIND_EXPOSE_H

#include "sim/bind/bound.h"

/* Consecutive bits of a register, which lie in one state. */
typedef struct {
  uint32_t state, lsb; /* where they lie */
  uint32_t at, width;  /* in the register */
} register_field;

typedef struct exposure {
  struct exposure *next;
  const char *name;
  taro_access access;
  taro_extent extent;
  uint32_t memory; /* if it has a depth */
  uint32_t row;    /* of the report, where a signal is sampled; 0 for a register that can be set */
  register_field
      *fields; /* of what can be set; an input's are those of the value that overrides it */
  uint32_t field_count;
  uint32_t override_state; /* the bit that turns that value on; NO_INDEX unless it is an input */
} exposure;

/* For taro_sim_expose. If it `is_late`, the netlist is final, and only what is exposed can be
 * given. */
bool expose_add(bound_design *bound, bool is_late, const char *name, taro_access access,
                taro_extent *extent, taro_error *error);

/* An output need not have been exposed. */
bool expose_find(const bound_design *bound, const char *name, exposure *found, taro_error *error);

#endif
