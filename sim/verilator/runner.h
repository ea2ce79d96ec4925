/* A runner: one process of a model, what it is told to run, and its answers.
 *
 * Begin it, add what it is to run, start it, read each answer, and end it. */
#ifndef TARO_VERILATOR_RUNNER_H
#define TARO_VERILATOR_RUNNER_H

#include <stdio.h>

#include "sim/base/process.h"
#include "sim/bind/test.h"
#include "sim/verilator/model.h"

/* A model, and the simulation that it follows. */
typedef struct {
  const taro_sim *sim;
  model_recipe recipe;
  model model;
  const char *trails; /* the folder of the lanes' trails, if the model follows them */
} runner_source;

const char *runner_trail_path(arena *a, const char *folder, uint64_t seed);

/* A zeroed runner may be ended. */
typedef struct {
  arena arena;
  const runner_source *source;
  const test *test;
  const char *folder, *path;
  FILE *commands;
  process process;
  FILE *answers;
  char *line;
  size_t line_bytes;
  uint32_t *limbs;
} runner;

typedef enum { ANSWER_CYCLE, ANSWER_TEXT, ANSWER_LANE, ANSWER_MET, ANSWER_RATE } answer_kind;

/* Verilator cannot finish a time step in which C code exits or crashes. It gives the hashes of all
 * before that, and how many cycles the step must and may have ended: 0 or 1. */
typedef struct {
  uint32_t outputs_hash[2];
  uint64_t text_hash;
  uint64_t least_cycles, most_cycles;
} cut_step;

/* What it points to lasts until the next answer is read. */
typedef struct {
  answer_kind kind;
  const uint32_t *outputs; /* CYCLE, LANE */
  const char *text;        /* TEXT; or the numbers of MET, in hex */
  size_t text_size;
  taro_verdict verdict; /* LANE */
  uint64_t signature;
  uint64_t cycles;       /* LANE, RATE */
  double seconds;        /* RATE */
  double solver_seconds; /* RATE: within calls of the SMT solver */
  uint64_t peak_bytes;
  bool is_cut; /* a LANE that needs runner_complete */
  cut_step cut;
} answer;

/* Whether a runner can express all of the simulation's stimulus. */
bool runner_check(const taro_sim *sim, taro_error *error);

/* Tells the runner the binding, and the data files that the simulation has read. */
bool runner_begin(runner *r, const runner_source *source, taro_error *error);

/* The same for one test of several, which need not have run in this process. */
bool runner_begin_test(runner *r, const runner_source *source, const test *t, taro_error *error);

/* Answers with a LANE. */
void runner_add_lane(runner *r, uint64_t seed, uint64_t limit);

/* Runs lanes from that seed on for that long, and answers with the RATE of their cycles after the
 * first `skip`. */
void runner_add_measure(runner *r, uint64_t seed, uint64_t limit, uint64_t skip, double seconds);

/* Runs a lane as a job of a farm: it makes `folder`, and writes its log and its files there.
 * Answers with a RATE that has no time. */
void runner_add_job(runner *r, uint64_t seed, uint64_t limit, const char *folder);

bool runner_start(runner *r, taro_error *error);

typedef enum {
  ASK_TRACE,      /* each CYCLE and TEXT, and then the LANE */
  ASK_WAVES,      /* a traced model's VCD, in place of any answer */
  ASK_DEPARTURES, /* those that the lane has MET */
} runner_question;

/* Begins and starts a runner of one lane. */
bool runner_ask(runner *r, const runner_source *source, runner_question question, uint64_t seed,
                uint64_t limit, taro_error *error);

/* Waits for the next answer. It is an error if there is none. */
bool runner_read(runner *r, answer *out, taro_error *error);

/* Gives a LANE that is cut the last outputs of our own lane, and then its signature. */
void runner_complete(const runner_source *source, answer *theirs, const taro_lane *ours);

/* Waits for the process to end by itself. */
void runner_await(runner *r);

/* Ends the process, whatever it is doing. */
void runner_end(runner *r);

#endif
