/* One run: its lanes, with the replay that makes their waves beside them, and then the reports. */
#include <math.h>
#include <stdlib.h>
#include <sys/param.h>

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
#include "sim/run/growth.h"
#include "sim/run/inputs.h"

typedef struct {
  taro_sim *sim;
  regression regression;
  arena arena;
  lane_output output;
  ledger ledger;
  overflow_account overflow;
  wave_set *waves;
  outgrowth outgrown, outgrown_waves;
  bool has_grown;   /* since the first round */
  double finished;  /* when the last lane so far had ended */
  bool lacks_files; /* of some failed lane, so the journal must stay */
} runner;

/* The lanes that run in one design. The first round has all, and any later one has more room. */
typedef struct {
  taro_sim *sim;
  uint64_t *only, rest; /* as in results_source */
  uint64_t *record_counts;
} lane_round;

/* Writes nothing, so a clash between files leaves all of them as they were. */
static bool plan_outputs(runner *r, taro_error *error) {
  taro_sim *sim = r->sim;
  lane_output_plan(&r->output, &r->arena);
  reports_declare(&r->regression);
  lane_output_declare(&r->output);
  regression *of = &r->regression;
  taro_sim *start = guard_check(&sim->guard, error) ? growth_start(sim, of->results, error) : NULL;
  if (!start)
    return false;
  of->bound = &start->bound;
  of->prepared = &start->compiled.prepared;
  of->stimulus = &start->stimulus;
  of->outgrown = growth_is_possible(start) ? &r->outgrown_waves : NULL;
  return waves_plan(r->waves, error) && inputs_scout_lanes(start, of->results, error);
}

static bool prepare_outputs(runner *r, taro_error *error) {
  const run_settings *s = &r->sim->settings;
  if (s->out && !file_make_folder(s->out, 0777, error))
    return false;
  if (s->timeline && !(r->regression.timeline = timeline_create()))
    return error_set(error, TARO_MACHINE, "not enough memory for a timeline");
  return reports_check_writable(s, error);
}

static lane_run assemble(runner *r, const lane_round *at, const results_source *lanes,
                         bool may_halt) {
  taro_sim *sim = at->sim;
  lane_run run = simulation_lane_run(sim, &lanes->source);
  run.cut = &r->regression.cut;
  run.timeline = r->regression.timeline;
  run.stagger = r->sim->settings.stagger;
  run.record_counts = at->record_counts;
  stimulus_attach(&sim->stimulus, &run);
  waves_attach(r->waves, &run);
  const run_settings *s = &r->sim->settings;
  lane_output_attach(&r->output, !s->keeps_only_failed && !s->drops_files, &run);
  results_attach(r->regression.results, r->regression.run->keep_text, &run);
  ledger_attach(&r->ledger, &run);
  overflow_attach(&r->overflow, true, &run);
  outgrowth_attach(growth_is_possible(sim) ? &r->outgrown : NULL, may_halt, &run);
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
  r->finished = fmax(r->finished, run->finished);
  return ok;
}

/* A --batch that suits the design may not fit once its lanes have more room. */
static bool choose_shape(const taro_sim *sim, lane_run *run, taro_error *error) {
  const run_settings *s = &sim->first->settings;
  return shape_choose(run, (shape_request){s->batch, s->window, s->ring}, error) ||
         (sim->grown && s->batch &&
          shape_choose(run, (shape_request){0, s->window, s->ring}, error));
}

static void advise(runner *r, const lane_run *run) {
  taro_summary *summary = &r->regression.results->summary;
  summary->bound = shape_find_bound(run, summary);
  summary->advice = call_advice_give(&r->sim->arena, run, summary)
                        ?: lane_output_advise(&r->sim->arena, &r->output, run);
  call_advice_note_options(&r->sim->notes, run, summary);
  advice_give(&r->sim->arena, run, &run->target->backend->tally, summary);
}

static bool simulate(runner *r, lane_round *at, taro_error *error) {
  taro_results *results = r->regression.results;
  taro_summary *summary = &results->summary;
  double begun = clock_seconds();
  at->record_counts = arena_new(&r->arena, uint64_t, arrlenu(at->sim->bound.printers));
  results_source lanes = results_source_from(results, at->only, at->rest);
  lane_run first = assemble(r, at, &lanes, true);
  first.target->backend->tally = (kernel_tally){0};
  bool ok = choose_shape(at->sim, &first, error) && ledger_start(&r->ledger, error);
  ok = carry_out(r, &first, ok, error);
  summary->batch = first.shape.lanes;
  summary->batches = first.shape.batches;
  summary->ring = first.shape.ring;
  for (run_shape shape = first.shape;
       overflow_plan_rerun(&r->overflow, ok && !run_is_cut(first.cut), &shape);) {
    lanes = results_source_of(results, r->overflow.rerun);
    lane_run again = assemble(r, at, &lanes, false);
    again.shape = shape;
    ok = carry_out(r, &again, true, error);
    first.device_seconds += again.device_seconds;
  }
  summary->prepare_seconds += first.started - begun;
  summary->simulate_seconds += r->finished - first.started;
  if (ok)
    advise(r, &first);
  data_files_note(&r->sim->files);
  if (first.target->backend->warning)
    notes_add(&r->sim->notes, "warning: %s", first.target->backend->warning);
  if (ok && !run_is_cut(first.cut) && !r->overflow.lost)
    recording_pass_notes(&at->sim->stimulus.recordings, &r->sim->notes);
  return ok;
}

static uint64_t count_lanes(const runner *r, const lane_round *at) {
  const taro_summary *summary = &r->regression.results->summary;
  return MIN(arrlenu(at->only) + summary->lanes - at->rest, summary->lanes - summary->resumed);
}

