#include "sim/stimulus/testbench_calls.h"

#include <stdarg.h>
#include <stdlib.h>
#include <string.h>

#include "sim/base/clock.h"
#include "sim/engine/lanes.h"
#include "sim/netlist/mix.h"

/* What a taro_window lies in. */
typedef struct {
  taro_window window;
  batch *batch;
} bench_call;

enum { CACHE_LINE = 64 };

static size_t state_bytes(const batch *b) {
  return b->job->sim->testbench.calls.state_bytes * b->job->shape.lanes;
}

bool bench_create(batch *b) {
  const taro_sim *sim = b->job->sim;
  bench_state *bench = &b->bench;
  size_t lanes = b->job->shape.lanes;
  if (!sim->testbench.library && !sim->observe)
    return true;
  bench->inputs = arena_new(&b->arena, taro_values, sim->testbench.input_count);
  bench->outputs = arena_new(&b->arena, taro_values, sim->testbench.output_count);
  bench->all_outputs = arena_new(&b->arena, taro_values, array_count(sim->netlist->outputs));
  bench->states = aligned_alloc(CACHE_LINE, (state_bytes(b) / CACHE_LINE + 1) * CACHE_LINE);
  bench->ran = calloc(lanes, sizeof *bench->ran);
  bench->signatures = calloc(2 * lanes, sizeof *bench->signatures);
  bench->stops = calloc(lanes, sizeof *bench->stops);
  bench->turn = taro_semaphore_create(1);
  return bench->states && bench->ran && bench->signatures && bench->stops && bench->turn;
}

void bench_destroy(batch *b) {
  bench_state *bench = &b->bench;
  for (uint32_t lane = 0; bench->stops && lane < b->count; lane++)
    free(bench->stops[lane].message);
  free(bench->states);
  free(bench->ran);
  free(bench->signatures);
  free(bench->stops);
  arrfree(bench->held);
  taro_semaphore_destroy(bench->turn);
}

/* The stop that this one would take the place of, or NULL. A failure wins over a pass. */
static lane_stop *claim_stop(const taro_window *view, uint32_t lane, uint32_t cycle,
                             taro_verdict verdict) {
  bench_state *bench = &((const bench_call *)view)->batch->bench;
  if (!view->ran || lane >= view->lanes || cycle >= view->cycles) {
    bench->has_stray_stop = true;
    return NULL;
  }
  if (cycle >= view->ran[lane])
    return NULL;
  lane_stop *stop = &bench->stops[lane];
  if (cycle > stop->cycle || (cycle == stop->cycle && verdict <= stop->verdict))
    return NULL;
  bench->stop_count += stop->cycle == NO_INDEX;
  free(stop->message);
  *stop = (lane_stop){.cycle = cycle, .verdict = verdict};
  return stop;
}

static void pass_lane(const taro_window *view, uint32_t lane, uint32_t cycle) {
  claim_stop(view, lane, cycle, TARO_PASS);
}

__attribute__((format(printf, 4, 5))) static void
fail_lane(const taro_window *view, uint32_t lane, uint32_t cycle, const char *format, ...) {
  lane_stop *stop = claim_stop(view, lane, cycle, TARO_FAIL);
  va_list arguments;
  va_start(arguments, format);
  if (stop && vasprintf(&stop->message, format, arguments) < 0)
    stop->message = NULL;
  va_end(arguments);
}

static taro_values port_at(const batch *b, uint32_t *buffer, size_t row, size_t rows,
                           uint32_t width) {
  size_t lanes = b->job->shape.lanes;
  return (taro_values){buffer + row * lanes, width, lanes, rows * lanes};
}

static void point_inputs(batch *b, const window *w) {
  const testbench *tb = &b->job->sim->testbench;
  const input_port *ports = b->job->sim->netlist->inputs;
  for (uint32_t i = 0; i < tb->input_count; i++)
    b->bench.inputs[i] = port_at(b, w->stimulus, tb->input_rows[i], b->job->stimulus_rows,
                                 ports[tb->inputs[i]].width);
}

static void point_outputs(batch *b, const window *w) {
  const testbench *tb = &b->job->sim->testbench;
  const netlist *n = b->job->sim->netlist;
  size_t row = 0;
  for (uint32_t i = 0; i < array_count(n->outputs); i++) {
    uint32_t width = netlist_width(n, n->outputs[i].value);
    b->bench.all_outputs[i] = port_at(b, w->trace, row, b->job->results->output_rows, width);
    row += limb_count(width);
  }
  for (uint32_t i = 0; i < tb->output_count; i++)
    b->bench.outputs[i] = b->bench.all_outputs[tb->outputs[i]];
}

static bench_call make_call(batch *b, const frame *f) {
  return (bench_call){{.context = b->job->sim->testbench.context,
                       .lanes = b->count,
                       .seeds = b->seeds,
                       .states = b->bench.states,
                       .first_cycle = f ? f->first_cycle : 0,
                       .cycles = f ? f->window.cycles : 0,
                       .inputs = b->bench.inputs,
                       .outputs = b->bench.outputs,
                       .replay = b->job->replay,
                       .fail = fail_lane,
                       .pass = pass_lane},
                      b};
}

