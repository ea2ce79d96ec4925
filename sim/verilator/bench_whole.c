/* Timing whole processes on both sides: one of taro-sim for all lanes, and one of Verilator's model
 * for each lane. Both write the lanes' logs and files, to the same scratch folder. */
#include <fcntl.h>
#include <inttypes.h>
#include <string.h>
#include <unistd.h>

#include "sim/base/clock.h"
#include "sim/base/file.h"
#include "sim/regress/report/report.h"
#include "sim/run/simulation.h"
#include "sim/verilator/bench.h"
#include "sim/verilator/farm.h"

/* With 32 groups, the last starts after a thirtieth of a lane's cycles. */
enum { STAGGERS_IN_A_LANE = 1000 };

/* With random values of its own, Verilator takes other paths, but not ones so much shorter. */
enum { FAR_SHORTER = 20 };

typedef struct {
  arena arena;
  const taro_bench_request *request;
  taro_bench_report *figures;
  taro_error *error;
  taro_options *options;
  taro_sim *sim;
  const char *scratch;
  farm_lane *lanes; /* an stb_ds array: those of the latest run */
  uint32_t test;    /* of the last of them */
  taro_bench_row row;
} whole_bench;

static bool set_count(whole_bench *w, const char *name, uint64_t count) {
  return taro_options_set(w->options, name, arena_printf(&w->arena, "%" PRIu64, count), w->error);
}

static uint64_t longest_limit(const taro_sim *sim) {
  uint64_t longest = 0;
  array_each (t, sim->bound.tests)
    longest = t->cycles > longest ? t->cycles : longest;
  return longest;
}

/* Reaching the limit is how a benchmark's lanes end, and no reason to replay them. */
static bool complete_options(whole_bench *w, const taro_design *opened, uint64_t lanes) {
  taro_sim_destroy(w->sim);
  w->sim = NULL;
  if ((lanes && !set_count(w, "lanes", lanes)) || !set_count(w, "replays", 0) ||
      !taro_options_set(w->options, "allow-limit", NULL, w->error) ||
      !taro_options_set(w->options, "no-dump", NULL, w->error) ||
      (!taro_options_get(w->options, "cycles") && !set_count(w, "cycles", BENCH_DEFAULT_CYCLES)))
    return false;
  w->sim = taro_sim_create(opened, w->options, w->error);
  if (!w->sim || taro_options_get(w->options, "stagger"))
    return w->sim;
  return set_count(w, "stagger", longest_limit(w->sim) / STAGGERS_IN_A_LANE | 1);
}

/* Empties it, and waits for the disk, so that a run does not pay for the files of the one before.
 */
static const char *clear_folder(whole_bench *w) {
  const char *folder = arena_printf(&w->arena, "%s/out", w->scratch);
  file_remove_tree(folder);
  int scratch = open(w->scratch, O_RDONLY | O_CLOEXEC);
  if (scratch >= 0) {
    syncfs(scratch);
    close(scratch);
  }
  return file_make_folder(folder, 0777, w->error) ? folder : NULL;
}

/* Verilator's model knows no pass or fail condition, so it stops where one ended our lane. */
static void take_lane(void *context, const report_lane *ended, uint32_t output_limbs) {
  (void)output_limbs;
  whole_bench *w = context;
  const taro_lane *lane = &ended->lane;
  const test *tests = w->sim->bound.tests;
  while (w->test + 1 < array_count(tests) && strcmp(tests[w->test].name, lane->test) != 0)
    w->test++;
  const test *t = &tests[w->test];
  bool has_exited = design_has_harness(w->sim->bound.design) && lane->verdict != TARO_LIMIT;
  uint64_t limit = t->conditions ? lane->cycles : has_exited ? 0 : t->cycles;
  arrput(w->lanes, ((farm_lane){t, lane->seed, limit, lane->cycles, lane->verdict == TARO_PASS}));
  w->row.lanes++;
  w->row.lane_cycles += lane->cycles;
  w->row.failed += lane->message != NULL;
}

static const char **list_words(whole_bench *w, const char *folder, const char *results) {
  const char **words = NULL;
  array_append_words(&words, w->request->command);
  array_each (s, w->options->settings)
    if (!s->is_default)
      arrput(words, setting_word(&w->arena, s));
  arrput(words, arena_printf(&w->arena, "--out=%s", folder));
  arrput(words, arena_printf(&w->arena, "--results=%s", results));
  arrput(words, "--quiet");
  arrput(words, NULL);
  return words;
}

static const char *last_line(char *text) {
  size_t size = strlen(text);
  while (size && text[size - 1] == '\n')
    text[--size] = '\0';
  return strrchr(text, '\n') ? strrchr(text, '\n') + 1 : text;
}

