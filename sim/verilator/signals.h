/* Comparing a lane's internal signals with Verilator's trace of it, at every time step. */
#ifndef TARO_VERILATOR_SIGNALS_H
#define TARO_VERILATOR_SIGNALS_H

#include "sim/regress/regression.h"
#include "sim/verilator/runner.h"
#include "taro/compare.h"

typedef struct {
  uint64_t index; /* among the results */
  uint64_t limit; /* of cycles, for Verilator */
  bool differs;   /* out */
} traced_lane;

/* Fills the comparison's counts of signals, and `first` for the first of the lanes that differs.
 * The model is a traced one, and `chosen` has a flag for each signal. */
bool signals_compare(const regression *ended, const runner_source *source, const bool *chosen,
                     traced_lane *lanes, uint32_t count, taro_comparison *comparison,
                     taro_error *error);

#endif
