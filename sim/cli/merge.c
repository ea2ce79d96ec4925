/* taro-sim merge: one set of reports from those of a run's shards. */
#include "taro/merge.h"

#include <string.h>

#include "sim/cli/verdicts.h"

enum { RESULTS, JUNIT, COVERAGE, ALLOW_LIMIT, QUIET, VERBOSE };

static void print_summary(const invocation *call, const taro_merge_summary *summary) {
  bool has_list = summary->test_count > 1 ||
                  (summary->test_count && strcmp(summary->tests->name, "default") != 0);
  verdicts_print_sameness(summary->tests, summary->test_count, has_list);
  if (!call->values[QUIET])
    verdicts_print_coverage(summary->coverage);
  if (!call->values[QUIET] && has_list)
    verdicts_print_tests(summary->tests, summary->test_count, call->values[VERBOSE]);
  if (!call->values[QUIET] || summary->failed)
    verdicts_print_counts(summary->verdicts);
  verdicts_print_hung(summary->tests, summary->test_count, has_list);
  for (size_t i = 0; i < summary->cause_count && i < CAUSES_SHOWN; i++) {
    verdicts_print_cause(&summary->causes[i], true);
    verdicts_print_last_lines(&summary->causes[i].earliest);
  }
  verdicts_print_unshown(CAUSES_SHOWN, summary->cause_count);
}

static bool merge(const invocation *call, taro_error *error) {
  taro_merge_request request = {call->files,
                                0,
                                call->values[RESULTS],
                                call->values[JUNIT],
                                call->values[COVERAGE],
                                call->values[ALLOW_LIMIT] != NULL};
  while (call->files[request.count])
    request.count++;
  taro_merged *merged = taro_merge(&request, error);
  if (!merged)
    return false;
  const taro_merge_summary *summary = taro_merged_summary(merged);
  print_summary(call, summary);
  bool ok = summary->gaps
                ? command_fail(error, TARO_BAD_INPUT, "the run is incomplete: %s", summary->gaps)
                : !summary->failed || command_fail(error, TARO_FAILED, "%s", "");
  taro_merged_destroy(merged);
  return ok;
}

const command merge_command = {
    .name = "merge",
    .usage = "RESULTS... [--results FILE] [--junit FILE] [--coverage FILE]",
    .summary = "join the results.json files of a run's shards",
    .takes_files = true,
    .options =
        {
            [RESULTS] = {"results", "FILE", "write every lane's result as JSON"},
            [JUNIT] = {"junit", "FILE", "write the verdicts as JUnit XML"},
            [COVERAGE] = {"coverage", "FILE", "add up the shards' coverage files"},
            [ALLOW_LIMIT] = {"allow-limit", NULL, "no lane fails by reaching --cycles"},
            [QUIET] = {"quiet", NULL, "print only warnings, failures and errors"},
            [VERBOSE] = {"verbose", NULL, "also print every test's counts"},
        },
    .run = merge,
};
