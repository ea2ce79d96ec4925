/* Measuring throughput, beside Verilator at its best. See docs/bench.md. */
#ifndef TARO_BENCH_H
#define TARO_BENCH_H

#include "taro/sim.h"

#ifdef __cplusplus
extern "C" {
#endif

enum { TARO_BENCH_MAX_ROWS = 16, TARO_BENCH_MAX_TRIALS = 4 };

/* What is zero here takes its default. */
typedef struct {
  uint64_t lanes[TARO_BENCH_MAX_ROWS]; /* rising, up to the first zero */
  unsigned repeat;                     /* each figure is the best of so many runs */
  double seconds;                      /* of each of Verilator's runs */
  const char *model; /* from taro_bench_save_model; NULL takes the cached one, or builds it */
  uint64_t skip;     /* so many cycles at the start of each lane are left out of every rate */
  /* Try each form, report the fastest at each count, and remember it for later runs. The options
   * must leave the form open. */
  bool tune;
  /* For taro_bench_run_whole. The command is the taro-sim program and the words that name the
   * design, and ends with NULL. Both sides write to a scratch folder inside `folder`. */
  const char *const *command;
  const char *folder;
} taro_bench_request;

/* Rates are in lane-cycles a second. */
typedef struct {
  uint64_t lanes;
  uint64_t lane_cycles;
  double seconds, rate;
  uint64_t peak_bytes;    /* of this process in the host's memory, up to this row */
  uint64_t state_bytes;   /* of the lanes in flight, on the back end */
  double skipped_seconds; /* loading the lanes and their skipped cycles, which `seconds` omits */
  const char *form;       /* as in taro_sim_facts */
  unsigned tile_lanes;
  /* A whole run has these, and no figures of memory. */
  double simulate_seconds; /* of `seconds`, as in taro_summary */
  uint64_t failed;
} taro_bench_row;

/* A form that tuning tried. */
typedef struct {
  const char *form;
  unsigned tile_lanes; /* 0 if it does not suit the design, and was not measured */
  char why_not[256];
  double compile_seconds;
  double rates[TARO_BENCH_MAX_ROWS];
} taro_bench_trial;

typedef struct {
  bool measured;
  char why_not[512];
  const char *version;
  const char *model_origin; /* "built", "cached" or "saved" */
  char flags[256];
  double compile_seconds; /* whenever the model was built */
  unsigned processes;     /* one for each core */
  double one_rate, all_rate;
  uint64_t peak_bytes;         /* of one process */
  uint64_t lanes, lane_cycles; /* of whole runs: the sample that gave all_rate */
  /* The two rates without the time that the model spends on solving constraints, if it does. */
  bool has_solved;
  double one_rate_without_solver, all_rate_without_solver;
} taro_bench_baseline;

typedef struct {
  const char *backend;
  char description[128];
  unsigned threads;
  uint64_t cycles; /* the limit of each lane */
  unsigned repeat;
  double compile_seconds;
  bool cached;
  taro_bench_row rows[TARO_BENCH_MAX_ROWS];
  unsigned row_count;
  taro_bench_baseline verilator;
  /* Of the last row, if Verilator was measured. The first is the rate of one of our threads, or of
   * the whole GPU, over that of one Verilator process. The second is our rate over all_rate. */
  double ratio_per_core, ratio_all_cores;
  uint64_t skip;
  taro_bench_trial trials[TARO_BENCH_MAX_TRIALS];
  unsigned trial_count;
  bool is_whole; /* it is from taro_bench_run_whole, which ran with these two options */
  uint64_t stagger;
  const char *keep;
  double ratio_per_core_without_solver, ratio_all_cores_without_solver;
} taro_bench_report;

/* The kernel is planned for the largest count. Where there is no saved model and none can be
 * built, Verilator is not measured, which is no error. */
bool taro_bench_run(const taro_design *design, const taro_options *options,
                    const taro_bench_request *request, taro_bench_report *report,
                    taro_error *error);

/* Times whole processes: the request's command with these options, and one of Verilator's model for
 * each lane of a sample. The options may list tests. The request's lane counts are taken as they
 * are, for the option "lanes", and there may be none. */
bool taro_bench_run_whole(const taro_design *design, const taro_options *options,
                          const taro_bench_request *request, taro_bench_report *figures,
                          taro_error *error);

/* Writes the report as JSON. */
bool taro_bench_write(const taro_bench_report *report, const char *path, taro_error *error);

/* Writes a model that serves on a machine with neither Verilator nor the sources. */
bool taro_bench_save_model(const taro_design *design, const taro_options *options, const char *path,
                           taro_error *error);

#ifdef __cplusplus
}
#endif

#endif
