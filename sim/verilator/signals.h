/* Comparing a lane's internal signals with Verilator's trace of it, at every point of time. */
#ifndef TARO_VERILATOR_SIGNALS_H
#define TARO_VERILATOR_SIGNALS_H

#include "sim/verilator/runner.h"
#include "taro/compare.h"

typedef struct {
  uint64_t index; /* among the results */
  uint64_t limit; /* of cycles, for Verilator */
  bool differs;   /* out */
} traced_lane;

typedef struct {
  taro_sim *sim;
  taro_results *results;
  const runner_source *source; /* of a traced model */
  const bool *chosen;          /* a flag for each signal */
} signals_request;

/* Fills the comparison's counts of signals, and `first` for the first of the lanes that differs. */
bool signals_compare(const signals_request *request, traced_lane *lanes, uint32_t count,
                     taro_comparison *comparison, taro_error *error);

#endif
