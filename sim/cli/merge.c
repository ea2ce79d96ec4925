/* taro-sim merge: one set of reports from those of a run's shards. */
#include "taro/merge.h"

#include <string.h>

#include "sim/cli/verdicts.h"
#include "taro/campaign.h"

enum { RESULTS, JUNIT, HTML, COVERAGE, ALLOW_LIMIT, QUIET, VERBOSE };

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

static bool merge_findings(const invocation *call, const taro_merge_request *request,
                           taro_error *error) {
  taro_findings *findings = taro_findings_merge(request, error);
  if (!findings)
    return false;
  if (!call->values[QUIET])
    taro_findings_print(findings, call->values[VERBOSE], stderr);
  const char *gaps = taro_findings_gaps(findings);
  bool ok = !gaps || command_fail(error, TARO_BAD_INPUT, "the campaign is incomplete: %s", gaps);
  taro_findings_destroy(findings);
  return ok;
}

static bool merge_lanes(const invocation *call, const taro_merge_request *request,
                        taro_error *error) {
  taro_merged *merged = taro_merge(request, error);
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

static bool merge(const invocation *call, taro_error *error) {
  taro_merge_request request = {.paths = call->files,
                                .results = call->values[RESULTS],
                                .junit = call->values[JUNIT],
                                .coverage = call->values[COVERAGE],
                                .allow_limit = call->values[ALLOW_LIMIT] != NULL,
                                .html = call->values[HTML]};
  bool of_campaign = false;
  for (; call->files[request.count]; request.count++)
    of_campaign = of_campaign || taro_findings_are_in(call->files[request.count]);
  return (of_campaign ? merge_findings : merge_lanes)(call, &request, error);
}

const command merge_command = {
    .name = "merge",
    .usage = "RESULTS... [--results FILE] [--junit FILE] [--html FILE] [--coverage FILE]",
    .summary = "join the results of the shards of a run or a campaign",
    .takes_files = true,
    .options =
        {
            [RESULTS] = {"results", "FILE", "write every lane's result as JSON"},
            [JUNIT] = {"junit", "FILE", "write the verdicts as JUnit XML"},
            [HTML] = {"html", "FILE", "write a report as one HTML page"},
            [COVERAGE] = {"coverage", "FILE", "add up the shards' coverage files"},
            [ALLOW_LIMIT] = {"allow-limit", NULL, "no lane fails by reaching --cycles"},
            [QUIET] = {"quiet", NULL, "print only warnings, failures and errors"},
            [VERBOSE] = {"verbose", NULL,
                         "also print every test, instance, site or unreached mutant"},
        },
    .run = merge,
};
