/* The window client that calls the user's testbench, and the library's observer. */
#include <stdarg.h>
#include <stdlib.h>
#include <string.h>

#include "sim/base/clock.h"
#include "sim/engine/stops.h"
#include "sim/stimulus/stimulus.h"

enum { CACHE_LINE = 64 };

typedef struct {
  window_client client;
  const testbench *tb;
  const host_stimulus *stimulus;

  arena arena;
  void *states;
  uint64_t *seeds;
  uint32_t *ran;
  taro_values *inputs, *outputs, *all_outputs;
  taro_semaphore
      *mutex; /* `drive` and `check` may be due at once, and are promised not to overlap */
  _Atomic bool has_stray_stop; /* `fail` or `pass` named no lane and cycle of a checked window */
} testbench_client;

/* What a taro_window lies in. */
typedef struct {
  taro_window window;
  testbench_client *client;
  batch *batch;
} testbench_call;

static lane_stop *stop_lane(const taro_window *view, uint32_t lane, uint32_t cycle,
                            taro_verdict verdict) {
  const testbench_call *call = (const testbench_call *)view;
  if (view->ran && lane < view->lanes && cycle < view->cycles)
    return stops_add(call->batch, lane, cycle, verdict);
  call->client->has_stray_stop = true;
  return NULL;
}

static void pass_lane(const taro_window *view, uint32_t lane, uint32_t cycle) {
  stop_lane(view, lane, cycle, TARO_PASS);
}

__attribute__((format(printf, 4, 5))) static void
fail_lane(const taro_window *view, uint32_t lane, uint32_t cycle, const char *format, ...) {
  lane_stop *stop = stop_lane(view, lane, cycle, TARO_FAIL);
  va_list arguments;
  va_start(arguments, format);
  if (stop && vasprintf(&stop->message, format, arguments) < 0)
    stop->message = NULL;
  va_end(arguments);
}

static taro_values port_at(const batch *b, uint32_t *buffer, size_t row, size_t rows,
                           uint32_t width) {
  return (taro_values){buffer + row * b->stride, width, b->stride, rows * b->stride};
}

static void point_inputs(const testbench_client *c, const frame *f) {
  const lane_run *run = f->batch->run;
  const input_port *ports = run->prepared->bound->netlist->inputs;
  for (uint32_t i = 0; i < c->tb->input_count; i++)
    c->inputs[i] = port_at(f->batch, f->window.stimulus, c->tb->input_rows[i], run->stimulus_rows,
                           ports[c->tb->inputs[i]].width);
}

static void point_outputs(const testbench_client *c, const frame *f) {
  const lane_run *run = f->batch->run;
  const netlist *n = run->prepared->bound->netlist;
  size_t row = 0;
  for (uint32_t i = 0; i < array_count(n->outputs); i++) {
    uint32_t width = netlist_width(n, n->outputs[i].value);
    c->all_outputs[i] = port_at(f->batch, f->window.trace, row, run->output_rows, width);
    row += limb_count(width);
  }
  for (uint32_t i = 0; i < c->tb->output_count; i++)
    c->outputs[i] = c->all_outputs[c->tb->outputs[i]];
}

static testbench_call make_call(testbench_client *c, const frame *f) {
  return (testbench_call){{.context = c->tb->context,
                           .lanes = f->batch->count,
                           .seeds = c->seeds,
                           .states = c->states,
                           .first_cycle = f->first_cycle,
                           .cycles = f->window.cycles,
                           .inputs = c->inputs,
                           .outputs = c->outputs,
                           .replay = f->batch->run->is_repeat,
                           .fail = fail_lane,
                           .pass = pass_lane},
                          c,
                          f->batch};
}

static bool allocate(testbench_client *c, frame *f) {
  size_t lanes = f->batch->stride;
  c->inputs = arena_new(&c->arena, taro_values, c->tb->input_count);
  c->outputs = arena_new(&c->arena, taro_values, c->tb->output_count);
  c->all_outputs = arena_new(&c->arena, taro_values,
                             array_count(f->batch->run->prepared->bound->netlist->outputs));
  c->states =
      aligned_alloc(CACHE_LINE, (c->tb->calls.state_bytes * lanes / CACHE_LINE + 1) * CACHE_LINE);
  c->seeds = calloc(lanes, sizeof *c->seeds);
  c->ran = calloc(lanes, sizeof *c->ran);
  c->mutex = taro_semaphore_create(1);
  return (c->states && c->seeds && c->ran && c->mutex) ||
         error_set(&f->error, TARO_MACHINE, "not enough memory for a batch of %zu lanes", lanes);
}