static bool time_process(whole_bench *w) {
  const char *folder = clear_folder(w);
  if (!folder)
    return false;
  const char *results = arena_printf(&w->arena, "%s/results.json", folder);
  const char **words = list_words(w, folder, results);
  process_result ended;
  double start = clock_seconds();
  bool ok = process_run(&w->arena, words, NULL, &ended, w->error);
  w->row = (taro_bench_row){.seconds = clock_seconds() - start};
  arrfree(words);
  if (ok && ended.status != TARO_OK && ended.status != TARO_FAILED)
    return error_set(w->error, ended.status == TARO_BAD_INPUT ? TARO_BAD_INPUT : TARO_MACHINE,
                     "the run that is timed ended with status %d: %s", ended.status,
                     last_line(ended.output));
  array_clear(w->lanes);
  w->test = 0;
  report read;
  report_taker taker = {.whole = true, .take_lane = take_lane, .context = w};
  if (!ok || !report_read(&w->arena, results, &taker, &read, w->error))
    return false;
  w->row.simulate_seconds = read.simulate_seconds;
  w->row.rate = (double)w->row.lane_cycles / w->row.seconds;
  w->row.form = taro_sim_describe(w->sim)->form;
  w->row.tile_lanes = taro_sim_describe(w->sim)->tile_lanes;
  return w->row.lane_cycles ||
         error_set(w->error, TARO_BAD_INPUT, "no lane ran a cycle, so there is no rate to measure");
}

/* Compiling here fills the cache for the processes that are timed. */
static bool measure_row(whole_bench *w, const taro_design *opened, uint64_t lanes) {
  taro_bench_report *figures = w->figures;
  if (!complete_options(w, opened, lanes) || !bench_begin(w->sim, w->request, figures, w->error))
    return false;
  taro_bench_row *best = &figures->rows[figures->row_count++];
  for (unsigned i = 0; i < figures->repeat; i++) {
    /* The first run to replay a failure compiles the kernel that writes its files. */
    if (!time_process(w) ||
        (i == 0 && w->row.failed && w->sim->settings.keeps_only_failed && !time_process(w)))
      return false;
    *best = w->row.rate > best->rate ? w->row : *best;
  }
  return true;
}

static bool measure_farm(whole_bench *w, const runner_source *source, bool on_all_cores) {
  taro_bench_baseline *baseline = &w->figures->verilator;
  farm f = {source, w->lanes, clear_folder(w), bench_seconds(w->request)};
  farm_outcome outcome;
  if (!f.folder || !farm_run(&f, on_all_cores ? baseline->processes : 1, &outcome, w->error))
    return false;
  if (on_all_cores && outcome.cycles < outcome.our_cycles / FAR_SHORTER)
    return error_set(w->error, TARO_BAD_INPUT,
                     "Verilator's lanes end after %" PRIu64
                     " cycles on average and ours after %" PRIu64
                     ", so their rates do not compare: see whether the testbench passes there",
                     outcome.cycles / outcome.lanes, outcome.our_cycles / outcome.lanes);
  if (on_all_cores && outcome.rate > baseline->all_rate) {
    baseline->lanes = outcome.lanes;
    baseline->lane_cycles = outcome.cycles;
    baseline->peak_bytes = outcome.peak_bytes;
  }
  bench_note_rates(baseline, on_all_cores, outcome.rate, outcome.rate_without_solver);
  return true;
}

/* Verilator's model can stop a harness only by counting the rises of a port. */
static void check_limits(const whole_bench *w, const model_recipe *recipe) {
  taro_bench_baseline *baseline = &w->figures->verilator;
  if (!baseline->measured || !design_has_harness(recipe->design) || recipe->counted_name)
    return;
  array_each (lane, w->lanes)
    if (lane->limit)
      *baseline = (taro_bench_baseline){
          .why_not = "the harness does not end by itself, and its clock is no port"};
}

/* A saved model that does not fit is refused before any run. */
static bool measure(whole_bench *w, const taro_design *opened) {
  const uint64_t *lanes = w->request->lanes;
  taro_bench_report *figures = w->figures;
  taro_bench_baseline *baseline = &figures->verilator;
  if (!complete_options(w, opened, lanes[0]))
    return false;
  runner_source source = {.sim = w->sim};
  if (!bench_open_model(&w->arena, &source, w->request, figures, w->error))
    return false;
  for (unsigned i = 0; i == 0 || (i < TARO_BENCH_MAX_ROWS && lanes[i]); i++)
    if (!measure_row(w, opened, lanes[i]))
      return false;
  figures->cycles = longest_limit(w->sim);
  figures->stagger = settings_find(w->options->settings, OPTION_STAGGER)->count;
  figures->keep = w->sim->settings.keeps_only_failed ? "failed" : "all";
  source.sim = w->sim;
  check_limits(w, &source.recipe);
  for (unsigned i = 0; baseline->measured && i < figures->repeat; i++)
    if (!measure_farm(w, &source, false) || !measure_farm(w, &source, true))
      return false;
  bench_set_ratios(figures);
  return true;
}

bool taro_bench_run_whole(const taro_design *opened, const taro_options *options,
                          const taro_bench_request *request, taro_bench_report *figures,
                          taro_error *error) {
  if (!request->command || request->skip || request->tune)
    return error_set(error, TARO_BAD_INPUT, "%s",
                     request->command
                         ? "--whole times all of a run, so it takes no --skip or --tune"
                         : "timing a whole process needs its command");
  *figures = (taro_bench_report){.is_whole = true};
  whole_bench w = {.request = request, figures, error, options_copy(options, error)};
  if (!request->folder || file_make_folder(request->folder, 0777, error))
    w.scratch = file_make_scratch(&w.arena, request->folder ?: ".", error);
  bool ok = w.scratch && measure(&w, opened);
  if (w.scratch)
    file_remove_tree(w.scratch);
  arrfree(w.lanes);
  taro_sim_destroy(w.sim);
  taro_options_destroy(w.options);
  arena_free(&w.arena);
  return ok;
}
