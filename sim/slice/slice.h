/* A step in sliced form: its states as flops, its logic as tables, and jobs for the rest. */
#ifndef TARO_SLICE_SLICE_H
#define TARO_SLICE_SLICE_H

#include "sim/slice/jobs.h"
#include "sim/slice/pattern.h"

enum { MOST_PATHS = 3 };

/* The bits of a state are consecutive flops, and so are those of a memory that has any, word after
 * word. The count of records is a state without flops: the jobs that append keep it. Arrays are
 * stb_ds arrays. */
typedef struct {
  uint32_t *state_flops, *memory_flops; /* the first of each, or NO_INDEX */
  uint32_t flop_count;
  word_job *jobs;
  pattern *patterns;
  /* Swept, mapped and grouped: the step's paths, and perhaps a calm version of the last. Each gives
   * way to the one before it where its check fails, so the last is the usual one. */
  network paths[MOST_PATHS];
  uint32_t path_count;
} sliced_step;

/* With `shallow`, levels cost time, so it spends gates to have fewer. */
sliced_step slice_step(const step *s, bool shallow);
void slice_destroy(sliced_step *sliced);

/* Of slice_step: adds the path's jobs, and its network, not yet swept. */
void slice_blast(const step *s, step_path path, bool shallow, sliced_step *into);

#endif
