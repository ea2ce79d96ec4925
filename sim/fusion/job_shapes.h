/* Jobs that differ only in which memories they use have one shape, and share its code. A design has
 * few shapes, so its kernel compiles quickly and stays in the instruction cache. */
#ifndef TARO_FUSION_JOB_SHAPES_H
#define TARO_FUSION_JOB_SHAPES_H

#include "sim/partition/plan.h"

typedef struct {
  uint32_t number; /* counted in the order of the jobs; NO_INDEX for a job that never runs */
  /* For each of the job's reads and then its writes, other than of a window's buffers, where the
   * memory starts, or its index if it is paged. An stb_ds array. */
  uint32_t *arguments;
} shaped_job;

/* An stb_ds array, with an entry for each job of a sliced plan. */
shaped_job *job_shapes_find(const plan *p);
void job_shapes_destroy(shaped_job *shapes);

#endif
