/* taro-sim bench: throughput at several lane counts, beside Verilator's. */
#include "taro/bench.h"

#include <inttypes.h>
#include <stdlib.h>
#include <string.h>

#include "sim/cli/command.h"

enum { LANES, WHOLE, KEEP, OUT, SKIP, TUNE, REPEAT, SECONDS, RESULTS, MODEL, SAVE_MODEL };
enum { MOST_REPEATS = 1000, MOST_SECONDS = 3600 };

static bool parse_lanes(const char *list, taro_bench_request *request, taro_error *error) {
  char *copy = strdup(list), *rest = copy;
  bool ok = true;
  for (int i = 0; ok && rest; i++)
    ok = i < TARO_BENCH_MAX_ROWS && taro_parse_count(strsep(&rest, ","), &request->lanes[i]) &&
         request->lanes[i] > (i ? request->lanes[i - 1] : 0);
  free(copy);
  return ok || command_fail(error, TARO_BAD_INPUT,
                            "--lanes %s: expected up to %d rising counts, such as 1024,65536", list,
                            TARO_BENCH_MAX_ROWS);
}

static bool parse_request(const char *const *values, taro_bench_request *request,
                          taro_error *error) {
  *request = (taro_bench_request){
      .model = values[MODEL], .tune = values[TUNE] != NULL, .folder = values[OUT]};
  if (values[SKIP] && !taro_parse_count(values[SKIP], &request->skip))
    return command_fail(error, TARO_BAD_INPUT, "--skip %s: expected a number of cycles",
                        values[SKIP]);
  if (values[REPEAT]) {
    uint64_t repeat = 0;
    if (!taro_parse_count(values[REPEAT], &repeat) || repeat < 1 || repeat > MOST_REPEATS)
      return command_fail(error, TARO_BAD_INPUT,
                          "--repeat %s: expected a whole number from 1 to %d", values[REPEAT],
                          MOST_REPEATS);
    request->repeat = (unsigned)repeat;
  }
  if (values[SECONDS]) {
    char *end = NULL;
    request->seconds = strtod(values[SECONDS], &end);
    if (*end || !(request->seconds > 0 && request->seconds <= MOST_SECONDS))
      return command_fail(error, TARO_BAD_INPUT,
                          "--seconds %s: expected a number above 0 and up to %d", values[SECONDS],
                          MOST_SECONDS);
  }
  return !values[LANES] || parse_lanes(values[LANES], request, error);
}

static double mebibytes(uint64_t bytes) {
  return (double)bytes / (1 << 20);
}

static void print_heading(const taro_bench_report *report) {
  printf("taro-sim   %s (%s), %u threads; compiled in %.2f s%s\n", report->backend,
         report->description, report->threads, report->compile_seconds,
         report->cached ? " (cached)" : "");
  const taro_bench_baseline *baseline = &report->verilator;
  if (baseline->measured)
    printf("Verilator  %s (%s); compiled in %.2f s (%s)\n", baseline->version, baseline->flags,
           baseline->compile_seconds, baseline->model_origin);
  else
    printf("Verilator  was not measured: %s\n", baseline->why_not);
  printf("Up to %" PRIu64 " cycles a lane", report->cycles);
  if (report->skip)
    printf(", less the first %" PRIu64, report->skip);
  if (report->is_whole)
    printf(", with --stagger %" PRIu64 " and --keep %s", report->stagger, report->keep);
  printf("; each figure is the best of %u%s.\n\n", report->repeat,
         report->is_whole ? ", and of whole processes" : "");
}

static void print_baseline(unsigned processes, double rate, uint64_t bytes) {
  printf("Verilator %9u %-9s %16.3f %10.1f\n", processes, processes == 1 ? "process" : "processes",
         rate / 1e6, mebibytes(bytes * processes));
}

static void print_trials(const taro_bench_report *report) {
  printf("%-21s %9s", "M lane-cycles/s at", "compile s");
  for (unsigned i = 0; i < report->row_count; i++)
    printf(" %10" PRIu64, report->rows[i].lanes);
  printf(" lanes\n");
  for (const taro_bench_trial *t = report->trials; t < report->trials + report->trial_count; t++) {
    if (!t->tile_lanes) {
      printf("%-6s was not measured: %s\n", t->form, t->why_not);
      continue;
    }
    printf("%-6s in tiles of %-3u%9.2f", t->form, t->tile_lanes, t->compile_seconds);
    for (unsigned i = 0; i < report->row_count; i++)
      printf(" %10.3f", t->rates[i] / 1e6);
    putchar('\n');
  }
  printf("Later runs take the fastest form for their number of lanes.\n\n");
}

static void print_whole_table(const taro_bench_report *report) {
  printf("%29s %16s %12s %9s %10s\n", "", "M lane-cycles/s", "mean cycles", "seconds",
         "simulating");
  for (const taro_bench_row *row = report->rows; row < report->rows + report->row_count; row++) {
    printf("taro-sim  %9" PRIu64 " %-9s %16.4f %12" PRIu64 " %9.3f %10.3f", row->lanes,
           row->lanes == 1 ? "lane" : "lanes", row->rate / 1e6, row->lane_cycles / row->lanes,
           row->seconds, row->simulate_seconds);
    if (row->failed)
      printf("  %" PRIu64 " FAILED", row->failed);
    putchar('\n');
  }
  const taro_bench_baseline *baseline = &report->verilator;
  if (!baseline->measured)
    return;
  printf("Verilator %9u %-9s %16.4f\n", 1, "process", baseline->one_rate / 1e6);
  printf("Verilator %9u %-9s %16.4f %12" PRIu64 "  in a sample of %" PRIu64 "\n",
         baseline->processes, "at a time", baseline->all_rate / 1e6,
         baseline->lane_cycles / baseline->lanes, baseline->lanes);
}

