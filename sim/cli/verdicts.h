/* How a run and a merge print their outcome, on standard error. */
#ifndef TARO_CLI_VERDICTS_H
#define TARO_CLI_VERDICTS_H

#include "sim/cli/command.h"

enum { CAUSES_SHOWN = 20 };

static inline const char *plural(uint64_t count, const char *ending) {
  return count == 1 ? "" : ending;
}

void verdicts_print_lane(const taro_lane *lane, bool with_test);

/* Counts for each test, with those that failed first. Of many, only some are shown unless `all`. */
void verdicts_print_tests(const taro_test_summary *tests, size_t count, bool all);

/* Warns of tests whose seeds all gave one signature. */
void verdicts_print_sameness(const taro_test_summary *tests, size_t count, bool with_test);
void verdicts_print_hung(const taro_test_summary *tests, size_t count, bool with_test);

void verdicts_print_counts(const uint64_t verdicts[3]);
void verdicts_print_coverage(const taro_coverage totals[TARO_COVER_KINDS]);
void verdicts_print_cause(const taro_cause *cause, bool with_test);
void verdicts_print_last_lines(const taro_lane *lane);
void verdicts_print_unshown(size_t shown, size_t cause_count);

#endif
