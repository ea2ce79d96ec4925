/* taro-sim DESIGN: simulates, and prints the summary. */
#include <errno.h>
#include <inttypes.h>
#include <string.h>

#include "sim/cli/interrupt.h"
#include "sim/cli/progress.h"
#include "sim/cli/verdicts.h"

enum { OUTPUTS_SHOWN = 8, WIDEST_SHOWN = 256 };
enum { QUIET, VERBOSE, PROFILE };

/* A run that is shorter is not worth tuning. */
#define ADVICE_SECONDS 1.0

static bool lists_tests(const invocation *call) {
  return taro_options_get(call->options, "tests") || taro_options_get(call->options, "programs");
}

static void print_first_lane(const invocation *call, const taro_lane *lane) {
  const taro_port *ports = taro_design_describe(call->design)->outputs;
  const uint32_t *limbs = lane->outputs;
  verdicts_print_lane(lane, lists_tests(call));
  fprintf(stderr, ": %s after %" PRIu64 " cycle%s", taro_verdict_name(lane->verdict), lane->cycles,
          plural(lane->cycles, "s"));
  for (int i = 0; ports[i].name; limbs += (ports[i++].width + 31) / 32) {
    if (i == OUTPUTS_SHOWN || ports[i].width > WIDEST_SHOWN) {
      fputs(", ...", stderr);
      break;
    }
    fprintf(stderr, ", %s=", ports[i].name);
    for (uint32_t digit = (ports[i].width + 3) / 4; digit-- > 0;)
      fprintf(stderr, "%x", limbs[digit / 8] >> digit % 8 * 4 & 15);
  }
  fputc('\n', stderr);
}

static void print_command(const invocation *call, const char *name, const char *const *words) {
  command_print_quoted("", program_invocation_name);
  fputs(name, stderr);
  command_print_words(call->design_words);
  command_print_words(words);
  fputc('\n', stderr);
}

static void print_failures(const invocation *call, taro_sim *sim, const taro_summary *summary) {
  size_t shown = 0;
  for (; shown < summary->cause_count && (shown < CAUSES_SHOWN || summary->causes[shown].waves);
       shown++) {
    const taro_cause *cause = &summary->causes[shown];
    verdicts_print_cause(cause, lists_tests(call));
    verdicts_print_last_lines(&cause->earliest);
    if (summary->lanes == 1 && !cause->waves)
      continue;
    if (cause->waves)
      fprintf(stderr, "  waves      %s\n", cause->waves);
    const char *const *words = taro_sim_replay_words(sim, &cause->earliest);
    fputs("  replay     ", stderr);
    print_command(call, "", words);
    if (taro_sim_describe(sim)->streams)
      continue;
    fputs("  Verilator  ", stderr);
    print_command(call, " compare", words);
  }
  verdicts_print_unshown(shown, summary->cause_count);
}

/* The form is printed if a long run leaves most of a tile empty, or if `bench --tune` chose it,
 * which the user may want to repeat. */
static void print_form(const invocation *call, const taro_sim_facts *facts,
                       const taro_summary *summary) {
  bool is_wasteful = summary->simulate_seconds >= ADVICE_SECONDS && summary->lanes > 1 &&
                     2 * summary->lanes <= facts->tile_lanes;
  if (!facts->form ||
      !(call->values[VERBOSE] || is_wasteful || strstr(facts->form_reason, "--tune")))
    return;
  fprintf(stderr, "form: %s, in tiles of %u lane%s; %s", facts->form, facts->tile_lanes,
          plural(facts->tile_lanes, "s"), facts->form_reason);
  if (is_wasteful)
    fprintf(stderr, "; --lanes %u would take about as long", facts->tile_lanes);
  fputc('\n', stderr);
}