static bool start_lanes(window_client *client, frame *f) {
  testbench_client *c = (testbench_client *)client;
  double start = clock_seconds();
  if (!c->mutex && !allocate(c, f))
    return false;
  memset(c->states, 0, c->tb->calls.state_bytes * f->batch->stride);
  for (uint32_t lane = 0; lane < f->batch->count; lane++)
    c->seeds[lane] = f->batch->orders[lane].seed;
  point_inputs(c, f); /* for their widths */
  point_outputs(c, f);
  testbench_call call = make_call(c, f);
  call.window.first_cycle = call.window.cycles = 0;
  if (c->tb->calls.start)
    c->tb->calls.start(&call.window);
  batch_charge(f, TARO_PHASE_SETUP, start);
  return true;
}

static bool drive_window(window_client *client, frame *f) {
  testbench_client *c = (testbench_client *)client;
  if (!taro_semaphore_acquire(c->mutex, f->task))
    return false;
  double start = clock_seconds();
  point_inputs(c, f);
  testbench_call call = make_call(c, f);
  c->tb->calls.drive(&call.window);
  batch_charge(f, TARO_PHASE_STIMULUS, start);
  taro_semaphore_release(c->mutex);
  return true;
}

/* Returns whether any lane ran. */
static bool count_cycles_run(const testbench_client *c, const batch *b) {
  const uint32_t *done = batch_row(b, b->report, REPORT_DONE);
  const bool *is_closed = b->is_closed;
  uint32_t any = 0, *ran = c->ran;
  for (size_t lane = 0, count = b->count; lane < count; lane++)
    any |= ran[lane] = is_closed[lane] ? 0 : done[lane];
  return any != 0;
}

static void observe(const testbench_client *c, testbench_call *call) {
  for (uint32_t lane = 0; call->batch->stop_count && lane < call->batch->count; lane++)
    c->ran[lane] = stops_cycles_run(call->batch, lane);
  call->window.context = c->stimulus->observer;
  call->window.states = NULL;
  call->window.inputs = NULL;
  call->window.outputs = c->all_outputs;
  call->window.fail = NULL;
  call->window.pass = NULL;
  c->stimulus->observe(&call->window);
}

static bool show_outputs(testbench_client *c, frame *f) {
  if (!taro_semaphore_acquire(c->mutex, f->task))
    return false;
  double start = clock_seconds();
  point_inputs(c, f);
  point_outputs(c, f);
  testbench_call call = make_call(c, f);
  call.window.ran = c->ran;
  if (c->tb->calls.check)
    c->tb->calls.check(&call.window);
  if (c->stimulus->observe && !f->batch->run->is_repeat)
    observe(c, &call);
  batch_charge(f, TARO_PHASE_CHECKING, start);
  taro_semaphore_release(c->mutex);
  return true;
}

static bool check_window(window_client *client, frame *f) {
  testbench_client *c = (testbench_client *)client;
  if (f->batch->run->target->binding->trace && count_cycles_run(c, f->batch) && !show_outputs(c, f))
    return false;
  return !c->has_stray_stop ||
         error_set(&f->error, TARO_BAD_INPUT,
                   "the testbench called `fail` or `pass` outside `check`, or outside its "
                   "window: lanes and cycles count from 0 within the window");
}

static void close_client(window_client *client) {
  testbench_client *c = (testbench_client *)client;
  free(c->states);
  free(c->seeds);
  free(c->ran);
  taro_semaphore_destroy(c->mutex);
  arena_free(&c->arena);
}

void testbench_attach(const host_stimulus *s, lane_run *run) {
  const testbench *tb = &s->testbench;
  testbench_client c = {{sizeof c, .needs_abreast = true, .is_reactive = tb->calls.reactive,
                         .runs_user_code = true, .start = start_lanes,
                         .before = tb->calls.drive ? drive_window : NULL, .after = check_window,
                         .close = close_client},
                        tb,
                        .stimulus = s};
  if (tb->library || s->observe)
    lane_run_add_client(run, &c.client);
}
