#include "sim/run/backends.h"

#include <math.h>
#include <string.h>

#include "sim/base/clock.h"
#include "sim/fusion/source.h"
#include "sim/run/tuned.h"

#define UNKNOWN_CYCLES 1e5

/* A test that can end by itself may be short. */
static double least_lane_cycles(const taro_sim *sim) {
  bool may_end = bound_can_end(&sim->bound) || sim->bound.binding.stop || sim->facts.streams;
  double cycles = 0;
  array_each (t, sim->bound.tests)
    cycles += may_end ? 0 : (double)t->lanes * (double)t->cycles;
  return cycles * (double)sim->compiled.lanes / (double)sim->facts.lanes;
}

backend_request backends_request(const taro_sim *sim) {
  backend_request request = sim->settings.request;
  request.netlist = bound_run_netlist(&sim->bound);
  request.binding = &sim->bound.binding;
  request.compiling.progress = sim->watchers->compiling;
  request.compiling.context = sim->watchers->compiling_context;
  request.lanes = sim->compiled.lanes ?: sim->facts.lanes;
  /* A program that compiles before it runs may have left the lanes at their default. */
  bool is_alone = request.lanes == 1 && (sim->compiled.lanes || sim->settings.has_lanes);
  request.scalar = is_alone && sim->settings.leaves_form_open;
  request.tier = strcmp(sim->settings.backend, "auto") == 0 ? TIER_CHEAPER : TIER_COMPILED;
  bool may_defer = sim->compiled.is_on_demand && sim->settings.leaves_form_open;
  request.lane_cycles = may_defer ? least_lane_cycles(sim) : INFINITY;
  return request;
}

/* It first tries the form that `bench --tune` found. With other options than it was tuned with, a
 * design may no longer fit that. */
static bool open_named(taro_sim *sim, const char *name, taro_error *error) {
  run_target *t = &sim->compiled.target;
  backend_request request = backends_request(sim), tuned = request;
  if (!request.scalar && strcmp(name, "interp") != 0 && sim->settings.leaves_form_open) {
    tuned_form best = tuned_recall(sim, name, request.lanes);
    tuned.form = best.form;
    tuned.tile_lanes = best.tile_lanes;
  }
  bool is_tuned = tuned.form != request.form &&
                  (run_target_open(t, name, &tuned, error) || error->status != TARO_BAD_INPUT);
  if (is_tuned ? !t->backend : !run_target_open(t, name, &request, error))
    return false;
  sim->facts.form_reason = is_tuned ? "bench --tune found it the fastest" : t->backend->form_why;
  return true;
}

static double guess_seconds(const taro_sim *sim, kernel_target target, uint64_t lanes) {
  backend_request request = {.lanes = lanes,
                             .processors = target == TARGET_CPU ? sim->facts.threads : 0};
  double cycles = sim->bound.tests->cycles ? (double)sim->bound.tests->cycles : UNKNOWN_CYCLES;
  return cost_guess_seconds(source_form_request(&request, target).machine,
                            array_count(sim->bound.netlist->nodes), cycles,
                            sim->stimulus.testbench.calls.reactive);
}

/* Few lanes gain little from a GPU, and on the CPU they need not wait for a compiler. */
static bool gpu_would_win(const taro_sim *sim) {
  uint64_t lanes = sim->compiled.lanes ?: sim->facts.lanes;
  return lanes > BACKEND_FEW_LANES &&
         guess_seconds(sim, TARGET_GPU, lanes) < guess_seconds(sim, TARGET_CPU, lanes);
}

/* A missing GPU needs no warning. One that does not work does, since the run is then slow. */
static void give_up_gpu(taro_sim *sim, const taro_error *why) {
  if (!gpu_backend_present()) {
    sim->facts.reason = arena_strdup(&sim->arena, why->message);
    return;
  }
  const char *warning = arena_printf(
      &sim->arena, "warning: the GPU does not work, so the run is on the CPU: %s", why->message);
  sim->facts.reason = "the GPU does not work";
  if (sim->watchers->warnings)
    fprintf(sim->watchers->warnings, "%s\n", warning);
  else
    notes_add(&sim->first->notes, "%s", warning);
}

static const char *choose(taro_sim *sim) {
  taro_error why;
  if (!gpu_would_win(sim)) {
    sim->facts.reason = "the run is too small for a GPU to win";
    return "cpu";
  }
  if (!gpu_backend_usable(sim->settings.request.device, &why) && why.status == TARO_MACHINE) {
    give_up_gpu(sim, &why);
    return "cpu";
  }
  sim->facts.reason = "the run is large enough for the GPU to win";
  return "gpu";
}

static void describe(taro_sim *sim, double probe_seconds) {
  const backend *back_end = sim->compiled.target.backend;
  sim->facts.backend = back_end->name;
  sim->facts.description = back_end->description;
  sim->facts.form = back_end->form;
  sim->facts.tile_lanes = back_end->tile_lanes;
  sim->facts.cached = back_end->cached;
  sim->facts.start_seconds =
      back_end->start_seconds + (sim->compiled.target.on_device ? probe_seconds : 0);
  sim->facts.lane_bytes = back_end->lane_bytes;
}

bool backends_open(taro_sim *sim, taro_error *error) {
  bool is_auto = strcmp(sim->settings.backend, "auto") == 0;
  double start = clock_seconds();
  sim->facts.reason = "chosen by --backend";
  const char *name = is_auto ? choose(sim) : sim->settings.backend;
  double probe_seconds = clock_seconds() - start;
  taro_error why;
  bool ok = open_named(sim, name, &why);
  if (!ok && is_auto && sim->compiled.target.on_device && why.status == TARO_MACHINE) {
    give_up_gpu(sim, &why);
    ok = open_named(sim, "cpu", &why);
  }
  if (ok)
    describe(sim, probe_seconds);
  else
    *error = why;
  return ok;
}
