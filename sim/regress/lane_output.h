/* The sink that takes what lanes print and write: to the terminal, to logs, and to the design's own
 * files. */
#ifndef TARO_REGRESS_LANE_OUTPUT_H
#define TARO_REGRESS_LANE_OUTPUT_H

#include "sim/regress/regression.h"

typedef struct {
  regression *of;
  const char *log_path; /* a template, or NULL */
  const char *resolved; /* regression.folder, with no link on the way to it */
  /* The bytes that the first lane has printed since it was last started, and the most that
   * taro_run.print has had. Whoever reads that lane's records writes them. */
  uint64_t printed, shown;
} lane_output;

/* Decides where logs and files go, and sets regression.folder. */
void lane_output_plan(lane_output *output, arena *a);

/* Declares each lane's log to the guard. */
void lane_output_declare(const lane_output *output);

static inline bool lane_output_has_files(const lane_output *output) {
  return output->log_path || output->of->bound->host.writes;
}

/* Without `keeps`, it only shows the first lane's text. */
void lane_output_attach(lane_output *output, bool keeps, lane_run *run);

/* For taro_summary.text_advice, once the summary has its times. The run has counted its records. */
const char *lane_output_advise(arena *a, const lane_output *output, const lane_run *run);

#endif
