/* taro-sim faults and taro-sim mutants: run a campaign, and print its summary. */
#include "taro/campaign.h"

#include <errno.h>
#include <stdlib.h>
#include <string.h>

#include "sim/cli/command.h"
#include "sim/cli/interrupt.h"

enum { QUIET, VERBOSE, PATCH };

#define RUN_OPTIONS                                                                                \
  (TARO_OPTIONS_STIMULUS | TARO_OPTIONS_TESTS | TARO_OPTIONS_TESTBENCH | TARO_OPTIONS_ENGINE |     \
   TARO_OPTIONS_CAMPAIGN)

static const char *const report_options[] = {"shard", "resume", "results", "html", NULL};

typedef taro_findings *campaign_runner(const taro_design *from, const taro_options *options,
                                       const taro_campaign *request, taro_error *error);

static void print_note(void *context, const char *text) {
  (void)context;
  fprintf(stderr, "%s\n", text);
}

static void print_warning(void *context, const char *text) {
  if (strncmp(text, "warning:", strlen("warning:")) == 0)
    print_note(context, text);
}

static bool run_campaign(const invocation *call, campaign_runner *runner, taro_error *error) {
  bool quiet = call->values[QUIET];
  if (quiet)
    taro_options_watch_compiling(call->options, NULL, NULL);
  progress_meter meter = progress_start();
  taro_campaign request = {
      program_invocation_name,      call->design_words, quiet ? print_warning : print_note,
      quiet ? NULL : progress_show, interrupt_catch(),  &meter};
  taro_findings *findings = runner(call->design, call->options, &request, error);
  interrupt_release();
  progress_end(&meter);
  const char *gaps = findings ? taro_findings_gaps(findings) : NULL;
  if (findings && (!quiet || gaps))
    taro_findings_print(findings, call->values[VERBOSE], stderr);
  bool ok = findings &&
            (!gaps || command_fail(error, TARO_MACHINE, "the campaign is incomplete: %s", gaps));
  taro_findings_destroy(findings);
  interrupt_obey();
  return ok;
}

static bool run_faults(const invocation *call, taro_error *error) {
  return run_campaign(call, taro_run_faults, error);
}

static bool run_mutants(const invocation *call, taro_error *error) {
  if (!call->values[PATCH])
    return run_campaign(call, taro_run_mutants, error);
  uint64_t id = 0;
  if (!taro_parse_count(call->values[PATCH], &id) || !id || id > UINT32_MAX)
    return command_fail(error, TARO_BAD_INPUT, "--patch %s: expected the id of a mutant",
                        call->values[PATCH]);
  return taro_write_patch(call->design, (uint32_t)id, stdout, error);
}

const command faults_command = {
    .name = "faults",
    .usage = "DESIGN [options] --inject flip|stuck",
    .summary = "run the tests again with one fault in each lane, and classify the faults",
    .groups = RUN_OPTIONS | TARO_OPTIONS_FAULTS,
    .more_options = report_options,
    .options =
        {
            [QUIET] = {"quiet", NULL, "print only warnings and errors"},
            [VERBOSE] = {"verbose", NULL, "print the sums of every instance and site"},
        },
    .run = run_faults,
};

const command mutants_command = {
    .name = "mutants",
    .usage = "SOURCE... [options]",
    .summary = "run the tests again with one edit in each lane, and list those that survive",
    .groups = RUN_OPTIONS | TARO_OPTIONS_MUTANTS,
    .more_options = report_options,
    .options =
        {
            [QUIET] = {"quiet", NULL, "print only warnings and errors"},
            [VERBOSE] = {"verbose", NULL, "also list each mutant that no test reaches"},
            [PATCH] = {"patch", "ID", "print that mutant's edit as a diff, and run nothing"},
        },
    .run = run_mutants,
};
