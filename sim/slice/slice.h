/* A step in sliced form: its states as flops, its logic as tables, and jobs for the rest. */
#ifndef TARO_SLICE_SLICE_H
#define TARO_SLICE_SLICE_H

#include "sim/slice/jobs.h"
#include "sim/slice/network.h"

enum { MOST_PATHS = 3 };

typedef struct {
  uint32_t flop_bits; /* a memory of at most so many bits becomes flops */
  bool shallow;       /* levels cost time, so spend gates to have fewer */
} slice_options;

/* The bits of a state are consecutive flops, and so are those of a memory that has any, word after
 * word. The count of records is a state without flops: the jobs that append keep it. Arrays are
 * stb_ds arrays. */
typedef struct {
  uint32_t *state_flops, *memory_flops; /* the first of each, or NO_INDEX */
  uint32_t flop_count;
  word_job *jobs;
  /* Swept and mapped: the step's paths, and perhaps a calm version of the last. Each gives way to
   * the one before it where its check fails, so the last is the usual one. */
  network paths[MOST_PATHS];
  uint32_t path_count;
} sliced_step;

sliced_step slice_step(const step *s, slice_options options);
void slice_destroy(sliced_step *sliced);

/* Of slice_step: adds the path's jobs, and its network, not yet swept. */
void slice_blast(const step *s, step_path path, bool shallow, sliced_step *into);

#endif
