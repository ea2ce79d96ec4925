/* Measuring our rate at several lane counts, and then Verilator's. */
#include "sim/verilator/bench.h"

#include <inttypes.h>
#include <math.h>
#include <string.h>

#include "sim/frontend/frontend.h"
#include "sim/run/simulation.h"
#include "sim/run/tuned.h"
#include "sim/verilator/harness/peak.h"

enum {
  DEFAULT_REPEAT = 3,
  DEFAULT_GPU_LANES = 65536,
  DEFAULT_CPU_LANES = 4096,
  DEFAULT_INTERP_LANES = 16,
};

static bool on_gpu(const taro_bench_report *report) {
  return strcmp(report->backend, "gpu") == 0;
}

static unsigned lane_counts(const taro_bench_request *request) {
  unsigned count = 0;
  while (count < TARO_BENCH_MAX_ROWS && request->lanes[count])
    count++;
  return count;
}

/* A single count is measured after a sixteenth and a quarter of it. */
static void plan_rows(const taro_bench_request *request, taro_bench_report *report) {
  unsigned count = lane_counts(request);
  if (count > 1) {
    for (; report->row_count < count; report->row_count++)
      report->rows[report->row_count].lanes = request->lanes[report->row_count];
    return;
  }
  uint64_t most = count                                 ? request->lanes[0]
                  : on_gpu(report)                      ? DEFAULT_GPU_LANES
                  : strcmp(report->backend, "cpu") == 0 ? DEFAULT_CPU_LANES
                                                        : DEFAULT_INTERP_LANES;
  for (int shift = 4; shift >= 0; shift -= 2)
    if (most >> shift)
      report->rows[report->row_count++].lanes = most >> shift;
}

/* The best of several runs of the row's lanes, each up to that cycle. */
static bool time_lanes(taro_sim *sim, unsigned repeat, uint64_t cycles, taro_bench_row *row,
                       taro_error *error) {
  for (unsigned i = 0; i < repeat; i++) {
    taro_run run = {.lanes = row->lanes, .cycles = cycles};
    size_t designs = arrlenu(sim->roomier);
    taro_results *results = taro_sim_run(sim, &run, error);
    if (results && arrlenu(sim->roomier) > designs) { /* it is not timed as it finds its room */
      taro_results_destroy(results);
      results = taro_sim_run(sim, &run, error);
    }
    if (!results)
      return false;
    const taro_summary *summary = taro_results_summary(results);
    if (i == 0 || summary->simulate_seconds < row->seconds)
      row->seconds = summary->simulate_seconds;
    row->lane_cycles = summary->lane_cycles;
    row->state_bytes = taro_sim_describe(sim)->lane_bytes * summary->batch * summary->batches;
    taro_results_destroy(results);
  }
  return true;
}

/* Batches overlap, so no one moment ends the skipped cycles. They are timed in runs of their own,
 * and taken off. */
static bool take_off_skipped(taro_sim *sim, const taro_bench_report *report, taro_bench_row *row,
                             taro_error *error) {
  taro_bench_row start = {.lanes = row->lanes};
  if (!time_lanes(sim, report->repeat, report->skip, &start, error))
    return false;
  row->lane_cycles -= start.lane_cycles;
  row->seconds -= start.seconds;
  row->skipped_seconds = start.seconds;
  if (!row->lane_cycles)
    return error_set(error, TARO_BAD_INPUT, "--skip %" PRIu64 ": every lane has ended by then",
                     report->skip);
  return row->seconds > 0 ||
         error_set(error, TARO_BAD_INPUT,
                   "--skip %" PRIu64 ": the cycles after it are too few to time; raise --cycles",
                   report->skip);
}

static bool measure_row(taro_sim *sim, const taro_bench_report *report, taro_bench_row *row,
                        taro_error *error) {
  if (!time_lanes(sim, report->repeat, report->cycles, row, error))
    return false;
  if (!row->lane_cycles)
    return error_set(error, TARO_BAD_INPUT, "no lane ran a cycle, so there is no rate to measure");
  if (report->skip && !take_off_skipped(sim, report, row, error))
    return false;
  row->peak_bytes = peak_bytes();
  row->rate = (double)row->lane_cycles / row->seconds;
  row->form = taro_sim_describe(sim)->form;
  row->tile_lanes = taro_sim_describe(sim)->tile_lanes;
  return true;
}

/* Measures the simulation at each count, as the report's next trial, and keeps the faster rows. */
static bool measure_trial(taro_sim *sim, taro_bench_report *report, taro_error *error) {
  const taro_sim_facts *facts = taro_sim_describe(sim);
  taro_bench_trial *trial = &report->trials[report->trial_count++];
  *trial =
      (taro_bench_trial){facts->form, facts->tile_lanes, .compile_seconds = facts->compile_seconds};
  for (unsigned i = 0; i < report->row_count; i++) {
    taro_bench_row row = {.lanes = report->rows[i].lanes};
    if (!measure_row(sim, report, &row, error))
      return false;
    trial->rates[i] = row.rate;
    if (row.rate <= report->rows[i].rate)
      continue;
    report->rows[i] = row;
    if (i + 1 == report->row_count) {
      report->compile_seconds = facts->compile_seconds;
      report->cached = facts->cached;
    }
  }
  return true;
}