/* Its lanes are those that have outgrown this round, and those that it has not started. */
static void plan_next_round(runner *r, lane_round *at) {
  taro_results *results = r->regression.results;
  outgrowth *outgrown = &r->outgrown;
  uint64_t listed = arrlenu(at->only);
  uint64_t *only = outgrown->lanes;
  outgrown->lanes = NULL;
  for (uint64_t i = outgrown->has_halted ? outgrown->started : listed; i < listed; i++)
    arrput(only, at->only[i]);
  if (only)
    qsort(only, arrlenu(only), sizeof *only, array_compare_64);
  arrfree(at->only);
  waves_give_up(r->waves); /* which must open no file while the import is in another folder */
  r->has_grown = true;
  *at =
      (lane_round){growth_widen(at->sim, outgrown), only,
                   .rest = outgrown->has_halted ? at->rest + MAX(outgrown->started, listed) - listed
                                                : results->summary.lanes};
  growth_move(results, at->sim);
  if (count_lanes(r, at) * OUTGROWTH_COMMON >= results->summary.lanes)
    growth_remember(at->sim, results);
  outgrowth_free(outgrown);
}

/* The signal may also have ended the compiler, so after one that failure is none. */
static bool run_rounds(runner *r, taro_error *error) {
  const run_cut *cut = &r->regression.cut;
  lane_round at = {.sim = simulation_of(r->sim, r->regression.results)};
  bool ok = true;
  results_touch(r->regression.results);
  while (ok && !run_is_cut(cut)) {
    ok = growth_compile(at.sim, count_lanes(r, &at), error) ? simulate(r, &at, error)
                                                            : run_is_cut(cut);
    if (!ok || !r->outgrown.rooms || run_is_cut(cut))
      break;
    plan_next_round(r, &at);
  }
  arrfree(at.only);
  outgrowth_free(&r->outgrown);
  return ok;
}

static bool make_waves_again(taro_sim *sim, const regression *of, void *unused, taro_error *error) {
  (void)sim, (void)unused;
  return waves_make_again(of, error);
}

static bool remake_waves(runner *r, taro_error *error) {
  return !waves_are_wanted(r->waves) ||
         growth_replay(r->sim, r->regression.run, r->regression.results, make_waves_again, NULL,
                       error);
}

/* The replay of a lane that was resumed may be the first to outgrow a room. */
static bool finish_waves(runner *r, bool sound, taro_error *error) {
  if (r->has_grown)
    return sound && remake_waves(r, error);
  bool ok = waves_finish(r->waves, sound, error);
  return sound && (ok || (r->outgrown_waves.rooms && remake_waves(r, error)));
}

static bool draw_mismatches(taro_sim *sim, const regression *of, void *unused, taro_error *error) {
  (void)sim, (void)unused;
  return failures_draw_mismatches(of, error);
}

static bool run_lanes(runner *r, taro_error *error) {
  const run_cut *cut = &r->regression.cut;
  taro_results *results = r->regression.results;
  taro_summary *summary = &results->summary;
  if (!summary->lanes || run_is_cut(cut))
    return true;
  if (summary->resumed == summary->lanes)
    return waves_make_alone(r->waves, error) || (r->outgrown_waves.rooms && remake_waves(r, error));
  if (!waves_begin(r->waves, error))
    return false;
  bool ok = finish_waves(r, run_rounds(r, error), error);
  summary->wave_seconds = fmax(0, waves_finished(r->waves) - r->finished);
  return ok && (run_is_cut(cut) || r->overflow.lost || !r->sim->bound.binding.checked ||
                growth_replay(r->sim, r->regression.run, results, draw_mismatches, NULL, error));
}

static void note_room(runner *r) {
  const taro_sim *last = simulation_of(r->sim, r->regression.results);
  if (last->grown)
    notes_add(&r->sim->notes, "lanes outgrew their room, so the design was imported again with%s",
              growth_options(&r->arena, simulation_plain(r->sim), last->grown));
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
static bool write_files(runner *r, taro_sim *sim, const regression *of, const uint64_t *indexes,
                        taro_error *error) {
  if (!growth_compile(sim, arrlenu(indexes), error))
    return false;
  lane_run run = simulation_lane_run(sim, NULL);
  run_target whole = {0};
  backend_request request = backends_request(sim);
  request.netlist = sim->bound.netlist;
  run.target = sim->bound.without_files ? &whole : run.target;
  bool ok = (run.target != &whole ||
             run_target_open(&whole, sim->compiled.target.backend->name, &request, error)) &&
            failed_files_write(of, &r->ledger, &r->output, indexes, run, error);
  run_target_close(&whole);
  return ok;
}

static bool replay_failed(taro_sim *sim, const regression *of, void *context, taro_error *error) {
  uint64_t *indexes = failed_files_choose(of);
  bool ok = !indexes || write_files(context, sim, of, indexes, error);
  arrfree(indexes);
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
  bool ok = !indexes || run_is_cut(&signal) ||
            growth_replay(sim, r->regression.run, r->regression.results, replay_failed, r, error) ||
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
  note_room(r);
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
  outgrowth_free(&r.outgrown_waves);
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

static bool replay_causes(taro_sim *sim, const regression *of, void *unused, taro_error *error) {
  (void)sim, (void)unused;
  return failures_replay(of, error);
}

bool taro_sim_replay_failures(taro_sim *sim, taro_results *results, taro_error *error) {
  return growth_replay(sim, NULL, results, replay_causes, NULL, error);
}

const char *const *taro_sim_replay_words(taro_sim *sim, const taro_lane *lane) {
  return failures_words(&sim->arena, &sim->settings, lane);
}
