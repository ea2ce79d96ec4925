/* One run: its lanes, with the replay that makes their waves beside them, and then the reports. */
#include <math.h>

#include "sim/base/clock.h"
#include "sim/base/file.h"
#include "sim/engine/shape.h"
#include "sim/regress/lane_output.h"
#include "sim/regress/overflow.h"
#include "sim/regress/reports.h"
#include "sim/regress/seed_agreement.h"
#include "sim/regress/selection.h"
#include "sim/replay/failed_files.h"
#include "sim/replay/failures.h"
#include "sim/replay/waves.h"
#include "sim/run/advice.h"
#include "sim/run/backends.h"
#include "sim/run/call_advice.h"
#include "sim/run/inputs.h"

typedef struct {
  taro_sim *sim;
  regression regression;
  arena arena;
  lane_output output;
  ledger ledger;
  overflow_account overflow;
  wave_set *waves;
  uint64_t *record_counts;
  bool lacks_files; /* of some failed lane, so the journal must stay */
} runner;

/* Writes nothing, so a clash between files leaves all of them as they were. */
static bool plan_outputs(runner *r, taro_error *error) {
  taro_sim *sim = r->sim;
  lane_output_plan(&r->output, &r->arena);
  reports_declare(&r->regression);
  lane_output_declare(&r->output);
  return guard_check(&sim->guard, error) && simulation_prepare(sim, error) &&
         waves_plan(r->waves, error) && inputs_scout_lanes(sim, r->regression.results, error);
}

static bool prepare_outputs(runner *r, taro_error *error) {
  const run_settings *s = &r->sim->settings;
  if (s->out && !file_make_folder(s->out, 0777, error))
    return false;
  if (s->timeline && !(r->regression.timeline = timeline_create()))
    return error_set(error, TARO_MACHINE, "not enough memory for a timeline");
  return reports_check_writable(s, error);
}

static lane_run assemble(runner *r, const results_source *lanes) {
  lane_run run = simulation_lane_run(r->sim, &lanes->source);
  run.cut = &r->regression.cut;
  run.timeline = r->regression.timeline;
  run.stagger = r->sim->settings.stagger;
  run.record_counts = r->record_counts;
  stimulus_attach(&r->sim->stimulus, &run);
  waves_attach(r->waves, &run);
  const run_settings *s = &r->sim->settings;
  lane_output_attach(&r->output, !s->keeps_only_failed && !s->drops_files, &run);
  results_attach(r->regression.results, r->regression.run->keep_text, &run);
  ledger_attach(&r->ledger, &run);
  overflow_attach(&r->overflow, true, &run);
  return run;
}

/* Ends the run, and runs it first if all is `ok` so far. */
static bool carry_out(runner *r, lane_run *run, bool ok, taro_error *error) {
  ok = ok && engine_start(run, error);
  if (ok)
    waves_follow(r->waves, run->graph);
  ok = ok && engine_wait(run, error);
  waves_follow(r->waves, NULL);
  engine_end(run);
  lane_run_add_totals(&r->regression.results->summary, &run->totals);
  return ok;
}

static bool simulate(runner *r, taro_error *error) {
  const run_settings *s = &r->sim->settings;
  taro_results *results = r->regression.results;
  taro_summary *summary = &results->summary;
  double begun = clock_seconds();
  r->record_counts = arena_new(&r->arena, uint64_t, arrlenu(r->sim->bound.printers));
  results_source lanes = results_source_of(results, NULL);
  lane_run first = assemble(r, &lanes);
  results_touch(results);
  first.target->backend->tally = (kernel_tally){0};
  bool ok = shape_choose(&first, (shape_request){s->batch, s->window, s->ring}, error) &&
            ledger_start(&r->ledger, error);
  ok = carry_out(r, &first, ok, error);
  double finished = first.finished;
  summary->batch = first.shape.lanes;
  summary->batches = first.shape.batches;
  summary->ring = first.shape.ring;
  for (run_shape shape = first.shape;
       overflow_plan_rerun(&r->overflow, ok && !run_is_cut(first.cut), &shape);) {
    lanes = results_source_of(results, r->overflow.rerun);
    lane_run again = assemble(r, &lanes);
    again.shape = shape;
    ok = carry_out(r, &again, true, error);
    finished = fmax(finished, again.finished);
    first.device_seconds += again.device_seconds;
  }
  ok = waves_finish(r->waves, ok, error) && ok;
  summary->wave_seconds = fmax(0, waves_finished(r->waves) - finished);
  summary->prepare_seconds = first.started - begun;
  summary->simulate_seconds = finished - first.started;
  if (ok) {
    summary->bound = shape_find_bound(&first, summary);
    summary->advice = call_advice_give(&r->sim->arena, &first, summary)
                          ?: lane_output_advise(&r->sim->arena, &r->output, &first);
    call_advice_note_options(&r->sim->notes, &first, summary);
    advice_give(&r->sim->arena, &first, &first.target->backend->tally, summary);
  }
  data_files_note(&r->sim->files);
  return ok;
}

