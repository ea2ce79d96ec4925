#include "sim/engine/lane_run.h"

#include <stdlib.h>
#include <string.h>

#include "sim/base/clock.h"
#include "sim/regress/overflow.h"
#include "sim/replay/waves.h"
#include "sim/stimulus/recording.h"
#include "sim/stimulus/testbench_calls.h"

enum { STACK_BYTES = (1 << 20) + (256 << 10) }; /* what a testbench is promised, and our own */

bool batch_fail(taro_task *task, const taro_error *error) {
  return taro_task_fail(task, (int)error->status, "%s", error->message);
}

double batch_charge(batch *b, const taro_task *task, taro_phase phase, double start) {
  double now = clock_seconds();
  unsigned first_worker = b->job->scheduler ? b->job->sim->facts.threads : 0;
  b->tally.phase_seconds[phase] += now - start;
  timeline_add(b->job->timeline, (timeline_event){.start = start,
                                                  .end = now,
                                                  .phase = phase,
                                                  .batch = b->index,
                                                  .replay = b->job->replay,
                                                  .worker = first_worker + taro_task_worker(task)});
  return now;
}

static bool create_buffer(const job *j, uint32_t **buffer, size_t rows, taro_error *error) {
  backend *engine = j->target->backend;
  if (rows)
    *buffer = engine->ops->buffer_create(engine, rows * j->shape.lanes * sizeof **buffer, error);
  return !rows || *buffer;
}

static bool create_frame(const job *j, frame *f, taro_error *error) {
  size_t cycles = j->shape.window;
  size_t outputs = j->results->output_rows;
  return create_buffer(j, &f->window.stimulus, cycles * j->stimulus_rows, error) &&
         create_buffer(j, &f->window.trace, j->target->binding.trace ? cycles * outputs : 0,
                       error) &&
         create_buffer(j, &f->window.report,
                       window_report_rows(j->sim->netlist, &j->target->binding), error) &&
         create_buffer(j, &f->window.records, j->shape.record_rows, error);
}

static void destroy_frame(backend *engine, const frame *f) {
  uint32_t *buffers[] = {f->window.stimulus, f->window.trace, f->window.report, f->window.records};
  for (size_t i = 0; i < sizeof buffers / sizeof *buffers; i++)
    if (buffers[i])
      engine->ops->buffer_destroy(engine, buffers[i]);
}

/* The pages are touched here, so that the first window does not wait for them. */
static void *touched(size_t count, size_t size) {
  void *bytes = malloc(count * size);
  if (bytes)
    explicit_bzero(bytes, count * size);
  return bytes;
}

static bool create_lanes(batch *b) {
  size_t lanes = b->job->shape.lanes;
  b->seeds = touched(lanes, sizeof *b->seeds);
  b->indexes = touched(lanes, sizeof *b->indexes);
  b->vacant = touched(lanes, sizeof *b->vacant);
  b->starts = touched(lanes, sizeof *b->starts);
  b->transcripts = malloc(lanes * sizeof *b->transcripts);
  for (size_t lane = 0; b->transcripts && lane < lanes; lane++)
    b->transcripts[lane] = TRANSCRIPT_EMPTY;
  b->marks = touched(lanes, sizeof *b->marks);
  b->images = (image **)calloc(lanes, sizeof(image *));
  return b->seeds && b->indexes && b->vacant && b->starts && b->transcripts && b->marks &&
         b->images;
}

static bool create_batch(batch *b, taro_error *error) {
  const job *j = b->job;
  const job_shape *shape = &j->shape;
  backend *engine = j->target->backend;
  b->frames = arena_new(&b->arena, frame, shape->ring);
  b->scratch_rows = arena_new(&b->arena, uint32_t, shape->record_rows + 1);
  b->pace = shape->first_window;
  b->empty = taro_semaphore_create(0); /* the feeder starts with every frame */
  b->filled = taro_semaphore_create(0);
  b->evaluated = taro_semaphore_create(0);
  b->drained = taro_semaphore_create(0);
  if (!b->empty || !b->filled || !b->evaluated || !b->drained || !create_lanes(b) ||
      !bench_create(b))
    return error_set(error, TARO_MACHINE, "not enough memory for a batch of %u lanes",
                     shape->lanes);
  for (uint32_t i = 0; i < shape->ring; i++)
    if (!create_frame(j, &b->frames[i], error))
      return false;
  b->engine = engine->ops->batch_create(
      engine, (batch_shape){shape->lanes, shape->window, shape->record_rows}, error);
  return b->engine != NULL;
}

