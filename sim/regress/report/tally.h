/* The counts of a run or a merge: in all, for each test, and for each cause of failure. */
#ifndef TARO_REGRESS_REPORT_TALLY_H
#define TARO_REGRESS_REPORT_TALLY_H

#include "sim/base/array.h"
#include "sim/bind/hang.h"
#include "sim/regress/report/causes.h"

typedef struct {
  uint32_t test_index;
  taro_test_summary summary;
  taro_seeds unfinished;
  uint64_t signature; /* of one of its lanes */
  bool differs;       /* another has another */
} test_tally;

/* Lanes that one thread counts without a lock. A zeroed one is empty. */
typedef struct {
  test_tally *tests; /* stb_ds; a test may come more than once */
  taro_cause unfinished;
} tally_part;

/* A zeroed one is empty. Arrays are stb_ds arrays. */
typedef struct {
  uint64_t verdicts[3], failed;
  test_tally *tests; /* by test_index */
  cause_set causes;
  taro_cause unfinished;
  /* From tally_close. */
  taro_cause *listed;
  taro_test_summary *summaries;
} tally;

/* `index` is the lane's. The test's name must outlive
 * the tally. A part takes no lane that has a message. */
void tally_add(tally *t, uint32_t test_index, uint64_t index, const report_lane *lane);
void tally_part_add(tally_part *part, uint32_t test_index, uint64_t index, const report_lane *lane);

/* The quick way for a lane that has no message and is not unfinished. Returns false, and counts
 * nothing, if the part needs to see its signature. */
static inline bool tally_part_count(tally_part *part, uint32_t test_index, taro_verdict verdict) {
  test_tally *last = arrlenu(part->tests) ? &arrlast(part->tests) : NULL;
  if (!last || last->test_index != test_index || !last->differs)
    return false;
  last->summary.verdicts[verdict]++;
  return true;
}

/* Empties the part. */
void tally_take(tally *t, tally_part *part);
void tally_part_free(tally_part *part);

/* Counts the unfinished lanes as failed or not, and lists the causes and the tests. */
void tally_close(tally *t, bool limit_fails);
void tally_free(tally *t);

#endif
