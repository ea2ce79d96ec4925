/* One run: its lanes, with the replay that makes their waves beside them, and then the reports. */
#include <math.h>

#include "sim/base/clock.h"
#include "sim/base/file.h"
#include "sim/base/template.h"
#include "sim/bind/data_files.h"
#include "sim/bind/power_up.h"
#include "sim/engine/shape.h"
#include "sim/regress/overflow.h"
#include "sim/regress/reports.h"
#include "sim/regress/selection.h"
#include "sim/replay/waves.h"
#include "sim/run/inputs.h"
#include "sim/stimulus/recording.h"

static void declare_logs(const job *j) {
  array_each (span, j->log_path ? j->results->spans : NULL)
    for (uint64_t index = span->first; index < span->first + span->count; index++) {
      arena scratch = {0};
      guard_declare(&j->sim->guard, GUARD_OUTPUT, "the log",
                    template_fill(&scratch, j->log_path, span_seed(span, index), span->test->name));
      arena_free(&scratch);
    }
}

/* Writes nothing, so a clash between files leaves all of them as they were. */
static bool plan_outputs(job *j, arena *a, taro_error *error) {
  taro_sim *sim = j->sim;
  const char *folder = options_text(sim->options, OPTION_OUT);
  if (folder)
    j->log_path = arena_printf(a, "%s/%%t-%%s.log", template_quote(a, folder));
  if (folder || j->results->summary.lanes > 1 || options_find(sim->options, OPTION_SHARD))
    j->folder = arena_printf(a, "%s/%%t-%%s", template_quote(a, folder ? folder : DEFAULT_OUT));
  reports_declare(sim);
  declare_logs(j);
  return guard_check(&sim->guard, error) && simulation_prepare(sim, error) &&
         waves_plan(j, error) && inputs_scout_lanes(sim, j->results, error);
}

static bool prepare_outputs(job *j, taro_error *error) {
  const taro_options *options = j->sim->options;
  const char *folder = options_text(options, OPTION_OUT);
  if (folder && !file_make_folder(folder, 0777, error))
    return false;
  if (options_find(options, OPTION_TIMELINE) && !(j->timeline = timeline_create()))
    return error_set(error, TARO_MACHINE, "not enough memory for a timeline");
  return reports_check_writable(j->sim, error);
}

static bool run_jobs(job *primary, taro_error *error) {
  taro_summary *summary = &primary->results->summary;
  double begun = clock_seconds();
  bool ok = shape_choose(primary, error) && ledger_start(primary->ledger, error) &&
            job_start(primary, error) && job_wait(primary, error);
  double finished = fmax(job_end(primary), primary->started);
  double started = primary->started;
  summary->batch = primary->shape.lanes;
  summary->batches = primary->shape.batches;
  summary->ring = primary->shape.ring;
  while (overflow_plan_rerun(primary, ok)) {
    ok = job_start(primary, error) && job_wait(primary, error);
    finished = fmax(job_end(primary), finished);
  }
  ok = waves_finish(primary->beside, ok, error) && ok;
  summary->wave_seconds = fmax(0, waves_finished(primary->beside) - finished);
  summary->prepare_seconds = started - begun;
  summary->simulate_seconds = finished - started;
  if (ok)
    summary->bound = shape_find_bound(primary);
  data_files_note(primary->sim);
  return ok;
}

static bool run_lanes(job *primary, taro_error *error) {
  taro_sim *sim = primary->sim;
  const taro_summary *summary = &primary->results->summary;
  if (!summary->lanes || ledger_is_cut(primary->ledger))
    return true;
  if (summary->resumed == summary->lanes)
    return waves_make_alone(primary->beside, error);
  sim->lanes_to_run = summary->lanes - summary->resumed;
  if (!waves_begin(primary->beside, error))
    return false;
  if (!taro_sim_compile(sim, error))
    return ledger_is_cut(primary->ledger); /* the signal may also have ended the compiler */
  return run_jobs(primary, error) && (ledger_is_cut(primary->ledger) || primary->overflow.lost ||
                                      recording_report(primary, error));
}

/* Lanes may be left unended only by a cut, or for want of pages. */
static bool explain_gaps(job *primary, taro_error *error) {
  taro_summary *summary = &primary->results->summary;
  taro_error overflow;
  if (!overflow_check(primary, &overflow))
    summary->overflow = arena_strdup(&primary->sim->arena, overflow.message);
  if (!summary->cut || ledger_is_cut(primary->ledger))
    return true;
  summary->cut = "lanes outgrew --page-limit";
  return summary->overflow ||
         error_set(error, TARO_MACHINE, "the kernel lost lanes, which is a fault of taro-sim's");
}

static bool run_and_report(job *primary, taro_error *error) {
  const taro_options *options = primary->sim->options;
  bool ok = run_lanes(primary, error);
  if (!ledger_stop(primary->ledger, ok ? error : &(taro_error){0}) || !ok ||
      !explain_gaps(primary, error))
    return false;
  power_up_compare_seeds(primary->sim, primary->results);
  return guard_check(&primary->sim->guard, error) && reports_write(primary->ledger, error) &&
         (!primary->timeline ||
          timeline_write(primary->timeline, options_text(options, OPTION_TIMELINE), error));
}

taro_results *taro_sim_run(taro_sim *sim, const taro_run *run, taro_error *error) {
  const taro_run plain = {0};
  arena scratch = {0};
  ledger account = {0};
  job primary = {.sim = sim, .target = &sim->main, .run = run ? run : &plain, .ledger = &account};
  primary.results = selection_plan(sim, primary.run, error);
  bool ok = primary.results && plan_outputs(&primary, &scratch, error) &&
            prepare_outputs(&primary, error) &&
            ledger_open(&account, sim, primary.results, primary.run, error) &&
            run_and_report(&primary, error) &&
            (primary.run->allows_overflow || overflow_check(&primary, error));
  waves_end(primary.beside);
  ledger_close(&account, ok && !primary.results->summary.cut);
  timeline_destroy(primary.timeline);
  arena_free(&scratch);
  if (ok)
    return primary.results;
  taro_results_destroy(primary.results);
  return NULL;
}