static void print_schedule(const invocation *call, const taro_sim_facts *facts,
                           const taro_summary *summary) {
  static const char *const advice[TARO_PHASE_COUNT] = {
      [TARO_PHASE_SETUP] = "lanes share their time-zero code unless it depends on the seed",
      [TARO_PHASE_STIMULUS] = "the host makes inputs more slowly than the kernel takes them",
      [TARO_PHASE_TRANSFER] = "drive and check fewer ports from the host",
      [TARO_PHASE_CHECKING] = "the testbench's checks or the final blocks take the most time",
      [TARO_PHASE_OUTPUT] = "print less, call the host less, or take fewer waves",
  };
  const char *tip = summary->simulate_seconds >= ADVICE_SECONDS ? advice[summary->bound] : NULL;
  if (!call->values[VERBOSE] && !tip)
    return;
  fprintf(stderr,
          "schedule: %u batch%s of %u lane%s on %u worker%s, windows of %u cycle%s in rings of %u; "
          "bound by %s%s%s\n",
          summary->batches, plural(summary->batches, "es"), summary->batch,
          plural(summary->batch, "s"), facts->threads, plural(facts->threads, "s"), summary->window,
          plural(summary->window, "s"), summary->ring, taro_phase_name(summary->bound),
          tip ? ": " : "", tip ?: "");
}

static void print_times(const invocation *call, const taro_sim_facts *facts,
                        const taro_summary *summary) {
  fprintf(stderr, "time: design %.3f s, compile %.3f s%s",
          taro_design_describe(call->design)->seconds, facts->compile_seconds,
          facts->cached ? " (cached)" : "");
  if (facts->start_seconds > 0)
    fprintf(stderr, ", CUDA start-up %.3f s", facts->start_seconds);
  fprintf(stderr, ", prepare %.3f s, simulate %.3f s", summary->prepare_seconds,
          summary->simulate_seconds);
  if (summary->wave_seconds > 0)
    fprintf(stderr, ", waves %.3f s more", summary->wave_seconds);
  if (summary->replay_seconds > 0)
    fprintf(stderr, ", files of failed lanes %.3f s more", summary->replay_seconds);
  double rate = (double)summary->lane_cycles / summary->simulate_seconds / 1e6;
  fprintf(stderr, "\nspeed: %.*f million lane-cycles per second\n", rate < 10 ? 3 : 1, rate);
}

static void print_details(const invocation *call, const taro_sim_facts *facts,
                          const taro_results *results) {
  const taro_summary *summary = taro_results_summary(results);
  if (summary->simulate_seconds > 0) {
    fprintf(stderr, "back end: %s (%s); %s\n", facts->backend, facts->description, facts->reason);
    print_form(call, facts, summary);
    print_schedule(call, facts, summary);
    print_times(call, facts, summary);
    if (summary->advice && (summary->simulate_seconds >= ADVICE_SECONDS || call->values[VERBOSE]))
      fprintf(stderr, "slow: %s\n", summary->advice);
  }
  if (summary->resumed)
    fprintf(stderr, "resumed: %" PRIu64 " of %" PRIu64 " lanes had already ended\n",
            summary->resumed, summary->lanes);
  taro_lane first = summary->lanes ? taro_results_lane(results, 0) : (taro_lane){0};
  if (first.ended)
    print_first_lane(call, &first);
  verdicts_print_coverage(summary->coverage);
  if (summary->cover_set)
    fprintf(stderr, "%" PRIu64 " lane%s can cover as much: run %s with --only\n",
            summary->cover_set, plural(summary->cover_set, "s"),
            taro_options_get(call->options, "cover-set"));
  if (lists_tests(call))
    verdicts_print_tests(summary->tests, summary->test_count, call->values[VERBOSE]);
}

static bool is_quiet(const invocation *call, const taro_sim *sim) {
  return call->values[QUIET] || (taro_sim_describe(sim)->quiet && !call->values[VERBOSE]);
}

/* Under --init random, equal signatures are the good outcome, so they get no warning. */
static void print_summary(const invocation *call, const taro_sim *sim,
                          const taro_results *results) {
  const taro_summary *summary = taro_results_summary(results);
  if (strcmp(taro_options_get(call->options, "init") ?: "", "random") != 0)
    verdicts_print_sameness(summary->tests, summary->test_count, lists_tests(call));
  if (!is_quiet(call, sim))
    print_details(call, taro_sim_describe(sim), results);
  if (call->values[PROFILE])
    fputs(summary->profile
              ?: "profile: there is no kernel, or it has one domain, or it ran no cycle\n",
          stderr);
  if (!is_quiet(call, sim) || summary->failed || summary->cut)
    verdicts_print_counts(summary->verdicts);
  verdicts_print_hung(summary->tests, summary->test_count, lists_tests(call));
  if (summary->cut)
    fprintf(stderr, "CUT before all %" PRIu64 " lanes had ended: %s%s\n", summary->lanes,
            summary->cut, summary->can_resume ? "; add --resume to go on" : "");
}