void bench_start(batch *b, const taro_task *task) {
  bench_state *bench = &b->bench;
  const taro_testbench *calls = &b->job->sim->testbench.calls;
  if (!bench->turn)
    return;
  double start = clock_seconds();
  memset(bench->states, 0, state_bytes(b));
  memset(bench->signatures, 0, sizeof *bench->signatures * 2 * b->job->shape.lanes);
  for (uint32_t lane = 0; lane < b->count; lane++)
    bench->stops[lane].cycle = NO_INDEX;
  point_inputs(b, &b->frames[0].window); /* for their widths */
  point_outputs(b, &b->frames[0].window);
  bench_call call = make_call(b, NULL);
  if (calls->start)
    calls->start(&call.window);
  batch_charge(b, task, TARO_PHASE_SETUP, start);
}

bool bench_drive(batch *b, const frame *f, taro_task *task) {
  const taro_testbench *calls = &b->job->sim->testbench.calls;
  if (!calls->drive)
    return true;
  if (!taro_semaphore_acquire(b->bench.turn, task))
    return false;
  double start = clock_seconds();
  point_inputs(b, &f->window);
  bench_call call = make_call(b, f);
  calls->drive(&call.window);
  batch_charge(b, task, TARO_PHASE_STIMULUS, start);
  taro_semaphore_release(b->bench.turn);
  return true;
}

/* Returns whether any lane ran. */
static bool count_cycles_run(batch *b, const window *w) {
  const uint32_t *done = batch_row(b, w->report, REPORT_DONE);
  uint32_t any = 0;
  for (uint32_t lane = 0; lane < b->count; lane++)
    any |= b->bench.ran[lane] = b->marks[lane] & LANE_CLOSED ? 0 : done[lane];
  return any != 0;
}

static void observe(batch *b, bench_call *call) {
  const taro_sim *sim = b->job->sim;
  for (uint32_t lane = 0; b->bench.stop_count && lane < b->count; lane++)
    if (b->bench.stops[lane].cycle != NO_INDEX)
      b->bench.ran[lane] = b->bench.stops[lane].cycle + 1;
  call->window.context = sim->observer;
  call->window.states = NULL;
  call->window.inputs = NULL;
  call->window.outputs = b->bench.all_outputs;
  call->window.fail = NULL;
  call->window.pass = NULL;
  sim->observe(&call->window);
}

bool bench_check(batch *b, const frame *f, taro_task *task) {
  const taro_sim *sim = b->job->sim;
  if (!b->job->target->binding.trace || !count_cycles_run(b, &f->window))
    return true;
  if (!taro_semaphore_acquire(b->bench.turn, task))
    return false;
  double start = clock_seconds();
  point_inputs(b, &f->window);
  point_outputs(b, &f->window);
  bench_call call = make_call(b, f);
  call.window.ran = b->bench.ran;
  if (sim->testbench.calls.check)
    sim->testbench.calls.check(&call.window);
  if (sim->observe && !b->job->replay)
    observe(b, &call);
  batch_charge(b, task, TARO_PHASE_CHECKING, start);
  taro_semaphore_release(b->bench.turn);
  return true;
}

uint64_t bench_last_tick(const batch *b, const frame *f, uint32_t lane) {
  const binding *bound = &b->job->target->binding;
  if (!b->bench.stop_count || b->bench.stops[lane].cycle == NO_INDEX || bound->cycle != CYCLE_CLOCK)
    return UINT64_MAX;
  const waveform *clock = &bound->clocks[0];
  uint64_t first_rise = clock->first + (clock->level ? clock->low : 0);
  return first_rise + (f->first_cycle + b->bench.stops[lane].cycle) * (clock->high + clock->low);
}

/* The back end has run the lane further, so its signature is made again from the trace. */
static bool close_stopped(batch *b, const frame *f, uint32_t lane, taro_error *error) {
  lane_stop *stop = &b->bench.stops[lane];
  size_t rows = b->job->results->output_rows;
  lane_end end = {f->first_cycle + stop->cycle + 1,
                  {b->bench.signatures[lane], batch_row(b, b->bench.signatures, 1)[lane]},
                  batch_row(b, f->window.trace, stop->cycle * rows) + lane,
                  b->job->shape.lanes};
  for (size_t row = 0; row < (stop->cycle + 1) * rows; row++)
    mix_signature(end.signature, batch_row(b, f->window.trace, row)[lane]);
  transcript *t = &b->transcripts[lane];
  if (batch_row(b, b->report, REPORT_DONE)[lane] == stop->cycle + 1)
    lanes_take_stop(b, lane);
  if (stop->verdict == TARO_FAIL)
    transcript_fail(t, stop->message, stop->message ? strlen(stop->message) : 0);
  else if (t->verdict == TARO_LIMIT)
    t->verdict = TARO_PASS;
  free(stop->message);
  *stop = (lane_stop){.cycle = NO_INDEX};
  return lanes_close(b, lane, &end, error);
}

bool bench_close_stopped(batch *b, const frame *f, taro_error *error) {
  bench_state *bench = &b->bench;
  if (bench->has_stray_stop)
    return error_set(error, TARO_BAD_INPUT,
                     "the testbench called `fail` or `pass` outside `check`, or outside its "
                     "window: lanes and cycles count from 0 within the window");
  if (!b->job->sim->can_stop_lanes)
    return true;
  for (uint32_t lane = 0; bench->stop_count > 0; lane++) {
    if (bench->stops[lane].cycle == NO_INDEX)
      continue;
    bench->stop_count--;
    if (!close_stopped(b, f, lane, error))
      return false;
  }
  memcpy(bench->signatures, batch_row(b, f->window.report, REPORT_SIGNATURE),
         sizeof *bench->signatures * 2 * b->job->shape.lanes);
  return true;
}
