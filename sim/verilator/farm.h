/* Verilator as a farm runs it: a process for each lane, with a folder for its files and its log. */
#ifndef TARO_VERILATOR_FARM_H
#define TARO_VERILATOR_FARM_H

#include "sim/verilator/runner.h"

typedef struct {
  const test *test;
  uint64_t seed, limit; /* under a harness, the limit is 0 if it ends by itself */
  uint64_t cycles;      /* of ours */
  bool has_passed;
} farm_lane;

typedef struct {
  const runner_source *source;
  const farm_lane *lanes; /* an stb_ds array */
  const char *folder;     /* an empty one, for the lanes' folders */
  double seconds;         /* after which no further lane starts */
} farm;

typedef struct {
  double rate, rate_without_solver;
  uint64_t lanes, cycles; /* that ran */
  uint64_t our_cycles;    /* in the same lanes */
  uint64_t peak_bytes;
} farm_outcome;

/* Runs a sample of the lanes, each to its end, with so many processes at a time. */
bool farm_run(const farm *f, uint32_t processes, farm_outcome *outcome, taro_error *error);

#endif