/* `tile_lanes` is NULL on the CPU. A design that cannot be sliced so is no error. */
static bool try_sliced(const taro_design *opened, const taro_options *options,
                       const char *tile_lanes, taro_bench_report *report, taro_error *error) {
  taro_options *own = options_copy(options, error);
  bool set = taro_options_set(own, "backend", report->backend, error) &&
             taro_options_set(own, "form", "sliced", error) &&
             (!tile_lanes || taro_options_set(own, "tile-lanes", tile_lanes, error));
  taro_sim *sim = set ? taro_sim_create(opened, own, error) : NULL;
  bool ok = sim && taro_sim_compile(sim, error);
  if (ok) {
    ok = measure_trial(sim, report, error);
  } else if (sim && error->status == TARO_BAD_INPUT) {
    taro_bench_trial *trial = &report->trials[report->trial_count++];
    *trial = (taro_bench_trial){.form = "sliced"};
    snprintf(trial->why_not, sizeof trial->why_not, "%s%s%.200s", tile_lanes ?: "",
             tile_lanes ? " lanes in a tile: " : "", error->message);
    ok = true;
  }
  taro_sim_destroy(sim);
  taro_options_destroy(own);
  return ok;
}

/* The simulation, which is in word form, has been measured. */
static bool tune(const taro_design *opened, const taro_options *options, const taro_sim *sim,
                 taro_bench_report *report, taro_error *error) {
  static const char *const gpu_tiles[] = {"32", "64", "128"};
  bool ok = true;
  for (int i = 0; ok && i < (on_gpu(report) ? 3 : 1); i++)
    ok = try_sliced(opened, options, on_gpu(report) ? gpu_tiles[i] : NULL, report, error);
  for (const taro_bench_row *row = report->rows; ok && row < report->rows + report->row_count;
       row++) {
    bool sliced = strcmp(row->form, "sliced") == 0;
    tuned_form best = {sliced ? FORM_SLICED : FORM_WORD,
                       sliced && on_gpu(report) ? row->tile_lanes : 0};
    ok = tuned_remember(sim, report->backend, row->lanes, best, error);
  }
  return ok;
}

void bench_note_rates(taro_bench_baseline *baseline, bool on_all_cores, double rate,
                      double rate_without_solver) {
  double *best = on_all_cores ? &baseline->all_rate : &baseline->one_rate;
  *best = fmax(*best, rate);
  best = on_all_cores ? &baseline->all_rate_without_solver : &baseline->one_rate_without_solver;
  *best = fmax(*best, rate_without_solver);
  baseline->has_solved |= rate_without_solver > rate;
}

/* Runs the processes side by side, each on seeds of its own, and sums their rates. */
static bool run_processes(const runner_source *source, bool on_all_cores, double seconds,
                          taro_bench_report *report, taro_error *error) {
  uint32_t count = on_all_cores ? report->verilator.processes : 1;
  arena a = {0};
  runner *runners = arena_new(&a, runner, count);
  bool ok = true;
  for (uint32_t i = 0; ok && i < count; i++) {
    ok = runner_begin(&runners[i], source, error);
    uint64_t seed = taro_sim_describe(source->sim)->seed + ((uint64_t)i << 20);
    if (ok)
      runner_add_measure(&runners[i], seed, report->cycles, report->skip, seconds);
  }
  for (uint32_t i = 0; ok && i < count; i++)
    ok = runner_start(&runners[i], error);
  double sum = 0, sum_without_solver = 0;
  for (uint32_t i = 0; i < count; i++) {
    answer measured;
    ok = ok && runner_read(&runners[i], &measured, error);
    if (ok && !measured.cycles)
      ok = error_set(error, TARO_BAD_INPUT,
                     "Verilator's lanes ran no cycle that counts; lower --skip or raise --seconds");
    if (ok) {
      sum += (double)measured.cycles / measured.seconds;
      sum_without_solver += (double)measured.cycles / (measured.seconds - measured.solver_seconds);
      report->verilator.peak_bytes = measured.peak_bytes;
    }
    runner_end(&runners[i]);
  }
  arena_free(&a);
  bench_note_rates(&report->verilator, on_all_cores, sum, sum_without_solver);
  return ok;
}

void bench_set_ratios(taro_bench_report *report) {
  const taro_bench_baseline *baseline = &report->verilator;
  if (!baseline->measured)
    return;
  double rate = report->rows[report->row_count - 1].rate;
  double core_rate = rate / (on_gpu(report) ? 1 : report->threads);
  report->ratio_per_core = core_rate / baseline->one_rate;
  report->ratio_all_cores = rate / baseline->all_rate;
  report->ratio_per_core_without_solver = core_rate / baseline->one_rate_without_solver;
  report->ratio_all_cores_without_solver = rate / baseline->all_rate_without_solver;
}

