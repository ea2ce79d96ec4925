/* Comparing a run with Verilator's.
 *
 * Both sides fold every output of every cycle, the text and the verdict into a lane's signature, so
 * the kernel that is checked is the one that an ordinary run uses, and no trace is stored. The
 * first lane whose signatures differ is then run again, to say where. */
#include "taro/compare.h"

#include <assert.h>
#include <inttypes.h>
#include <string.h>

#include "sim/base/file.h"
#include "sim/netlist/window.h"
#include "sim/replay/wave_plan.h"
#include "sim/replay/wave_view.h"
#include "sim/run/simulation.h"
#include "sim/verilator/departures.h"
#include "sim/verilator/locate.h"
#include "sim/verilator/signals.h"
#include "sim/verilator/trails.h"
#include "sim/verilator/witness/comparison.h"

enum { SHOWN_CYCLES = 8, MOST_TRACED_LANES = 1 << 20 };

typedef struct {
  taro_design design; /* with the room that its lanes have needed */
  const taro_options *options;
  runner_source source;
  taro_results *results;
  taro_comparison *out;
  uint64_t flip_cycle; /* in the last lane; 0 for none */
  uint64_t flipped_signature;
  uint64_t first_sample, their_signature; /* of the first lane that differs */
  const bool *signals, *shown;            /* the request's, as a flag for each signal; or NULL */
  traced_lane *traced;                    /* with `signals`, one for each sample */
  taro_error *error;
} comparer;

static taro_lane sampled_lane(const comparer *c, uint64_t sample) {
  return taro_results_lane(c->results, comparison_lane_index(c->out, sample));
}

static bool is_flipped(const comparer *c, uint64_t sample) {
  return c->flip_cycle && sample == c->out->compared - 1;
}

/* Verilator need not run far past the end of our lane, and must not run for ever. */
static uint64_t their_limit(const comparer *c, uint64_t sample) {
  uint64_t limit = taro_sim_describe(c->source.sim)->cycles, ours = sampled_lane(c, sample).cycles;
  return limit && limit <= ours ? limit : ours + 1;
}

static bool locate(const comparer *c, uint64_t sample, bool in_batch, locate_result *result) {
  locate_request request = {&c->design,
                            c->options,
                            &c->source,
                            .seed = sampled_lane(c, sample).seed,
                            .limit = their_limit(c, sample),
                            .flip_cycle = is_flipped(c, sample) ? c->flip_cycle : 0,
                            .in_batch = in_batch};
  return locate_difference(&request, result, c->error);
}

/* Takes the signature that the last lane has with one bit flipped in its middle cycle. */
static bool perturb(comparer *c) {
  uint64_t sample = c->out->compared - 1;
  c->flip_cycle = (sampled_lane(c, sample).cycles + 1) / 2;
  if (!c->flip_cycle || !array_count(c->source.recipe.design->netlist->outputs))
    return error_set(c->error, TARO_BAD_INPUT, "--perturb has no bit to flip: %s",
                     c->flip_cycle ? "the design has no outputs" : "the last lane ran no cycle");
  locate_result result;
  bool ok = locate(c, sample, false, &result);
  c->flipped_signature = result.signature;
  return ok;
}

static void compare_lane(comparer *c, uint64_t sample, answer *theirs) {
  taro_lane ours = sampled_lane(c, sample);
  runner_complete(&c->source, theirs, &ours);
  uint64_t signature = is_flipped(c, sample) ? c->flipped_signature : ours.signature;
  size_t bytes = sizeof(uint32_t) * window_output_rows(c->source.recipe.design->netlist);
  c->out->lane_cycles += ours.cycles;
  c->out->verdicts[ours.verdict]++;
  ours.verdict = ours.hung ? TARO_LIMIT : ours.verdict; /* the model just runs out of events */
  if (!(c->traced && c->traced[sample].differs) && signature == theirs->signature &&
      ours.verdict == theirs->verdict && ours.cycles == theirs->cycles &&
      (!bytes || !memcmp(ours.outputs, theirs->outputs, bytes)))
    return;
  if (c->out->differing++ == 0) {
    c->first_sample = sample;
    c->their_signature = theirs->signature;
  }
}

static bool start_runner(const comparer *c, runner *r, uint64_t first, uint32_t stride) {
  if (!runner_begin(r, &c->source, c->error))
    return false;
  for (uint64_t sample = first; sample < c->out->compared; sample += stride)
    runner_add_lane(r, sampled_lane(c, sample).seed, their_limit(c, sample));
  return runner_start(r, c->error);
}

/* The samples are dealt out to the processes in turn, and their answers are read in that order. */
static bool compare_lanes(comparer *c, arena *a) {
  uint32_t count = taro_sim_describe(c->source.sim)->threads;
  if (count > c->out->compared)
    count = (uint32_t)c->out->compared;
  assert(count > 0);
  runner *runners = arena_new(a, runner, count);
  bool ok = true;
  for (uint32_t i = 0; ok && i < count; i++)
    ok = start_runner(c, &runners[i], i, count);
  for (uint64_t sample = 0; ok && sample < c->out->compared; sample++) {
    answer theirs;
    ok = runner_read(&runners[sample % count], &theirs, c->error);
    if (ok)
      compare_lane(c, sample, &theirs);
  }
  for (uint32_t i = 0; i < count; i++)
    runner_end(&runners[i]);
  return ok;
}