/* Warnings come before the run, which may be long, if they are known by then. Other notes wait for
 * the summary, so that an error stands alone. Returns how many notes there are. */
static size_t print_notes(const char *const *notes, size_t first_warning, bool others) {
  size_t i = 0;
  for (; notes[i]; i++)
    if (strncmp(notes[i], "warning:", strlen("warning:")) == 0 ? i >= first_warning : others)
      fprintf(stderr, "%s\n", notes[i]);
  return i;
}

/* As with a merge, lanes that are not known to have run never add up to a success. */
static bool judge(const taro_summary *summary, taro_error *error) {
  if (summary->overflow)
    return command_fail(error, TARO_MACHINE, "%s", summary->overflow);
  if (summary->gaps)
    return command_fail(error, summary->failed ? TARO_FAILED : TARO_BAD_INPUT,
                        "the run is incomplete, since %s", summary->gaps);
  return !summary->failed || command_fail(error, TARO_FAILED, "%s", "");
}

/* Failures are listed before their waves are made, which may take long, and stand if that fails. */
static bool conclude(const invocation *call, taro_sim *sim, taro_results *results, bool replays,
                     taro_error *error) {
  const taro_summary *summary = taro_results_summary(results);
  fputs(taro_results_views(results), stderr);
  print_summary(call, sim, results);
  if (replays)
    taro_sim_plan_replays(sim, results);
  print_failures(call, sim, summary);
  if (taro_sim_replay_failures(sim, results, error))
    return judge(summary, error);
  fprintf(stderr, "taro-sim: the waves of the failures were not written: %s\n", error->message);
  return command_fail(error, error->status == TARO_MACHINE ? TARO_MACHINE : TARO_FAILED, "%s", "");
}

static bool simulate(const invocation *call, taro_error *error) {
  taro_sim *sim = taro_sim_create(call->design, call->options, error);
  if (!sim)
    return false;
  size_t early_notes = print_notes(taro_sim_describe(sim)->notes, 0, false);
  bool quiet = is_quiet(call, sim);
  if (quiet)
    taro_options_watch_compiling(call->options, NULL, NULL);
  progress_meter meter = progress_start();
  taro_run run = {.dumps = true,
                  .summary_only = true,
                  .print = progress_print_text,
                  .progress = quiet ? NULL : progress_show,
                  .context = &meter,
                  .journal = true,
                  .signal = interrupt_catch(),
                  .allows_overflow = true,
                  .program = program_invocation_name,
                  .design_words = call->design_words};
  taro_results *results = taro_sim_run(sim, &run, error);
  bool has_waves =
      results && (*run.signal || taro_sim_write_reference_waves(sim, run.signal, error));
  interrupt_release();
  progress_end(&meter);
  if (results)
    print_notes(taro_sim_describe(sim)->notes, early_notes, !quiet);
  taro_error unwritten = *error;
  bool ok = results && conclude(call, sim, results, !*run.signal, error);
  if (!has_waves)
    *error = unwritten;
  ok &= has_waves;
  bool has_run = results != NULL;
  taro_results_destroy(results);
  taro_sim_destroy(sim); /* which ends a compiler that is still running */
  if (has_run)
    interrupt_obey();
  return ok;
}

const command simulate_command = {
    .name = "",
    .usage = "DESIGN [options] [+plusarg...]",
    .summary = "simulate many stimuli of a design at once",
    .groups = TARO_OPTIONS_STIMULUS | TARO_OPTIONS_TESTS | TARO_OPTIONS_REGRESSION |
              TARO_OPTIONS_TESTBENCH | TARO_OPTIONS_ENGINE | TARO_OPTIONS_OUTPUT |
              TARO_OPTIONS_VARIATION,
    .options =
        {
            [QUIET] = {"quiet", NULL,
                       "print only the design's text, warnings, failures and errors"},
            [VERBOSE] = {"verbose", NULL,
                         "also print the form, the schedule and every test's counts"},
            [PROFILE] = {"profile", NULL, "print each domain's share of the kernel's time"},
        },
    .run = simulate,
};
