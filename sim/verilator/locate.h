/* Finding where a lane first differs, by running it again on both sides, cycle by cycle. */
#ifndef TARO_VERILATOR_LOCATE_H
#define TARO_VERILATOR_LOCATE_H

#include "sim/verilator/runner.h"
#include "taro/compare.h"

typedef struct {
  const taro_design *design;
  const taro_options *options;
  const runner_source *source;
  uint64_t seed;
  uint64_t limit;      /* of cycles, for Verilator */
  uint64_t flip_cycle; /* flips the lowest bit of our first output in this cycle, from 1; or 0 */
  bool in_batch;       /* run all of the lanes beside it; its text is then not compared */
} locate_request;

typedef struct {
  bool found;
  taro_difference difference;
  uint64_t signature; /* ours, with the flipped bit; not of a run in the batch */
} locate_result;

bool locate_difference(const locate_request *request, locate_result *result, taro_error *error);

#endif
