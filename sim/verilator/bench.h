/* What the two ways of benchmarking share. */
#ifndef TARO_VERILATOR_BENCH_H
#define TARO_VERILATOR_BENCH_H

#include "sim/verilator/runner.h"
#include "taro/bench.h"

/* Compiles the simulation, and starts the report with what that shows. */
bool bench_begin(taro_sim *sim, const taro_bench_request *request, taro_bench_report *report,
                 taro_error *error);

/* Opens source->sim's model, and describes it in the report, or says there why there is none. It
 * fails only if the request names a model. */
bool bench_open_model(arena *a, runner_source *source, const taro_bench_request *request,
                      taro_bench_report *report, taro_error *error);

/* Keeps the best rates of one process, or of one on each core. */
void bench_note_rates(taro_bench_baseline *baseline, bool on_all_cores, double rate,
                      double rate_without_solver);

/* Once both sides have their rates. */
void bench_set_ratios(taro_bench_report *report);

enum { BENCH_DEFAULT_CYCLES = 20000 };

static inline double bench_seconds(const taro_bench_request *request) {
  return request->seconds > 0 ? request->seconds : 1;
}

#endif
