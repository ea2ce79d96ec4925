/* Makes a batch, runs it, and says how its lanes stand. */
#include "sim/batch/batch.h"

#include <assert.h>
#include <stdlib.h>
#include <string.h>

#include "sim/bind/data_files.h"
#include "sim/engine/lanes.h"
#include "sim/engine/shape.h"
#include "sim/regress/overflow.h"
#include "sim/regress/selection.h"

enum { MOST_LANES = 1 << 24 };

bool parts_check(const taro_batch *handle, taro_error *error) {
  return !handle->spoiled ||
         error_set(error, TARO_BAD_INPUT,
                   "an earlier failure has left the batch's lanes midway: restore a snapshot");
}

static void work_on_part(taro_task *task, void *argument) {
  batch *part = argument;
  const taro_batch *handle = (taro_batch *)part->job;
  handle->work(part, handle->argument, task);
}

bool parts_work(taro_batch *handle,
                bool (*work)(batch *part, const void *argument, taro_task *task),
                const void *argument, taro_error *error) {
  handle->work = work;
  handle->argument = argument;
  taro_graph_schedule(handle->job.graph, handle->job.sim->scheduler);
  handle->spoiled = !job_wait(&handle->job, error);
  return !handle->spoiled;
}

static bool check_options(const taro_sim *sim, taro_error *error) {
  enum { OF_RUNS = TARO_OPTIONS_TESTBENCH | TARO_OPTIONS_OUTPUT | TARO_OPTIONS_REGRESSION };
  array_each (s, sim->options->settings)
    if (taro_option_at(s->id)->group & OF_RUNS) {
      error_set(error, TARO_BAD_INPUT, "this option serves whole runs, and not batches");
      return setting_blame(s, error);
    }
  /* The host ends such a lane only after the kernel has gone past that cycle. */
  const char *misfit = sim->main.binding.marks       ? "a condition on printed text"
                       : array_count(sim->tests) > 1 ? "several tests"
                       : sim->recordings             ? "a recording"
                       : sim->observe                ? "an observer"
                                                     : NULL;
  return !misfit || error_set(error, TARO_BAD_INPUT, "a batch cannot have %s", misfit);
}

static bool load_part(batch *part, const void *argument, taro_task *task) {
  (void)argument;
  taro_error error;
  return lanes_load(part, NULL, task, &error) || batch_fail(task, &error);
}

static bool start_parts(taro_batch *handle, taro_error *error) {
  job *j = &handle->job;
  handle->report_rows = window_report_rows(j->sim->netlist, &j->target->binding);
  each_part (part, handle) {
    part->report = memset(part_report(part, 0, 0), 0,
                          (size_t)handle->report_rows * j->shape.lanes * sizeof(uint32_t));
    lanes_vacate(part);
    lanes_take(part);
    job_add_task(j, "steer lanes", work_on_part, part);
  }
  return parts_work(handle, load_part, NULL, error);
}

static bool start(taro_batch *handle, taro_error *error) {
  job *j = &handle->job;
  taro_sim *sim = j->sim;
  /* A small batch may come first, to boot the lane that the others start from. */
  sim->lanes_to_run = handle->run.lanes > sim->facts.lanes ? handle->run.lanes : 0;
  if ((handle->run.lanes ?: sim->facts.lanes) > MOST_LANES)
    return error_set(error, TARO_BAD_INPUT, "a batch has at most %d lanes", MOST_LANES);
  bool ok = check_options(sim, error) && (j->results = selection_plan(sim, &handle->run, error)) &&
            taro_sim_compile(sim, error) && shape_choose_steered(j, error) &&
            job_allocate(j, error) && start_parts(handle, error);
  data_files_note(sim);
  if (ok && simulation_has_effect(sim, EFFECT_OPEN))
    simulation_note(sim, "warning: what the lanes of a batch write to files is dropped");
  return ok;
}

