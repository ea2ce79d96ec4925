/* Where a kernel's time went: the counts that it keeps, and what gives them a meaning. */
#ifndef TARO_BACKEND_PROFILE_H
#define TARO_BACKEND_PROFILE_H

#include "sim/backend/abi.h"
#include "sim/step/step.h"

/* A step_domain, with offsets into profile_key.texts. */
typedef struct {
  uint32_t name, file, line; /* the file is "" if it is unknown */
  uint32_t size, variant, cause, is_clock;
} profile_domain;

typedef struct profile_key {
  step_variant variants[MOST_VARIANTS];
  double costs[MOST_VARIANTS]; /* of one step, by the planner's model */
  uint32_t variant_count, busiest;
  profile_domain *domains; /* an stb_ds array */
  char *texts;             /* likewise */
} profile_key;

/* Batches may end on different threads. */
static inline void profile_add(kernel_tally *sum, const kernel_tally *more) {
  for (size_t i = 0; i < sizeof sum->steps / sizeof *sum->steps; i++)
    __atomic_fetch_add(&sum->steps[i], more->steps[i], __ATOMIC_RELAXED);
  for (size_t i = 0; i < sizeof sum->causes / sizeof *sum->causes; i++)
    __atomic_fetch_add(&sum->causes[i], more->causes[i], __ATOMIC_RELAXED);
}

#endif
