#include "sim/engine/engine.h"

#include <math.h>

#include "sim/base/clock.h"
#include "sim/engine/loop.h"

typedef struct {
  frame *frame;
  bool (*work)(frame *f, const void *argument);
  const void *argument;
} frame_work;

/* If the run has stopped, that first cause is the one reported. */
static void do_work(taro_task *task, void *argument) {
  const frame_work *w = argument;
  w->frame->task = task;
  if (!w->work(w->frame, w->argument))
    taro_task_fail(task, (int)w->frame->error.status, "%s", w->frame->error.message);
}

static bool run_frame(frame *f, const void *unused) {
  (void)unused;
  bool ok = loop_run(f);
  crew_leave(f->batch->run);
  return ok;
}

static void add_work(taro_graph *graph, arena *a, frame_work w) {
  taro_graph_add_coroutine(graph, "work on a batch", do_work, arena_copy(a, &w, sizeof w),
                           LANE_RUN_STACK_BYTES);
}

static bool create_batches(lane_run *run, taro_error *error) {
  const netlist *n = run->prepared->bound->netlist;
  run->stimulus_rows = window_stimulus_rows(n, run->target->binding);
  run->output_rows = window_output_rows(n);
  run->report_rows = window_report_rows(n, run->target->binding);
  run->probe_rows = window_record_rows(n, run->target->binding, RECORD_PROBES);
  run->mark_rows = window_record_rows(n, run->target->binding, RECORD_MARK);
  run->reply_rows = window_reply_rows(n);
  run->effect_rows = arena_new(&run->arena, uint32_t, array_count(n->effects));
  for (uint32_t i = 0; i < array_count(n->effects); i++)
    run->effect_rows[i] = window_record_rows(n, run->target->binding, i);
  run->next_position = (uint64_t)run->shape.batches * run->shape.lanes;
  run->graph = memory_checked(taro_graph_create());
  run->batches = arena_new(&run->arena, batch, run->shape.batches);
  for (uint32_t i = 0; i < run->shape.batches; i++) {
    batch *b = &run->batches[i];
    b->run = run;
    b->index = i;
    if (!batch_create(b, error))
      return false;
    for (frame *f = b->frames; f < b->frames + run->shape.ring; f++)
      add_work(run->graph, &run->arena, (frame_work){f, .work = run_frame});
  }
  crew_create(run);
  run->started = run->finished = clock_seconds();
  return true;
}

bool engine_start(lane_run *run, taro_error *error) {
  if (!run->batches && !create_batches(run, error))
    return false;
  for (uint32_t i = 0; i < run->shape.batches; i++)
    loop_prepare(&run->batches[i]);
  crew_prepare(run);
  taro_graph_schedule(run->graph, run->scheduler);
  return true;
}

static bool await_graph(taro_graph *graph, taro_error *error) {
  int code = taro_graph_wait(graph);
  return code == TARO_GRAPH_OK || error_set(error, code > 0 ? (taro_status)code : TARO_MACHINE,
                                            "%s", taro_graph_message(graph));
}

bool engine_wait(lane_run *run, taro_error *error) {
  return await_graph(run->graph, error);
}

bool engine_each_batch(lane_run *run, bool (*work)(frame *f, const void *argument),
                       const void *argument, taro_error *error) {
  taro_graph *graph = memory_checked(taro_graph_create());
  arena scratch = {0};
  for (uint32_t i = 0; i < run->shape.batches; i++)
    add_work(graph, &scratch, (frame_work){run->batches[i].frames, work, argument});
  taro_graph_schedule(graph, run->scheduler);
  bool ok = await_graph(graph, error);
  taro_graph_destroy(graph);
  arena_free(&scratch);
  return ok;
}

void engine_end(lane_run *run) {
  taro_graph_destroy(run->graph);
  for (uint32_t i = 0; run->batches && i < run->shape.batches && run->batches[i].run; i++) {
    batch *b = &run->batches[i];
    lane_run_add_totals(&run->totals, &b->totals);
    run->finished = fmax(run->finished, b->finished);
    run->final_seconds += b->final_seconds;
    run->device_seconds += b->device_seconds / run->shape.batches;
    records_free(b);
    lanes_free(b);
    batch_destroy(b);
  }
  crew_destroy(run);
  arrfree(run->clients);
  arrfree(run->sinks);
  arena_free(&run->arena);
}
