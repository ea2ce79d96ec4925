/* Runs a lane's set-up and its final blocks, on the host. */
#ifndef TARO_ENGINE_PROCEDURES_H
#define TARO_ENGINE_PROCEDURES_H

#include "sim/run/simulation.h"

/* A lane, as a procedure sees it. */
typedef struct {
  const test *test;
  uint64_t seed, tick;
  uint64_t cycles;          /* that it has run */
  const uint32_t *stimulus; /* the first cycle's first row at this lane, or NULL for zeros */
  size_t stride;            /* between its rows */
} lane_context;

/* Runs set-up once for each different test, and keeps the outcome unless it depends on the lane. */
bool procedures_share_setup(taro_sim *sim, taro_error *error);

/* Whether set-up may end some lane. */
bool procedures_may_halt(const taro_sim *sim);

/* Each appends what is printed to t->text. Set-up returns a new image, or NULL. */
image *procedures_set_up(taro_sim *sim, const lane_context *lane, transcript *t, taro_error *error);
bool procedures_finish(taro_sim *sim, const lane_context *lane, image *im, transcript *t,
                       taro_error *error);

#endif
