/* A job: one process of a model, what it is told to run, and its answers.
 *
 *     model_job_begin, then job_add_* for what to run, job_start, job_read for each answer, model_job_end. */
#ifndef TARO_VERILATOR_JOB_H
#define TARO_VERILATOR_JOB_H

#include <stdio.h>

#include "sim/base/process.h"
#include "sim/verilator/model.h"

/* A model, and the simulation that it follows. */
typedef struct {
  const taro_sim *sim;
  model_recipe recipe;
  model model;
} job_source;

/* A zeroed job may be ended. */
typedef struct {
  arena arena;
  const job_source *source;
  const char *folder, *path;
  FILE *commands;
  process process;
  FILE *answers;
  char *line;
  size_t line_bytes;
  uint32_t *limbs;
} job;

typedef enum { ANSWER_CYCLE, ANSWER_TEXT, ANSWER_LANE, ANSWER_RATE } answer_kind;

/* What it points to lasts until the next answer is read. */
typedef struct {
  answer_kind kind;
  const uint32_t *outputs; /* CYCLE, LANE */
  const char *text;        /* TEXT */
  size_t text_size;
  taro_verdict verdict; /* LANE */
  uint64_t signature;
  uint64_t cycles; /* LANE, RATE */
  double seconds;  /* RATE */
  uint64_t peak_bytes;
} answer;

/* How many CPUs this process may use. */
uint32_t job_cores(void);

/* Whether a job can express all of the simulation's stimulus. */
bool job_check(const taro_sim *sim, taro_error *error);

/* Tells the job the binding, and the data files that the simulation has read. */
bool model_job_begin(job *j, const job_source *source, taro_error *error);

/* Later lanes answer with each CYCLE and TEXT too. */
void job_add_trace(job *j);

/* Answers with a LANE. */
void job_add_lane(job *j, uint64_t seed, uint64_t limit);

/* Runs lanes from that seed on for that long, and answers with a RATE. */
void job_add_measure(job *j, uint64_t seed, uint64_t limit, double seconds);

bool job_start(job *j, taro_error *error);

/* Waits for the next answer. It is an error if there is none. */
bool job_read(job *j, answer *out, taro_error *error);

/* Ends the process, whatever it is doing. */
void model_job_end(job *j);

#endif
