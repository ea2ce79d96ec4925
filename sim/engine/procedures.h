/* Runs a lane's set-up (its initial blocks, as far as they do not wait) and its final blocks, on
 * the host. */
#ifndef TARO_ENGINE_PROCEDURES_H
#define TARO_ENGINE_PROCEDURES_H

#include "sim/bind/data_files.h"
#include "sim/engine/transcript.h"

/* What the set-up of a test leaves. */
typedef struct {
  image *image; /* NULL if it depends on the lane, so that each must run its own */
  transcript transcript;
  bool is_borrowed;  /* those two are an earlier test's */
  digest files_read; /* its programs, and the files that the set-up of its first seed read */
} shared_setup;

/* A bound design, with what all runs of its lanes share on the host. */
typedef struct {
  const bound_design *bound;
  data_files *files;
  shared_setup *setups; /* one for each test */
  pthread_mutex_t lock; /* guards the rest */
  arena arena;
  struct {
    digest key;
    const char *value;
  } * hang_messages;
} prepared_design;

void procedures_begin(prepared_design *prepared, const bound_design *bound, data_files *files);
void procedures_end(prepared_design *prepared);

static inline const shared_setup *procedures_shared(const prepared_design *prepared,
                                                    const test *t) {
  return &prepared->setups[t - prepared->bound->tests];
}

/* A lane, as a procedure sees it. */
typedef struct {
  const test *test;
  uint64_t seed, tick;
  uint64_t cycles;          /* that it has run */
  const uint32_t *stimulus; /* the first cycle's first row at this lane, or NULL for zeros */
  size_t stride;            /* between its rows */
} lane_context;

/* Runs set-up once for each different test, and keeps the outcome unless it depends on the lane. */
bool procedures_share_setup(prepared_design *prepared, taro_error *error);

/* Whether set-up may end some lane. */
bool procedures_may_halt(const prepared_design *prepared);

/* Each appends what is printed to t->text. Set-up returns a new image, or NULL. */
image *procedures_set_up(prepared_design *prepared, const lane_context *lane, transcript *t,
                         taro_error *error);
bool procedures_finish(prepared_design *prepared, const lane_context *lane, image *im,
                       transcript *t, taro_error *error);

#endif