taro_batch *taro_batch_create(taro_sim *sim, const taro_batch_request *request, taro_error *error) {
  taro_batch_request wanted = request ? *request : (taro_batch_request){0};
  if (wanted.seeds && !wanted.lanes) {
    error_set(error, TARO_BAD_INPUT, "a list of seeds needs a number of lanes");
    return NULL;
  }
  taro_batch *handle = malloc(sizeof *handle);
  if (!handle) {
    error_set(error, TARO_MACHINE, "out of memory");
    return NULL;
  }
  /* As a replay, it writes no files and keeps no ledger. */
  *handle = (taro_batch){.job = {sim, &sim->main, .replay = true, .run = &handle->run},
                         .run = {.lanes = wanted.lanes,
                                 .seeds = wanted.seeds,
                                 .cycles = sim->tests->cycles ?: UINT64_MAX,
                                 .keep_text = wanted.keep_text}};
  if (start(handle, error))
    return handle;
  taro_batch_destroy(handle);
  return NULL;
}

void taro_batch_destroy(taro_batch *handle) {
  if (!handle)
    return;
  job_end(&handle->job);
  taro_results_destroy(handle->job.results);
  free(handle);
}

static bool run_part(batch *part, const void *argument, taro_task *task) {
  frame *f = part->frames;
  for (uint64_t left = *(const uint64_t *)argument; left && lanes_any_running(part);
       left -= f->window.cycles) {
    uint32_t pace = atomic_load_explicit(&part->pace, memory_order_relaxed);
    f->window.cycles = left < pace ? (uint32_t)left : pace;
    if (taro_task_cancelled(task) || !batch_evaluate_frame(part, f, task) ||
        !batch_check_frame(part, f, task))
      return false;
    /* A short window says little of how long a full one may be. */
    if (f->window.cycles < pace)
      atomic_store_explicit(&part->pace, pace, memory_order_relaxed);
  }
  taro_error error;
  part->vacant_count = 0;
  return lanes_finish(part, task, &error) || batch_fail(task, &error);
}

bool taro_batch_run(taro_batch *handle, uint64_t cycles, taro_error *error) {
  if (!parts_check(handle, error))
    return false;
  bool ok = parts_work(handle, run_part, &cycles, error);
  handle->job.overflow = (overflow_account){0};
  each_part (part, handle)
    overflow_collect(part);
  handle->spoiled = !ok || !overflow_check(&handle->job, error);
  return !handle->spoiled;
}

uint64_t taro_batch_lanes(const taro_batch *handle) {
  return handle->job.results->summary.lanes;
}

uint64_t taro_batch_running(const taro_batch *handle) {
  uint64_t running = 0;
  each_part (part, handle)
    for (uint32_t lane = 0; lane < part->count; lane++)
      running += !(part->marks[lane] & LANE_CLOSED);
  return running;
}

taro_lane taro_batch_lane(taro_batch *handle, uint64_t index) {
  assert(index < taro_batch_lanes(handle));
  taro_results *results = handle->job.results;
  uint32_t lane = 0;
  batch *part = part_of(handle, index, &lane);
  for (uint32_t row = 0; row < results->output_rows; row++)
    results->outputs[index * results->output_rows + row] =
        *part_report(part, REPORT_OUTPUTS + row, lane);
  taro_lane found = taro_results_lane(results, index);
  if (found.ended)
    return found;
  transcript *t = &part->transcripts[lane];
  uint32_t signature[] = {*part_report(part, REPORT_SIGNATURE, lane),
                          *part_report(part, REPORT_SIGNATURE + 1, lane)};
  found.cycles = part_cycles(part, lane);
  found.signature = signature_final(signature, t->text_hash, TARO_LIMIT, found.cycles);
  if (t->text) {
    arrput(t->text, '\0');
    (void)arrpop(t->text);
    found.text = t->text;
    found.text_size = arrlenu(t->text);
  }
  return found;
}