static bool measure_verilator(const runner_source *source, double seconds,
                              taro_bench_report *report, taro_error *error) {
  taro_bench_baseline *baseline = &report->verilator;
  for (unsigned i = 0; baseline->measured && i < report->repeat; i++)
    if (!run_processes(source, false, seconds, report, error) ||
        !run_processes(source, true, seconds, report, error))
      return false;
  bench_set_ratios(report);
  return true;
}

/* Only a whole run tells where its conditions end each lane, and which lanes its tests have. */
static bool check_tests(const taro_sim *sim, const taro_bench_report *report, taro_error *error) {
  const test *tests = sim->bound.tests;
  return report->is_whole ||
         (array_count(tests) == 1 && !tests->conditions && !tests->rules.stop_passes) ||
         error_set(error, TARO_BAD_INPUT,
                   "without --whole, bench takes one test, and no pass or fail condition");
}

bool bench_open_model(arena *a, runner_source *source, const taro_bench_request *request,
                      taro_bench_report *report, taro_error *error) {
  taro_bench_baseline *baseline = &report->verilator;
  if (!check_tests(source->sim, report, error) ||
      !model_recipe_of(a, source->sim, MODEL_BENCH, &source->recipe, error) ||
      !model_open(a, &source->recipe, request->model, &source->model, error)) {
    snprintf(baseline->why_not, sizeof baseline->why_not, "%.*s", (int)sizeof baseline->why_not - 1,
             error->message);
    return !request->model;
  }
  *baseline = (taro_bench_baseline){.measured = true,
                                    .version = FRONTEND_VERILATOR_VERSION,
                                    .model_origin = source->model.origin,
                                    .compile_seconds = source->model.build_seconds,
                                    .processes = process_cores()};
  snprintf(baseline->flags, sizeof baseline->flags, "%s", source->model.flags);
  return true;
}

bool bench_begin(taro_sim *sim, const taro_bench_request *request, taro_bench_report *report,
                 taro_error *error) {
  if (!taro_sim_compile(sim, error))
    return false;
  const taro_sim_facts *facts = taro_sim_describe(sim);
  report->backend = facts->backend;
  report->threads = facts->threads;
  report->cycles = facts->cycles ?: BENCH_DEFAULT_CYCLES;
  report->repeat = request->repeat ?: DEFAULT_REPEAT;
  report->compile_seconds = facts->compile_seconds;
  report->cached = facts->cached;
  snprintf(report->description, sizeof report->description, "%s", facts->description);
  return true;
}

static bool measure(arena *a, const taro_design *opened, const taro_options *options, taro_sim *sim,
                    const taro_bench_request *request, taro_bench_report *report,
                    taro_error *error) {
  *report = (taro_bench_report){.skip = request->skip};
  if (!bench_begin(sim, request, report, error))
    return false;
  if (request->tune && !taro_sim_describe(sim)->form)
    return error_set(error, TARO_BAD_INPUT, "--tune: the interpreter has no forms to try");
  if (report->skip >= report->cycles)
    return error_set(error, TARO_BAD_INPUT,
                     "--skip %" PRIu64 " leaves none of a lane's %" PRIu64
                     " cycles; raise --cycles",
                     report->skip, report->cycles);
  plan_rows(request, report);

  runner_source source = {.sim = sim};
  if (!bench_open_model(a, &source, request, report, error) || !measure_trial(sim, report, error) ||
      (request->tune && !tune(opened, options, sim, report, error)))
    return false;
  report->trial_count = request->tune ? report->trial_count : 0;
  return measure_verilator(&source, bench_seconds(request), report, error);
}

bool taro_bench_run(const taro_design *opened, const taro_options *options,
                    const taro_bench_request *request, taro_bench_report *report,
                    taro_error *error) {
  if (design_has_harness(opened->design))
    return error_set(error, TARO_BAD_INPUT, "a harness is timed only as a whole process");
  unsigned count = lane_counts(request);
  run_settings settings = settings_read(options);
  bool fixes_form = !settings.leaves_form_open;
  settings_free(&settings);
  if (request->tune && fixes_form)
    return error_set(error, TARO_BAD_INPUT,
                     "--tune chooses the form, so it takes no --form, --tile-lanes, --tile-spread "
                     "or --partition-size");
  arena a = {0};
  const char *most =
      arena_printf(&a, "%" PRIu64, count ? request->lanes[count - 1] : DEFAULT_GPU_LANES);
  taro_options *own = options_copy(options, error);
  bool set = taro_options_set(own, "lanes", most, error) &&
             (!request->tune || taro_options_set(own, "form", "word", error));
  taro_sim *sim = set ? taro_sim_create(opened, own, error) : NULL;
  bool ok = sim && measure(&a, opened, own, sim, request, report, error);
  taro_sim_destroy(sim);
  taro_options_destroy(own);
  arena_free(&a);
  return ok;
}

bool taro_bench_save_model(const taro_design *opened, const taro_options *options, const char *path,
                           taro_error *error) {
  return model_save(opened, options, MODEL_BENCH, false, path, error);
}
