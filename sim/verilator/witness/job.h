/* One lane of Verilator's model under the user's harness, as a process: see witness.cpp. */
#ifndef TARO_VERILATOR_WITNESS_JOB_H
#define TARO_VERILATOR_WITNESS_JOB_H

#include "sim/dpi/include/taro_witness.h"
#include "sim/verilator/runner.h"

typedef struct {
  const test *test;
  uint64_t seed;
  const char *stem; /* absolute */
  taro_witness asked;
  process process;
} harness_job;

/* Writes the lane's witness, and the files that its test or the design give it. */
bool job_prepare(arena *a, const runner_source *source, const harness_job *job, taro_error *error);

/* process_wait ends it. */
bool job_start(arena *a, const runner_source *source, harness_job *job, taro_error *error);

/* Makes STEM.witness, with the room that is asked for. */
bool job_write_witness(arena *a, const char *stem, const taro_witness *asked, taro_error *error);

/* With the evals that it shows. It lies in the arena. */
const taro_witness *job_read_witness(arena *a, const char *stem, taro_error *error);

#endif
