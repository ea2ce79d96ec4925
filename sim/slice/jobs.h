/* Jobs: the parts of a sliced step that stay in word form. They are memory ports, the window's
 * buffers, and arithmetic that would take too many gates.
 *
 * Values pass to and from a job through ports of 32 bits, each of which costs one transpose. */
#ifndef TARO_SLICE_JOBS_H
#define TARO_SLICE_JOBS_H

#include "sim/step/step.h"

/* A value in a job's ports. It starts at bit `at`, counted over all of them, and lies in one. */
typedef struct {
  node_id node;
  uint32_t at;
} job_field;

typedef struct {
  job_field *fields;
  uint32_t ports;
} job_side;

typedef struct {
  node_id node;
  bool level;
} job_condition;

/* Arrays are stb_ds arrays. A job either reads and computes, or writes. */
typedef struct {
  node_id *nodes;   /* what it computes, in order */
  uint32_t *writes; /* in order; a write of records has no address, but appends */
  job_side in, out;
  job_condition *conditions; /* a lane needs the outputs only if it meets them all */
  uint32_t *after;           /* jobs that must have ended, though they give it nothing */
} word_job;

typedef struct {
  bool *is_needed;  /* of each node: whether the path uses it */
  uint32_t *job_of; /* of each node: the job that computes it, or NO_INDEX if gates do */
} job_map;

/* Appends the path's jobs. A memory with `first_flops` other than NO_INDEX needs none. */
job_map jobs_find(const step *s, step_path path, const uint32_t *first_flops, word_job **jobs,
                  arena *a);

void jobs_destroy(word_job *jobs);

#endif
