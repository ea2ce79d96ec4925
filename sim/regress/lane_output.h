/* The sink that takes what lanes print and write: to the terminal, to logs, and to the design's own
 * files. */
#ifndef TARO_REGRESS_LANE_OUTPUT_H
#define TARO_REGRESS_LANE_OUTPUT_H

#include "sim/regress/regression.h"

typedef struct {
  const regression *of;
  const char *log_path; /* a template, or NULL */
  /* The bytes that the first lane has printed since it was last started, and the most that
   * taro_run.print has had. The batch that has that lane writes them. */
  uint64_t printed, shown;
} lane_output;

/* Declares each lane's log to the guard. */
void lane_output_declare(const lane_output *output);

void lane_output_attach(lane_output *output, lane_run *run);

#endif