/* A fault may need the lane's neighbours, or may not show in a kernel that is traced. */
static bool explain(const comparer *c) {
  locate_result result;
  if (!locate(c, c->first_sample, false, &result))
    return false;
  if (!result.found && c->out->lanes > 1 && !locate(c, c->first_sample, true, &result))
    return false;
  taro_difference *d = &c->out->first;
  *d = result.difference;
  if (!result.found) {
    taro_lane ours = sampled_lane(c, c->first_sample);
    *d = (taro_difference){ours.seed, ours.cycles, "signature", .needs_batch = true};
    snprintf(d->ours, sizeof d->ours, "%016" PRIx64, ours.signature);
    snprintf(d->verilator, sizeof d->verilator, "%016" PRIx64, c->their_signature);
  }
  return true;
}

static bool choose_signals(comparer *c, arena *a, const char *option, const char *globs,
                           const bool **flags) {
  const netlist *n = c->source.recipe.design->netlist;
  bool *chosen = globs ? arena_new(a, bool, array_count(n->signals)) : NULL;
  for (char *rest = globs ? arena_strdup(a, globs) : NULL; rest;) {
    const char *glob = strsep(&rest, ",");
    if (!wave_plan_match(n, strcmp(glob, "all") == 0 ? "*" : glob, chosen))
      return error_set(c->error, TARO_BAD_INPUT, "--%s %s: no scope or signal matches", option,
                       glob);
  }
  *flags = chosen;
  return true;
}

static bool compare_signals(comparer *c, arena *a, taro_sim *sim) {
  uint64_t count = c->out->compared;
  if (count > MOST_TRACED_LANES)
    return error_set(c->error, TARO_BAD_INPUT, "--signals takes at most %d lanes: add --sample",
                     MOST_TRACED_LANES);
  c->traced = arena_new(a, traced_lane, count);
  for (uint64_t sample = 0; sample < count; sample++)
    c->traced[sample] =
        (traced_lane){comparison_lane_index(c->out, sample), .limit = their_limit(c, sample)};
  regression ended = simulation_regression(sim, NULL, c->results);
  return signals_compare(&ended, &c->source, c->signals, c->traced, (uint32_t)count, c->out,
                         c->error);
}

/* Adds our own values of the signals that are to be shown. */
static bool extend_view(const comparer *c, taro_sim *sim) {
  taro_difference *d = &c->out->first;
  uint64_t last = d->cycle - (d->cycle > 0);
  regression ended = simulation_regression(sim, NULL, c->results);
  wave_view *view = wave_view_create(ended.bound->netlist, c->shown, SHOWN_CYCLES, last, 1);
  wave_request request = {comparison_lane_index(c->out, c->first_sample), 0, last,
                          .watcher = wave_view_watcher(view)};
  bool ok = waves_replay(&ended, &request, 1, c->error);
  size_t used = strlen(d->view);
  snprintf(d->view + used, sizeof d->view - used, "%s%s", used ? "\n" : "", wave_view_text(view));
  wave_view_destroy(view);
  return ok;
}

static bool explain_first(const comparer *c, taro_sim *sim) {
  bool is_explained = c->traced && c->traced[c->first_sample].differs;
  return (is_explained || explain(c)) && (!c->shown || extend_view(c, sim)) &&
         departures_name(&c->source, their_limit(c, c->first_sample), &c->out->first, c->error);
}

static bool write_trails(comparer *c, arena *a) {
  taro_lane *lanes = arena_new(a, taro_lane, c->out->compared);
  for (uint64_t sample = 0; sample < c->out->compared; sample++)
    lanes[sample] = sampled_lane(c, sample);
  return trails_write(a, &c->source, c->design.design, c->options, lanes, c->out->compared,
                      c->error);
}

static bool compare_run(comparer *c, arena *a, taro_sim *sim, const taro_compare_request *request) {
  runner_source *source = &c->source;
  if (!model_recipe_of(a, sim, MODEL_COMPARE, &source->recipe, c->error) ||
      !choose_signals(c, a, "signals", request->signals, &c->signals) ||
      !choose_signals(c, a, "show", request->show, &c->shown))
    return false;
  source->recipe.traced = c->signals != NULL;
  if (!taro_sim_compile(sim, c->error) ||
      !model_open(a, &source->recipe, request->model, &source->model, c->error))
    return false;
  c->results = taro_sim_run(sim, NULL, c->error);
  if (!c->results)
    return false;
  c->design.design = simulation_of(sim, c->results)->grown ?: c->design.design;
  uint64_t lanes = taro_results_summary(c->results)->lanes;
  *c->out = (taro_comparison){
      .backend = taro_sim_describe(sim)->backend,
      .model_origin = source->model.origin,
      .lanes = lanes,
      .compared = request->sample && request->sample < lanes ? request->sample : lanes};
  return (!source->model.follows_trail || write_trails(c, a)) &&
         (!request->perturb || perturb(c)) && (!c->signals || compare_signals(c, a, sim)) &&
         compare_lanes(c, a) && (!c->out->differing || explain_first(c, sim));
}

bool taro_compare(const taro_design *opened, const taro_options *options,
                  const taro_compare_request *request, taro_comparison *comparison,
                  taro_error *error) {
  if (design_has_harness(opened->design))
    return comparison_of_harness(opened, options, request, comparison, error);
  if (request->ignore)
    return error_set(error, TARO_BAD_INPUT, "--ignore needs a harness");
  taro_sim *sim = taro_sim_create(opened, options, error);
  arena a = {0};
  comparer c = {*opened, options, {.sim = sim}, .out = comparison, .error = error};
  bool ok = sim && compare_run(&c, &a, sim, request);
  if (c.source.trails)
    file_remove_tree(c.source.trails);
  taro_results_destroy(c.results);
  taro_sim_destroy(sim);
  arena_free(&a);
  return ok;
}

bool taro_compare_save_model(const taro_design *opened, const taro_options *options, bool traced,
                             const char *path, taro_error *error) {
  return model_save(opened, options, MODEL_COMPARE, traced, path, error);
}