static void print_table(const taro_bench_report *report) {
  printf("%29s %16s %10s %10s %9s  %s\n", "", "M lane-cycles/s", "peak MiB", "state MiB", "seconds",
         "form");
  for (const taro_bench_row *row = report->rows; row < report->rows + report->row_count; row++) {
    printf("taro-sim  %9" PRIu64 " %-9s %16.3f %10.1f %10.1f %9.3f", row->lanes,
           row->lanes == 1 ? "lane" : "lanes", row->rate / 1e6, mebibytes(row->peak_bytes),
           mebibytes(row->state_bytes), row->seconds);
    if (row->form)
      printf("  %s, in tiles of %u", row->form, row->tile_lanes);
    putchar('\n');
  }
  const taro_bench_baseline *baseline = &report->verilator;
  if (!baseline->measured)
    return;
  print_baseline(1, baseline->one_rate, baseline->peak_bytes);
  print_baseline(baseline->processes, baseline->all_rate, baseline->peak_bytes);
}

static void print_ratios(const taro_bench_report *report) {
  printf("\nAt %" PRIu64 " lanes: %.2f times Verilator per core (%s against one process), and %.2f "
         "times Verilator on all cores.\n",
         report->rows[report->row_count - 1].lanes, report->ratio_per_core,
         strcmp(report->backend, "gpu") == 0 ? "the GPU" : "one thread", report->ratio_all_cores);
  const taro_bench_baseline *baseline = &report->verilator;
  if (baseline->has_solved)
    printf("Verilator spends %.2f%% of its time on solving constraints. Without that: %.2f times "
           "per core, and %.2f times on all cores.\n",
           100 * (1 - baseline->one_rate / baseline->one_rate_without_solver),
           report->ratio_per_core_without_solver, report->ratio_all_cores_without_solver);
}

/* The process that is timed is this program again. */
static bool run_whole(const invocation *call, taro_bench_request request, taro_bench_report *report,
                      taro_error *error) {
  size_t count = 0;
  while (call->design_words[count])
    count++;
  const char *words[count + 2];
  words[0] = "/proc/self/exe";
  memcpy((void *)(words + 1), (const void *)call->design_words, (count + 1) * sizeof *words);
  request.command = words;
  return (!call->values[KEEP] ||
          taro_options_set(call->options, "keep", call->values[KEEP], error)) &&
         taro_bench_run_whole(call->design, call->options, &request, report, error);
}

static bool check_part(const invocation *call, taro_error *error) {
  const char *given = call->values[KEEP] ? "keep" : call->values[OUT] ? "out" : NULL;
  for (size_t i = 0; taro_option_at(i); i++)
    if (taro_option_at(i)->group == TARO_OPTIONS_TESTS &&
        taro_options_get(call->options, taro_option_at(i)->name))
      given = taro_option_at(i)->name;
  return !given || command_fail(error, TARO_BAD_INPUT, "bench takes --%s only with --whole", given);
}

static bool run_bench(const invocation *call, taro_error *error) {
  const char *const *values = call->values;
  if (values[SAVE_MODEL] && (values[MODEL] || values[RESULTS] || values[TUNE]))
    return command_fail(
        error, TARO_BAD_INPUT,
        "--save-model measures nothing, so it takes no --model, --results or --tune");
  taro_options_declare_file(call->options, TARO_FILE_READ, "the model", values[MODEL]);
  taro_options_declare_file(call->options, TARO_FILE_WRITTEN, "--results", values[RESULTS]);
  taro_options_declare_file(call->options, TARO_FILE_WRITTEN, "--save-model", values[SAVE_MODEL]);
  if (values[SAVE_MODEL])
    return taro_bench_save_model(call->design, call->options, values[SAVE_MODEL], error);
  taro_bench_request request;
  taro_bench_report report;
  if (!parse_request(values, &request, error))
    return false;
  if (values[WHOLE] || taro_design_describe(call->design)->has_harness
          ? !run_whole(call, request, &report, error)
          : !check_part(call, error) ||
                !taro_bench_run(call->design, call->options, &request, &report, error))
    return false;
  print_heading(&report);
  if (report.trial_count)
    print_trials(&report);
  (report.is_whole ? print_whole_table : print_table)(&report);
  if (report.verilator.measured)
    print_ratios(&report);
  return !values[RESULTS] || taro_bench_write(&report, values[RESULTS], error);
}

const command bench_command = {
    .name = "bench",
    .usage = "DESIGN [options]",
    .summary = "measure throughput, beside Verilator",
    .groups = TARO_OPTIONS_STIMULUS | TARO_OPTIONS_TESTS | TARO_OPTIONS_ENGINE,
    .options =
        {
            [LANES] = {"lanes", "A,B,...", "the lane counts; a single L means L/16, L/4 and L"},
            [WHOLE] = {"whole", NULL, "time whole processes, with their start and their files"},
            [KEEP] = {"keep", "all|failed", "with --whole: whose files taro-sim writes"},
            [OUT] = {"out", "DIR", "with --whole: where both sides write for a moment"},
            [SKIP] = {"skip", "N", "time neither loading nor each lane's first N cycles"},
            [TUNE] = {"tune", NULL, "try each form, and remember the fastest for later runs"},
            [REPEAT] = {"repeat", "N", "take the best of N runs (default: 3)"},
            [SECONDS] = {"seconds", "S", "how long each run of Verilator lasts (default: 1)"},
            [RESULTS] = {"results", "FILE", "write the figures as JSON"},
            [MODEL] = {"model", "FILE", "use a saved model, and no Verilator"},
            [SAVE_MODEL] = {"save-model", "FILE", "write Verilator's model, and stop"},
        },
    .run = run_bench,
};