static bool run_lanes(runner *r, taro_error *error) {
  taro_sim *sim = r->sim;
  const run_cut *cut = &r->regression.cut;
  const taro_summary *summary = &r->regression.results->summary;
  if (!summary->lanes || run_is_cut(cut))
    return true;
  if (summary->resumed == summary->lanes)
    return waves_make_alone(r->waves, error);
  sim->compiled.lanes = summary->lanes - summary->resumed;
  sim->compiled.is_on_demand = true;
  if (!waves_begin(r->waves, error))
    return false;
  if (!taro_sim_compile(sim, error))
    return run_is_cut(cut); /* the signal may also have ended the compiler */
  if (!simulate(r, error))
    return false;
  const char *warning = sim->compiled.target.backend->warning;
  if (warning)
    notes_add(&sim->notes, "warning: %s", warning);
  if (run_is_cut(cut) || r->overflow.lost)
    return true;
  recording_pass_notes(&sim->stimulus.recordings, &sim->notes);
  return !sim->bound.binding.checked || failures_draw_mismatches(&r->regression, error);
}

/* Lanes may be left unended only by a cut, or for want of pages. */
static bool explain_gaps(runner *r, taro_error *error) {
  taro_summary *summary = &r->regression.results->summary;
  taro_error overflow;
  if (!overflow_check(&r->overflow, &overflow))
    summary->overflow = arena_strdup(&r->sim->arena, overflow.message);
  if (!summary->cut || run_is_cut(&r->regression.cut))
    return true;
  summary->cut = "lanes outgrew --page-limit";
  return summary->overflow ||
         error_set(error, TARO_MACHINE, "the kernel lost lanes, which is a fault of taro-sim's");
}

/* On the run's own back end, whose kernel serves unless it has left writes out. */
static bool replay_failed(runner *r, const uint64_t *indexes, taro_error *error) {
  taro_sim *sim = r->sim;
  sim->compiled.lanes = sim->compiled.lanes ?: arrlenu(indexes);
  if (!taro_sim_compile(sim, error))
    return false;
  lane_run run = simulation_lane_run(sim, NULL);
  run_target whole = {0};
  backend_request request = backends_request(sim);
  request.netlist = sim->bound.netlist;
  run.target = sim->bound.without_files ? &whole : run.target;
  bool ok =
      (run.target != &whole || run_target_open(&whole, sim->facts.backend, &request, error)) &&
      failed_files_write(&r->ledger, &r->output, indexes, run, error);
  run_target_close(&whole);
  return ok;
}

static bool keep_failed(runner *r, taro_error *error) {
  taro_sim *sim = r->sim;
  if (!sim->settings.keeps_only_failed || !lane_output_has_files(&r->output))
    return true;
  taro_summary *summary = &r->regression.results->summary;
  run_cut signal = {.signal = r->regression.cut.signal};
  double begun = clock_seconds();
  uint64_t *indexes = failed_files_choose(&r->regression);
  bool ok = !indexes || run_is_cut(&signal) || replay_failed(r, indexes, error) ||
            run_is_cut(&signal); /* the signal may also have ended the compiler */
  summary->replay_seconds = indexes ? clock_seconds() - begun : 0;
  array_each (index, indexes)
    r->lacks_files |= !r->regression.results->lanes[*index].has_files;
  arrfree(indexes);
  if (ok && r->lacks_files)
    notes_add(&sim->notes,
              "warning: the signal came before the files of all failed lanes were written%s",
              summary->can_resume ? "; --resume writes them" : "");
  return ok || error_prefix(error, "in the replay for --keep failed: ");
}

static bool run_and_report(runner *r, taro_error *error) {
  timeline *events = r->regression.timeline;
  bool ok = run_lanes(r, error);
  if (!ledger_stop(&r->ledger, ok ? error : &(taro_error){0}) || !ok || !explain_gaps(r, error))
    return false;
  seed_agreement_note(&r->regression);
  return guard_check(&r->sim->guard, error) && reports_write(&r->ledger, error) &&
         (!events || timeline_write(events, r->sim->settings.timeline, error)) &&
         keep_failed(r, error);
}

taro_results *taro_sim_run(taro_sim *sim, const taro_run *run, taro_error *error) {
  runner r = {sim, simulation_regression(sim, run, NULL), .output.of = &r.regression};
  r.regression.option_words = failures_words(&r.arena, &sim->settings, NULL);
  r.waves = waves_create(&r.regression);
  bool ok = simulation_check_code(sim, error) && selection_plan(&r.regression, error) &&
            plan_outputs(&r, error) && prepare_outputs(&r, error) &&
            ledger_open(&r.ledger, &r.regression, error) && run_and_report(&r, error) &&
            (r.regression.run->allows_overflow || overflow_check(&r.overflow, error));
  waves_end(r.waves);
  ledger_close(&r.ledger, ok && !r.regression.results->summary.cut && !r.lacks_files);
  timeline_destroy(r.regression.timeline);
  arena_free(&r.arena);
  if (ok)
    return r.regression.results;
  taro_results_destroy(r.regression.results);
  return NULL;
}

void taro_sim_plan_replays(taro_sim *sim, taro_results *results) {
  regression ended = simulation_regression(sim, NULL, results);
  failures_plan(&sim->arena, &ended);
}

bool taro_sim_replay_failures(taro_sim *sim, taro_results *results, taro_error *error) {
  regression ended = simulation_regression(sim, NULL, results);
  return failures_replay(&ended, error);
}

const char *const *taro_sim_replay_words(taro_sim *sim, const taro_lane *lane) {
  return failures_words(&sim->arena, &sim->settings, lane);
}
