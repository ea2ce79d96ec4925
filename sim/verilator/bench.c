/* Measuring our rate at several lane counts, and then Verilator's. */
#include "taro/bench.h"

#include <cjson/cJSON.h>
#include <inttypes.h>
#include <string.h>

#include "sim/base/file.h"
#include "sim/frontend/frontend.h"
#include "sim/verilator/harness/peak.h"
#include "sim/verilator/runner.h"

enum {
  DEFAULT_CYCLES = 20000,
  DEFAULT_REPEAT = 3,
  DEFAULT_GPU_LANES = 65536,
  DEFAULT_CPU_LANES = 4096,
  DEFAULT_INTERP_LANES = 16,
};
#define DEFAULT_SECONDS 1.0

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
    taro_results *results = taro_sim_run(sim, &run, error);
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
  return true;
}

/* Runs so many processes side by side, each on seeds of its own, and sums their rates. */
static bool run_processes(const runner_source *source, uint32_t count, double seconds,
                          taro_bench_report *report, double *rate, taro_error *error) {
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
  double sum = 0;
  for (uint32_t i = 0; i < count; i++) {
    answer measured;
    ok = ok && runner_read(&runners[i], &measured, error);
    if (ok && !measured.cycles)
      ok = error_set(error, TARO_BAD_INPUT,
                     "Verilator's lanes ran no cycle that counts; lower --skip or raise --seconds");
    if (ok) {
      sum += (double)measured.cycles / measured.seconds;
      report->verilator.peak_bytes = measured.peak_bytes;
    }
    runner_end(&runners[i]);
  }
  arena_free(&a);
  *rate = sum > *rate ? sum : *rate;
  return ok;
}

static bool measure_verilator(const runner_source *source, double seconds,
                              taro_bench_report *report, taro_error *error) {
  taro_bench_baseline *baseline = &report->verilator;
  *baseline = (taro_bench_baseline){.measured = true,
                                    .version = FRONTEND_VERILATOR_VERSION,
                                    .model_origin = source->model.origin,
                                    .compile_seconds = source->model.build_seconds,
                                    .processes = process_cores()};
  snprintf(baseline->flags, sizeof baseline->flags, "%s", source->model.flags);
  for (unsigned i = 0; i < report->repeat; i++)
    if (!run_processes(source, 1, seconds, report, &baseline->one_rate, error) ||
        !run_processes(source, baseline->processes, seconds, report, &baseline->all_rate, error))
      return false;
  double rate = report->rows[report->row_count - 1].rate;
  report->ratio_per_core = rate / (on_gpu(report) ? 1 : report->threads) / baseline->one_rate;
  report->ratio_all_cores = rate / baseline->all_rate;
  return true;
}

static bool measure(arena *a, taro_sim *sim, const taro_bench_request *request,
                    taro_bench_report *report, taro_error *error) {
  if (!taro_sim_compile(sim, error))
    return false;
  const taro_sim_facts *facts = taro_sim_describe(sim);
  *report = (taro_bench_report){.backend = facts->backend,
                                .threads = facts->threads,
                                .cycles = facts->cycles ? facts->cycles : DEFAULT_CYCLES,
                                .repeat = request->repeat ? request->repeat : DEFAULT_REPEAT,
                                .compile_seconds = facts->compile_seconds,
                                .cached = facts->cached,
                                .skip = request->skip};
  if (report->skip >= report->cycles)
    return error_set(error, TARO_BAD_INPUT,
                     "--skip %" PRIu64 " leaves none of a lane's %" PRIu64
                     " cycles; raise --cycles",
                     report->skip, report->cycles);
  snprintf(report->description, sizeof report->description, "%s", facts->description);
  plan_rows(request, report);

  runner_source source = {.sim = sim};
  bool have_model = model_recipe_of(a, sim, MODEL_BENCH, &source.recipe, error) &&
                    model_open(a, &source.recipe, request->model, &source.model, error);
  if (!have_model && request->model)
    return false;
  if (!have_model)
    snprintf(report->verilator.why_not, sizeof report->verilator.why_not, "%.*s",
             (int)sizeof report->verilator.why_not - 1, error->message);

  for (unsigned i = 0; i < report->row_count; i++)
    if (!measure_row(sim, report, &report->rows[i], error))
      return false;
  double seconds = request->seconds > 0 ? request->seconds : DEFAULT_SECONDS;
  return !have_model || measure_verilator(&source, seconds, report, error);
}

