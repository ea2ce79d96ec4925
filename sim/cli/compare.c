/* taro-sim compare: simulate here and in Verilator, and report the first difference. */
#include "taro/compare.h"

#include <inttypes.h>
#include <string.h>

#include "sim/cli/command.h"

enum { SAMPLE, PERTURB, MODEL, SAVE_MODEL, SIGNALS, SHOW, IGNORE };

static void print_option(const char *name, const char *value) {
  if (value)
    command_print_quoted(name, value);
}

/* The last value of an option is the one that counts. */
static void print_replay(const invocation *call, const taro_comparison *result) {
  const taro_difference *d = &result->first;
  fputs("  replay     taro-sim compare", stderr);
  command_print_words(call->design_words);
  command_print_words(call->option_words);
  print_option(" --model ", call->values[MODEL]);
  print_option(" --signals ", call->values[SIGNALS]);
  print_option(" --show ", call->values[SHOW]);
  print_option(" --ignore ", call->values[IGNORE]);
  print_option(" --test ", *d->test ? d->test : NULL);
  fprintf(stderr, " --backend %s", result->backend);
  if (d->needs_batch)
    fprintf(stderr, " --sample %" PRIu64, result->compared);
  else
    fprintf(stderr, " --seed %" PRIu64 " --lanes 1", d->seed);
  if (call->values[PERTURB])
    fputs(" --perturb", stderr);
  fputc('\n', stderr);
}

static void print_difference(const invocation *call, const taro_comparison *result) {
  const taro_difference *d = &result->first;
  fprintf(stderr, "DIFFERENT from Verilator in %" PRIu64 " of %" PRIu64 " lanes; the first is\n",
          result->differing, result->compared);
  if (*d->test)
    fprintf(stderr, "  test       %s\n", d->test);
  fprintf(stderr, "  seed       %" PRIu64 "%s\n", d->seed,
          d->needs_batch ? " (it agrees when it runs alone and traced)" : "");
  if (!taro_design_describe(call->design)->has_harness)
    fprintf(stderr, "  cycle      %" PRIu64 "\n", d->cycle);
  if (d->eval)
    fprintf(stderr, "  eval       %" PRIu64 "\n", d->eval);
  if (*d->time)
    fprintf(stderr, "  time       %s\n", d->time);
  fprintf(stderr, "  signal     %s\n", d->signal);
  fprintf(stderr, "  taro-sim   %s\n", d->ours);
  fprintf(stderr, "  Verilator  %s\n", d->verilator);
  print_replay(call, result);
  if (taro_design_describe(call->design)->has_harness && strcmp(d->signal, "printed text") == 0)
    fputs("\n--ignore REGEX leaves out lines that differ from run to run\n", stderr);
  if (*d->view)
    fprintf(stderr, "\n%s", d->view);
  if (*d->known)
    fprintf(
        stderr,
        "\nVerilator is known to differ on these, which the design has (see docs/compare.md):\n%s",
        d->known);
}

static void print_scope(const taro_comparison *result) {
  fprintf(stderr, "compared %" PRIu64 " of %" PRIu64 " lanes on %s with Verilator's model (%s): ",
          result->compared, result->lanes, result->backend, result->model_origin);
  fprintf(stderr, "%" PRIu64 " %s", result->lane_cycles,
          result->compared == 1 ? "cycles" : "lane-cycles");
  for (taro_verdict verdict = TARO_LIMIT; verdict <= TARO_FAIL; verdict++)
    if (result->verdicts[verdict])
      fprintf(stderr, ", %" PRIu64 " %s", result->verdicts[verdict], taro_verdict_name(verdict));
  fputc('\n', stderr);
  if (result->absent_signals)
    fprintf(stderr, "not compared, since Verilator's trace lacks them: %u signals: %s\n",
            result->absent_signals, result->absent_names);
}

static bool run_compare(const invocation *call, taro_error *error) {
  const char *const *values = call->values;
  if (values[SAVE_MODEL] && (values[MODEL] || values[SAMPLE] || values[PERTURB]))
    return command_fail(error, TARO_BAD_INPUT,
                        "--save-model compares nothing, so it takes no --model, --sample or "
                        "--perturb");
  taro_options_declare_file(call->options, TARO_FILE_READ, "the model", values[MODEL]);
  taro_options_declare_file(call->options, TARO_FILE_WRITTEN, "--save-model", values[SAVE_MODEL]);
  if (values[SAVE_MODEL])
    return taro_compare_save_model(call->design, call->options, values[SIGNALS], values[SAVE_MODEL],
                                   error);
  taro_compare_request request = {.perturb = values[PERTURB],
                                  .model = values[MODEL],
                                  .signals = values[SIGNALS],
                                  .show = values[SHOW],
                                  .ignore = values[IGNORE]};
  if (values[SAMPLE] && (!taro_parse_count(values[SAMPLE], &request.sample) || !request.sample))
    return command_fail(error, TARO_BAD_INPUT, "--sample %s: expected a whole number from 1",
                        values[SAMPLE]);
  taro_comparison result;
  if (!taro_compare(call->design, call->options, &request, &result, error))
    return false;
  print_scope(&result);
  if (result.differing) {
    print_difference(call, &result);
    return command_fail(error, TARO_FAILED, "%s", "");
  }
  fputs("IDENTICAL: ", stderr);
  if (request.signals)
    fprintf(stderr, "%u signals at every time step, ", result.signals);
  if (taro_design_describe(call->design)->has_harness)
    fprintf(stderr,
            "every port after each of %" PRIu64 " eval%s, the printed text and the exit status\n",
            result.evals, result.evals == 1 ? "" : "s");
  else
    fputs("every output in every cycle, the printed text and the verdict\n", stderr);
  return true;
}

const command compare_command = {
    .name = "compare",
    .usage = "DESIGN [options]",
    .summary = "simulate here and in Verilator, and compare",
    .groups =
        TARO_OPTIONS_STIMULUS | TARO_OPTIONS_TESTS | TARO_OPTIONS_ENGINE | TARO_OPTIONS_VARIATION,
    .options =
        {
            [SAMPLE] = {"sample", "N", "compare only N lanes, spread up to the last"},
            [PERTURB] = {"perturb", NULL, "flip one output bit in one cycle, to see a failure"},
            [MODEL] = {"model", "FILE", "use a saved model, and no Verilator"},
            [SAVE_MODEL] = {"save-model", "FILE", "write Verilator's model, and stop"},
            [SIGNALS] = {"signals", "all|GLOB,...", "compare internal signals too, with its trace"},
            [SHOW] = {"show", "GLOB,...", "draw these signals beside a difference"},
            [IGNORE] = {"ignore", "REGEX",
                        "leave out a harness's lines that match, such as timings"},
        },
    .run = run_compare,
};
