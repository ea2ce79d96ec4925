/* Runs a back end and the interpreter on the same lanes, and compares them after each window. */
#ifndef TARO_TESTS_BACKENDS_LOCKSTEP_H
#define TARO_TESTS_BACKENDS_LOCKSTEP_H

#include "tests/backends/subject.h"

/* For each feature of a binding, how often a lane's window showed its effect in the interpreter. */
typedef struct {
  uint32_t stop, mark, watched, overridden, settable;
  uint32_t cover_count, cover_hit, toggle;
  uint32_t recording, mismatch;
} feature_tally;

typedef struct {
  const netlist *netlist;
  const binding *binding;
  uint64_t seed; /* of the stimulus, and of every choice below */
  uint32_t partition_size, dense_words, small_size, slot_bytes;
  uint32_t lanes, windows, cycles;
  /* Windows vary in length, records have little room, lanes have limits, and lanes are left empty
   * or started afresh between windows. */
  bool unruly;
  feature_tally *tally; /* is added to; may be NULL */
} trial;

backend_request lockstep_request(const subject *which, const trial *t);

/* On the first difference in a report, a trace, the records or what final code prints, the error
 * describes it. */
bool lockstep_run(const subject *tested, const trial *t, taro_error *error);

#endif