static void destroy_batch(batch *b) {
  backend *engine = b->job->target->backend;
  if (b->engine)
    engine->ops->batch_destroy(b->engine);
  for (uint32_t i = 0; i < b->job->shape.ring; i++)
    destroy_frame(engine, &b->frames[i]);
  for (uint32_t lane = 0; b->transcripts && b->images && lane < b->job->shape.lanes; lane++) {
    /* Only a run that failed or was cut leaves any. */
    if (!transcript_is_blank(&b->transcripts[lane]))
      transcript_free(&b->transcripts[lane]);
    if (b->images[lane])
      image_destroy(b->images[lane]);
  }
  bench_destroy(b);
  recording_release(b);
  taro_semaphore_destroy(b->empty);
  taro_semaphore_destroy(b->filled);
  taro_semaphore_destroy(b->evaluated);
  taro_semaphore_destroy(b->drained);
  free(b->seeds);
  free(b->indexes);
  free(b->vacant);
  free(b->starts);
  free(b->transcripts);
  free(b->marks);
  free((void *)b->images);
  free(b->places);
  tally_slip_free(&b->slip.lanes);
  arrfree(b->slip.indexes);
  arrfree(b->slip.covered);
  arrfree(b->scratch_text);
  arena_free(&b->arena);
}

bool job_allocate(job *j, taro_error *error) {
  j->graph = taro_graph_create();
  j->stimulus_rows = window_stimulus_rows(j->sim->netlist, &j->target->binding);
  j->batches = j->graph ? calloc(j->shape.batches, sizeof *j->batches) : NULL;
  if (!j->batches)
    return error_set(error, TARO_MACHINE, "not enough memory for the run's tasks");
  for (uint32_t i = 0; i < j->shape.batches; i++) {
    batch *b = &j->batches[i];
    b->job = j;
    b->index = i;
    if (!create_batch(b, error))
      return false;
  }
  return true;
}

void job_add_task(job *j, const char *name, taro_task_fn *run, void *argument) {
  taro_graph_add_coroutine(j->graph, name, run, argument, STACK_BYTES);
}

bool job_start(job *j, taro_error *error) {
  if (!job_allocate(j, error))
    return false;
  for (batch *b = j->batches; b < j->batches + j->shape.batches; b++) {
    if (j->shape.refills) {
      job_add_task(j, "run lanes", batch_refill, b);
      continue;
    }
    job_add_task(j, "feed", batch_feed, b);
    job_add_task(j, "evaluate", batch_evaluate, b);
    job_add_task(j, j->waves ? "encode waves" : "check", batch_check, b);
  }
  if (!j->rerun)
    results_touch(j->results);
  j->started = clock_seconds();
  taro_graph_schedule(j->graph, j->scheduler ?: j->sim->scheduler);
  waves_follow(j->beside, j->graph);
  return true;
}

double job_end(job *j) {
  double finished = 0;
  waves_follow(j->beside, NULL);
  taro_graph_destroy(j->graph);
  for (uint32_t i = 0; j->batches && i < j->shape.batches && j->batches[i].job; i++) {
    batch *b = &j->batches[i];
    results_add_batch(j->results, &b->tally);
    finished = b->finished > finished ? b->finished : finished;
    j->device_seconds += b->device_seconds / j->shape.batches;
    overflow_collect(b);
    destroy_batch(b);
  }
  free(j->batches);
  return finished;
}

bool job_wait(job *j, taro_error *error) {
  int code = taro_graph_wait(j->graph);
  return code == TARO_GRAPH_OK || error_set(error, code > 0 ? (taro_status)code : TARO_MACHINE,
                                            "%s", taro_graph_message(j->graph));
}
