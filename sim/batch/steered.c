/* Makes a taro_batch, runs it, and says how its lanes stand. */
#include "sim/batch/steered.h"

#include <assert.h>
#include <stdlib.h>
#include <string.h>

#include "sim/engine/shape.h"
#include "sim/regress/selection.h"

enum { MOST_LANES = 1 << 24 };

bool steered_check(const taro_batch *handle, taro_error *error) {
  return !handle->spoiled ||
         error_set(error, TARO_BAD_INPUT,
                   "an earlier failure has left the batch's lanes midway: restore a snapshot");
}

/* The window client. Its lanes are loaded and then stand still, until taro_batch_run raises the
 * limit. The caller may look at the report before any window has filled it. */
static bool hold_lanes(window_client *client, frame *f) {
  (void)client;
  batch *b = f->batch;
  memset(f->window.report, 0, sizeof(uint32_t) * b->run->report_rows * b->stride);
  b->limit = 0;
  return true;
}

static bool go_on(taro_batch *handle, taro_error *error) {
  handle->overflow.lost = 0;
  handle->spoiled = !engine_start(&handle->run, error) || !engine_wait(&handle->run, error) ||
                    !overflow_check(&handle->overflow, error);
  return !handle->spoiled;
}

static bool check_options(const taro_sim *sim, taro_error *error) {
  enum { OF_RUNS = TARO_OPTIONS_TESTBENCH | TARO_OPTIONS_OUTPUT | TARO_OPTIONS_REGRESSION };
  array_each (s, sim->settings.all)
    if (taro_option_at(s->id)->group & OF_RUNS) {
      error_set(error, TARO_BAD_INPUT, "this option serves whole runs, and not batches");
      return setting_blame(s, error);
    }
  /* The host ends such a lane only after the kernel has gone past that cycle. */
  const char *misfit = design_first_import(sim->bound.design) ? "a design that calls C code"
                       : sim->bound.binding.marks             ? "a condition on printed text"
                       : array_count(sim->bound.tests) > 1    ? "several tests"
                       : sim->bound.binding.recorded          ? "a recording"
                       : sim->stimulus.observe                ? "an observer"
                       : sim->bound.host.reads_back
                           ? "a design that calls $system, or may read a file that it writes"
                           : NULL;
  return !misfit || error_set(error, TARO_BAD_INPUT, "a batch cannot have %s", misfit);
}

/* It has no sink for files, so what lanes write is dropped. */
static bool start(taro_batch *handle, const taro_run *wanted, taro_error *error) {
  taro_sim *sim = handle->sim;
  regression whole = simulation_regression(sim, wanted, NULL);
  /* A small batch may come first, to boot the lane that the others start from. */
  sim->compiled.lanes = wanted->lanes > sim->facts.lanes ? wanted->lanes : 0;
  if ((wanted->lanes ?: sim->facts.lanes) > MOST_LANES)
    return error_set(error, TARO_BAD_INPUT, "a batch has at most %d lanes", MOST_LANES);
  if (!check_options(sim, error) || !selection_plan(&whole, error))
    return false;
  handle->results = whole.results;
  if (!taro_sim_compile(sim, error))
    return false;
  handle->lanes = results_source_of(handle->results, NULL);
  handle->run = simulation_lane_run(sim, &handle->lanes.source);
  lane_run_add_client(&handle->run, &(window_client){sizeof(window_client), .needs_abreast = true,
                                                     .start = hold_lanes});
  results_attach(handle->results, wanted->keep_text, &handle->run);
  overflow_attach(&handle->overflow, false, &handle->run);
  return shape_choose_resident(&handle->run, error) && go_on(handle, error);
}

taro_batch *taro_batch_create(taro_sim *sim, const taro_batch_request *request, taro_error *error) {
  taro_batch_request wanted = request ? *request : (taro_batch_request){0};
  if (wanted.seeds && !wanted.lanes) {
    error_set(error, TARO_BAD_INPUT, "a list of seeds needs a number of lanes");
    return NULL;
  }
  taro_batch *handle = memory_checked(calloc(1, sizeof *handle));
  handle->sim = sim;
  taro_run run = {wanted.lanes, wanted.seeds, sim->bound.tests->cycles ?: UINT64_MAX,
                  .keep_text = wanted.keep_text};
  bool ok = start(handle, &run, error);
  data_files_note(&sim->files);
  if (ok && sim->bound.host.writes)
    notes_add(&sim->notes, "warning: what the lanes of a batch write to files is dropped");
  if (ok)
    return handle;
  taro_batch_destroy(handle);
  return NULL;
}

void taro_batch_destroy(taro_batch *handle) {
  if (!handle)
    return;
  engine_end(&handle->run);
  taro_results_destroy(handle->results);
  free(handle);
}

bool taro_batch_run(taro_batch *handle, uint64_t cycles, taro_error *error) {
  each_batch (b, handle) {
    b->cycles_fed = 0;
    b->limit = cycles;
  }
  return steered_check(handle, error) && go_on(handle, error);
}

uint64_t taro_batch_lanes(const taro_batch *handle) {
  return handle->results->summary.lanes;
}

uint64_t taro_batch_running(const taro_batch *handle) {
  uint64_t running = 0;
  each_batch (b, handle)
    for (uint32_t lane = 0; lane < b->count; lane++)
      running += !b->is_closed[lane];
  return running;
}

taro_lane taro_batch_lane(taro_batch *handle, uint64_t index) {
  assert(index < taro_batch_lanes(handle));
  taro_results *results = handle->results;
  uint32_t lane = 0;
  const batch *b = steered_find(handle, index, &lane);
  ended_lane now = batch_reported_end(b, lane);
  for (uint32_t row = 0; row < results->output_rows; row++)
    results->outputs[index * results->output_rows + row] = now.outputs[row * now.stride];
  taro_lane found = taro_results_lane(results, index);
  if (!found.ended) {
    found.cycles = now.cycles;
    found.signature = ended_lane_signature(&now);
  }
  return found;
}
