/* taro-sim DESIGN: simulates, and prints the summary. */
#include <inttypes.h>
#include <string.h>

#include "sim/cli/command.h"

enum { OUTPUTS_SHOWN = 8, WIDEST_SHOWN = 256 };

static void print_text(void *context, const char *text, size_t size) {
  fwrite(text, 1, size, context);
  fflush(context);
}

static const char *plural(uint64_t count, const char *ending) {
  return count == 1 ? "" : ending;
}

static void print_lane_name(const invocation *call, const taro_lane *lane) {
  if (taro_options_get(call->options, "tests"))
    fprintf(stderr, "test %s, ", lane->test);
  fprintf(stderr, "seed %" PRIu64, lane->seed);
}

static void print_first_lane(const invocation *call, const taro_lane *lane) {
  const taro_port *ports = taro_design_describe(call->design)->outputs;
  const uint32_t *limbs = lane->outputs;
  print_lane_name(call, lane);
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

static void print_failures(const invocation *call, const taro_results *results) {
  const taro_summary *summary = taro_results_summary(results);
  for (uint64_t i = 0; i < summary->failed && i < TARO_FAILURES_LISTED; i++) {
    taro_lane lane = taro_results_lane(results, summary->failures[i]);
    fputs("FAIL ", stderr);
    print_lane_name(call, &lane);
    fprintf(stderr, ", after %" PRIu64 " cycle%s: %s\n", lane.cycles, plural(lane.cycles, "s"),
            lane.message ? lane.message : "it ended without $finish");
  }
  if (summary->failed > TARO_FAILURES_LISTED)
    fprintf(stderr, "and %" PRIu64 " more\n", summary->failed - TARO_FAILURES_LISTED);
  if (summary->failed && summary->lanes > 1 && !taro_options_get(call->options, "tests"))
    fprintf(stderr, "to replay the first, add: --seed %" PRIu64 " --lanes 1 --vcd fail.vcd\n",
            taro_results_lane(results, summary->failures[0]).seed);
}

static void print_times(const invocation *call, const taro_sim_facts *facts,
                        const taro_summary *summary) {
  fprintf(stderr,
          "schedule: %u batch%s of %u lane%s on %u worker%s, windows of %u cycle%s in rings of %u; "
          "bound by %s\n",
          summary->batches, plural(summary->batches, "es"), summary->batch,
          plural(summary->batch, "s"), facts->threads, plural(facts->threads, "s"), summary->window,
          plural(summary->window, "s"), summary->ring, taro_phase_name(summary->bound));
  fprintf(stderr, "time: design %.3f s, compile %.3f s%s",
          taro_design_describe(call->design)->seconds, facts->compile_seconds,
          facts->cached ? " (cached)" : "");
  if (facts->start_seconds > 0)
    fprintf(stderr, ", CUDA start-up %.3f s", facts->start_seconds);
  fprintf(stderr, ", prepare %.3f s, simulate %.3f s", summary->prepare_seconds,
          summary->simulate_seconds);
  if (summary->wave_seconds > 0)
    fprintf(stderr, ", waves %.3f s more", summary->wave_seconds);
  double rate = (double)summary->lane_cycles / summary->simulate_seconds / 1e6;
  fprintf(stderr, "\nspeed: %.*f million lane-cycles per second\n", rate < 10 ? 3 : 1, rate);
}

static void print_summary(const invocation *call, const taro_sim_facts *facts,
                          const taro_results *results) {
  const taro_summary *summary = taro_results_summary(results);
  taro_lane first = taro_results_lane(results, 0);
  fprintf(stderr, "back end: %s (%s); %s\n", facts->backend, facts->description, facts->reason);
  print_times(call, facts, summary);
  fputs(taro_results_views(results), stderr);
  print_first_lane(call, &first);
  fprintf(stderr, "%" PRIu64 " lane%s: %" PRIu64 " pass, %" PRIu64 " fail, %" PRIu64 " limit\n",
          summary->lanes, plural(summary->lanes, "s"), summary->verdicts[TARO_PASS],
          summary->verdicts[TARO_FAIL], summary->verdicts[TARO_LIMIT]);
  print_failures(call, results);
}

/* Warnings come before the run, which may be long. Other notes wait for the summary, so that an
 * error stands alone. */
static void print_notes(const char *const *notes, bool warnings) {
  for (; *notes; notes++)
    if ((strncmp(*notes, "warning:", strlen("warning:")) == 0) == warnings)
      fprintf(stderr, "%s\n", *notes);
}

static bool simulate(const invocation *call, taro_error *error) {
  taro_sim *sim = taro_sim_create(call->design, call->options, error);
  if (!sim)
    return false;
  const taro_sim_facts *facts = taro_sim_describe(sim);
  print_notes(facts->notes, true);
  taro_run run = {.dumps = true, .summary_only = true, .print = print_text, .context = stdout};
  taro_results *results = taro_sim_run(sim, &run, error);
  bool ok = results != NULL;
  if (ok) {
    print_notes(facts->notes, false);
    print_summary(call, facts, results);
    if (taro_results_summary(results)->failed)
      ok = command_fail(error, TARO_FAILED, "%s", "");
  }
  taro_results_destroy(results);
  taro_sim_destroy(sim);
  return ok;
}

const command simulate_command = {
    .name = "",
    .usage = "DESIGN [options] [+plusarg...]",
    .summary = "simulate many stimuli of a design at once",
    .groups =
        TARO_OPTIONS_STIMULUS | TARO_OPTIONS_TESTBENCH | TARO_OPTIONS_ENGINE | TARO_OPTIONS_OUTPUT,
    .run = simulate,
};
