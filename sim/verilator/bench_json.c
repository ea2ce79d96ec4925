/* bench.json. */
#include <cjson/cJSON.h>
#include <string.h>

#include "sim/base/file.h"
#include "taro/bench.h"

static void add_form(cJSON *item, const char *form, unsigned tile_lanes) {
  cJSON_AddItemToObject(item, "form", form ? cJSON_CreateString(form) : cJSON_CreateNull());
  cJSON_AddNumberToObject(item, "tile_lanes", tile_lanes);
}

static void add_trials(cJSON *root, const taro_bench_report *report) {
  cJSON *trials = cJSON_AddArrayToObject(root, "trials");
  for (const taro_bench_trial *t = report->trials; t < report->trials + report->trial_count; t++) {
    cJSON *item = cJSON_CreateObject();
    add_form(item, t->form, t->tile_lanes);
    if (t->tile_lanes) {
      cJSON_AddNumberToObject(item, "compile_seconds", t->compile_seconds);
      cJSON_AddItemToObject(item, "rates",
                            cJSON_CreateDoubleArray(t->rates, (int)report->row_count));
    } else {
      cJSON_AddStringToObject(item, "reason", t->why_not);
    }
    cJSON_AddItemToArray(trials, item);
  }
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
    if (report->is_whole) {
      cJSON_AddNumberToObject(item, "simulate_seconds", row->simulate_seconds);
      cJSON_AddNumberToObject(item, "failed", (double)row->failed);
    } else {
      cJSON_AddNumberToObject(item, "peak_bytes", (double)row->peak_bytes);
      cJSON_AddNumberToObject(item, "state_bytes", (double)row->state_bytes);
    }
    add_form(item, row->form, row->tile_lanes);
    cJSON_AddItemToArray(rows, item);
  }
}

static void add_without_solver(cJSON *root, const taro_bench_report *report) {
  cJSON *item = cJSON_AddObjectToObject(root, "without_solver");
  cJSON_AddNumberToObject(item, "one_process", report->verilator.one_rate_without_solver);
  cJSON_AddNumberToObject(item, "all_processes", report->verilator.all_rate_without_solver);
  cJSON_AddNumberToObject(item, "ratio_per_core", report->ratio_per_core_without_solver);
  cJSON_AddNumberToObject(item, "ratio_all_cores", report->ratio_all_cores_without_solver);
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
  if (report->is_whole) {
    cJSON_AddNumberToObject(item, "lanes", (double)baseline->lanes);
    cJSON_AddNumberToObject(item, "lane_cycles", (double)baseline->lane_cycles);
  }
  cJSON_AddNumberToObject(root, "ratio_per_core", report->ratio_per_core);
  cJSON_AddNumberToObject(root, "ratio_all_cores", report->ratio_all_cores);
  if (baseline->has_solved)
    add_without_solver(root, report);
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
  cJSON_AddBoolToObject(root, "whole", report->is_whole);
  if (report->is_whole) {
    cJSON_AddNumberToObject(root, "stagger", (double)report->stagger);
    cJSON_AddStringToObject(root, "keep", report->keep);
  }
  add_rows(root, report);
  add_trials(root, report);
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