bool taro_bench_run(const taro_design *opened, taro_options *options,
                    const taro_bench_request *request, taro_bench_report *report,
                    taro_error *error) {
  unsigned count = lane_counts(request);
  arena a = {0};
  const char *most =
      arena_printf(&a, "%" PRIu64, count ? request->lanes[count - 1] : DEFAULT_GPU_LANES);
  taro_sim *sim = taro_options_set(options, "lanes", most, error)
                      ? taro_sim_create(opened, options, error)
                      : NULL;
  bool ok = sim && measure(&a, sim, request, report, error);
  taro_sim_destroy(sim);
  arena_free(&a);
  return ok;
}

static void add_rows(cJSON *root, const taro_bench_report *report) {
  cJSON *rows = cJSON_AddArrayToObject(root, "rows");
  for (const taro_bench_row *row = report->rows; row < report->rows + report->row_count; row++) {
    cJSON *item = cJSON_CreateObject();
    cJSON_AddNumberToObject(item, "lanes", (double)row->lanes);
    cJSON_AddNumberToObject(item, "lane_cycles", (double)row->lane_cycles);
    cJSON_AddNumberToObject(item, "seconds", row->seconds);
    cJSON_AddNumberToObject(item, "skipped_seconds", row->skipped_seconds);
    cJSON_AddNumberToObject(item, "lane_cycles_per_second", row->rate);
    cJSON_AddNumberToObject(item, "peak_bytes", (double)row->peak_bytes);
    cJSON_AddNumberToObject(item, "state_bytes", (double)row->state_bytes);
    cJSON_AddItemToArray(rows, item);
  }
}

static void add_baseline(cJSON *root, const taro_bench_report *report) {
  const taro_bench_baseline *baseline = &report->verilator;
  cJSON *item = cJSON_AddObjectToObject(root, "verilator");
  cJSON_AddBoolToObject(item, "measured", baseline->measured);
  if (!baseline->measured) {
    cJSON_AddStringToObject(item, "reason", baseline->why_not);
    cJSON_AddNullToObject(root, "ratio_per_core");
    cJSON_AddNullToObject(root, "ratio_all_cores");
    return;
  }
  cJSON_AddStringToObject(item, "version", baseline->version);
  cJSON_AddStringToObject(item, "flags", baseline->flags);
  cJSON_AddStringToObject(item, "model", baseline->model_origin);
  cJSON_AddNumberToObject(item, "compile_seconds", baseline->compile_seconds);
  cJSON_AddNumberToObject(item, "peak_bytes", (double)baseline->peak_bytes);
  cJSON_AddNumberToObject(item, "processes", baseline->processes);
  cJSON_AddNumberToObject(item, "one_process", baseline->one_rate);
  cJSON_AddNumberToObject(item, "all_processes", baseline->all_rate);
  cJSON_AddNumberToObject(root, "ratio_per_core", report->ratio_per_core);
  cJSON_AddNumberToObject(root, "ratio_all_cores", report->ratio_all_cores);
}

bool taro_bench_write(const taro_bench_report *report, const char *path, taro_error *error) {
  cJSON *root = cJSON_CreateObject();
  cJSON_AddNumberToObject(root, "format", 1);
  cJSON_AddStringToObject(root, "backend", report->backend);
  cJSON_AddStringToObject(root, "description", report->description);
  cJSON_AddNumberToObject(root, "threads", report->threads);
  cJSON_AddNumberToObject(root, "cycles", (double)report->cycles);
  cJSON_AddNumberToObject(root, "skip", (double)report->skip);
  cJSON_AddNumberToObject(root, "repeat", report->repeat);
  cJSON_AddNumberToObject(root, "compile_seconds", report->compile_seconds);
  cJSON_AddBoolToObject(root, "cached", report->cached);
  add_rows(root, report);
  add_baseline(root, report);
  char *json = cJSON_Print(root);
  arena a = {0};
  const char *text = arena_printf(&a, "%s\n", json);
  bool ok = file_write(path, text, strlen(text), error);
  arena_free(&a);
  cJSON_free(json);
  cJSON_Delete(root);
  return ok;
}

bool taro_bench_save_model(const taro_design *opened, const taro_options *options, const char *path,
                           taro_error *error) {
  return model_save(opened, options, MODEL_BENCH, false, path, error);
}
