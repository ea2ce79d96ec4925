/* One run of a simulation's tests, as its reports and its replays see it. */
#ifndef TARO_REGRESS_REGRESSION_H
#define TARO_REGRESS_REGRESSION_H

#include "sim/bind/settings.h"
#include "sim/regress/outgrowth.h"
#include "sim/regress/results.h"
#include "sim/stimulus/stimulus.h"

/* A sink passes on the lanes that it has gathered at each flush, and once they are so many. All
 * sinks do so at the same lanes, so the journal never lists one whose files are still to come. */
enum { MOST_GATHERED_LANES = 4096 };

typedef struct {
  /* The simulation's. */
  const run_settings *settings;
  const bound_design *bound;
  prepared_design *prepared;
  host_stimulus *stimulus;
  guard *guard;
  note_list *notes;
  const taro_sim_facts *facts;
  const taro_port *outputs;
  const design *named; /* by the reports: bound.design, before any room was added for the run */

  const taro_run *run;
  taro_results *results;
  run_cut cut;
  const char *folder; /* a template for where a lane's own files go; NULL for anywhere */
  const char *const *option_words; /* that every lane's replay has; up to a NULL */
  timeline *timeline;              /* may be NULL */
  /* Takes the lanes that outgrow a room in a replay, which then fails. If it is NULL, they do. */
  outgrowth *outgrown;
} regression;

#endif
