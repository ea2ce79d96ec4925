/* One run: the main job and the replay that makes its waves, side by side, and then the reports. */
#include <math.h>
#include <string.h>

#include "sim/base/clock.h"
#include "sim/base/file.h"
#include "sim/run/backends.h"
#include "sim/run/data_files.h"
#include "sim/run/recording.h"
#include "sim/run/shape.h"
#include "sim/run/template.h"
#include "sim/run/waves.h"

static lane_span make_span(const test *t, const taro_run *run) {
  uint64_t cycles = run->cycles ? run->cycles : t->cycles;
  lane_span span = {.test = t,
                    .count = run->lanes ? run->lanes : t->lanes,
                    .first_seed = t->first_seed,
                    .limit = cycles ? cycles : UINT64_MAX};
  const uint64_t *seeds = run->lanes ? run->seeds : t->seeds;
  if (seeds)
    memcpy(arraddnptr(span.seeds, span.count), seeds, span.count * sizeof *seeds);
  return span;
}

static bool check_ending(const taro_sim *sim, const taro_run *run, taro_error *error) {
  if (run->cycles || sim->can_stop_lanes || simulation_can_end(sim))
    return true;
  array_each (t, sim->tests) {
    if (!t->cycles)
      return error_set(error, TARO_BAD_INPUT,
                       "the design never calls $finish, so say when to stop, with --cycles N");
  }
  return true;
}

static taro_results *plan_lanes(const taro_sim *sim, const taro_run *run, taro_error *error) {
  if (run->lanes && options_find(sim->options, OPTION_TESTS)) {
    error_set(error, TARO_BAD_INPUT, "a list of tests has its own lanes and seeds");
    return NULL;
  }
  if (!check_ending(sim, run, error))
    return NULL;
  lane_span *spans = NULL;
  array_each (t, sim->tests) {
    arrput(spans, make_span(t, run));
  }
  bool keeps_all = !run->summary_only || options_find(sim->options, OPTION_WAVE_SEEDS) ||
                   options_find(sim->options, OPTION_RESULTS);
  return results_create(spans, window_output_rows(sim->netlist), keeps_all, error);
}

static bool prepare_outputs(job *j, arena *a, taro_error *error) {
  const taro_options *options = j->sim->options;
  const char *folder = options_text(options, OPTION_OUT);
  if (folder && !file_make_folder(folder, 0777, error))
    return false;
  if (folder)
    j->log_path = arena_printf(a, "%s/%%t-%%s.log", template_quote(a, folder));
  if (folder || j->results->summary.lanes > 1)
    j->folder = arena_printf(a, "%s/%%t-%%s", template_quote(a, folder ? folder : "taro-out"));
  if (options_find(options, OPTION_TIMELINE) && !(j->timeline = timeline_create()))
    return error_set(error, TARO_MACHINE, "not enough memory for a timeline");
  return file_check_writable(options_text(options, OPTION_RESULTS), error) &&
         file_check_writable(options_text(options, OPTION_TIMELINE), error);
}

static bool run_jobs(job *primary, taro_error *error) {
  taro_summary *summary = &primary->results->summary;
  double begun = clock_seconds();
  bool ok = shape_choose(primary, error) && job_start(primary, error) && job_wait(primary, error);
  double finished = job_end(primary);
  ok = waves_finish(primary->beside, ok, error) && ok;
  summary->wave_seconds = fmax(0, waves_finished(primary->beside) - finished);
  summary->prepare_seconds = primary->started - begun;
  summary->simulate_seconds = finished - primary->started;
  summary->batch = primary->shape.lanes;
  summary->batches = primary->shape.batches;
  summary->ring = primary->shape.ring;
  if (ok)
    summary->bound = shape_find_bound(primary);
  data_files_note(primary->sim);
  return ok;
}

static bool write_reports(const job *j, taro_error *error) {
  const char *results = options_text(j->sim->options, OPTION_RESULTS);
  return (!results || results_write_json(j->results, j->sim, results, error)) &&
         (!j->timeline ||
          timeline_write(j->timeline, options_text(j->sim->options, OPTION_TIMELINE), error));
}

taro_results *taro_sim_run(taro_sim *sim, const taro_run *run, taro_error *error) {
  const taro_run plain = {0};
  arena scratch = {0};
  job primary = {.sim = sim, .target = &sim->main, .run = run ? run : &plain};
  primary.results = plan_lanes(sim, primary.run, error);
  bool ok = primary.results && prepare_outputs(&primary, &scratch, error) &&
            simulation_prepare(sim, error) && waves_begin(&primary, error) &&
            taro_sim_compile(sim, error) && run_jobs(&primary, error) &&
            recording_report(&primary, error) && write_reports(&primary, error);
  waves_end(primary.beside);
  timeline_destroy(primary.timeline);
  arena_free(&scratch);
  if (ok)
    return primary.results;
  taro_results_destroy(primary.results);
  return NULL;
}
