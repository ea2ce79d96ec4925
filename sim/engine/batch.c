#include "sim/engine/batch.h"

#include <stdlib.h>
#include <string.h>
#include <sys/param.h>

#include "sim/base/clock.h"
#include "sim/engine/lane_disk.h"
#include "sim/netlist/host/sites.h"

/* A file is opened for each write, since there may be more lanes than open files. That costs as
 * much as writing a few KiB. */
enum { FILE_BYTES = 512 << 20, LEAST_FILE_ROOM = 8 << 10, MOST_FILE_ROOM = 64 << 10 };

static bool create_buffer(const batch *b, uint32_t **buffer, size_t rows, taro_error *error) {
  backend *back_end = b->run->target->backend;
  if (rows)
    *buffer = back_end->ops->buffer_create(back_end, rows * b->stride * sizeof **buffer, error);
  return !rows || *buffer;
}

static bool fit_records(frame *f, taro_error *error) {
  batch *b = f->batch;
  if (f->window.record_rows >= b->record_rows)
    return true;
  if (!create_buffer(b, &f->window.records, b->record_rows, error))
    return false;
  f->window.record_rows = b->record_rows;
  arrput(b->record_buffers, f->window.records);
  return true;
}

bool batch_fit_records(frame *f) {
  return fit_records(f, &f->error);
}

void batch_swap_records(frame *f) {
  window *spare = &f->batch->spare, own = f->window;
  f->window.records = spare->records;
  f->window.record_rows = spare->record_rows;
  *spare = own;
}

void frame_free_desk(const lane_run *run, frame *f) {
  size_t count =
      run->record_counts && f->desk.record_counts ? arrlenu(run->prepared->bound->printers) : 0;
  for (size_t i = 0; i < count; i++)
    run->record_counts[i] += f->desk.record_counts[i];
  free(f->desk.record_counts);
  arrfree(f->desk.text);
  arrfree(f->desk.rows);
  arrfree(f->desk.reply);
}

static bool create_frame(batch *b, frame *f, taro_error *error) {
  const lane_run *run = b->run;
  size_t cycles = run->shape.window;
  f->batch = b;
  f->window.cursors = b->cursors;
  f->turns = memory_checked(taro_semaphore_create(0));
  return create_buffer(b, &f->window.stimulus, cycles * run->stimulus_rows, error) &&
         create_buffer(b, &f->window.replies, run->reply_rows, error) &&
         create_buffer(b, &f->window.trace,
                       run->target->binding->trace ? cycles * run->output_rows : 0, error) &&
         create_buffer(b, &f->window.report, run->report_rows, error) && fit_records(f, error);
}

static void destroy_frame(const lane_run *run, frame *f) {
  backend *back_end = run->target->backend;
  frame_free_desk(run, f);
  uint32_t *buffers[] = {f->window.stimulus, f->window.replies, f->window.trace, f->window.report};
  for (size_t i = 0; i < sizeof buffers / sizeof *buffers; i++)
    if (buffers[i])
      back_end->ops->buffer_destroy(back_end, buffers[i]);
  taro_semaphore_destroy(f->turns);
}

/* The pages are touched here, so that the first window does not wait for them. */
static void *touched(size_t count, size_t size) {
  void *bytes = malloc(count * size);
  if (bytes)
    explicit_bzero(bytes, count * size);
  return bytes;
}

static bool create_lanes(batch *b) {
  size_t lanes = b->stride;
  b->orders = touched(lanes, sizeof *b->orders);
  b->starts = touched(lanes, sizeof *b->starts);
  b->is_closed = touched(lanes, sizeof *b->is_closed);
  b->vacant = touched(lanes, sizeof *b->vacant);
  b->transcripts = malloc(lanes * sizeof *b->transcripts);
  for (size_t lane = 0; b->transcripts && lane < lanes; lane++)
    b->transcripts[lane] = TRANSCRIPT_EMPTY;
  b->stops = calloc(lanes, sizeof *b->stops);
  b->hashes_before = calloc(2 * lanes, sizeof *b->hashes_before);
  return b->orders && b->starts && b->is_closed && b->vacant && b->transcripts && b->stops &&
         b->hashes_before;
}

bool batch_create(batch *b, taro_error *error) {
  const run_shape *shape = &b->run->shape;
  backend *back_end = b->run->target->backend;
  const window_client **clients = b->run->clients;
  const lane_sink **sinks = b->run->sinks;
  b->stride = shape->lanes;
  b->pace = shape->first_window;
  b->frames = arena_new(&b->arena, frame, shape->ring);
  b->record_rows = shape->record_rows;
  b->file_room =
      MIN(MAX(FILE_BYTES / shape->lanes / shape->batches, LEAST_FILE_ROOM), MOST_FILE_ROOM);
  b->clients = arena_new(&b->arena, window_client *, arrlenu(clients) + 1);
  b->sinks = arena_new(&b->arena, lane_sink *, arrlenu(sinks) + 1);
  for (size_t i = 0; i < arrlenu(clients); i++)
    b->clients[i] = arena_copy(&b->arena, clients[i], clients[i]->size);
  for (size_t i = 0; i < arrlenu(sinks); i++)
    b->sinks[i] = arena_copy(&b->arena, sinks[i], sinks[i]->size);
  each_with (sink, b->sinks, take_record)
    b->shows_records = true;
  each_with (sink, b->sinks, review)
    b->is_reviewed = true;
  if (b->run->source->depart)
    b->departures = arena_new(&b->arena, lane_departure, b->stride);
  each_with (sink, b->sinks, open)
    sink->open(sink, shape->lanes);
  if (b->run->prepared->server->take_imports)
    b->importers = arena_new(&b->arena, void *, b->stride);
  if (!create_lanes(b))
    return error_set(error, TARO_MACHINE, "not enough memory for a batch of %u lanes",
                     shape->lanes);
  bool lends =
      back_end->ops->lend && !shape->is_resident && sites_any(b->run->prepared->bound->netlist);
  if (!create_buffer(b, &b->cursors, lends ? CURSORS_ARE_FRESH + 1 : 0, error))
    return false;
  for (uint32_t i = 0; i < shape->ring; i++)
    if (!create_frame(b, &b->frames[i], error))
      return false;
  b->report = b->frames->window.report;
  b->storage = back_end->ops->batch_create(
      back_end, (batch_shape){shape->lanes, shape->window, shape->most_record_rows}, error);
  return b->storage != NULL;
}

void batch_destroy(batch *b) {
  backend *back_end = b->run->target->backend;
  each_with (client, b->clients, close)
    client->close(client);
  each_with (sink, b->sinks, close)
    sink->close(sink);
  if (b->storage)
    back_end->ops->batch_destroy(b->storage);
  for (uint32_t i = 0; i < b->run->shape.ring; i++)
    destroy_frame(b->run, &b->frames[i]);
  if (b->cursors)
    back_end->ops->buffer_destroy(back_end, b->cursors);
  array_each (buffer, b->record_buffers)
    back_end->ops->buffer_destroy(back_end, *buffer);
  for (uint32_t lane = 0; lane < b->count; lane++) {
    /* Only lanes that are still open have any. */
    if (!transcript_is_blank(&b->transcripts[lane]))
      transcript_free(&b->transcripts[lane]);
    if (b->stop_count)
      free(b->stops[lane].message);
  }
  void *arrays[] = {b->orders,      b->starts,        b->is_closed, b->vacant,
                    b->transcripts, b->hashes_before, b->stops,     b->wait_values};
  for (size_t i = 0; i < sizeof arrays / sizeof *arrays; i++)
    free(arrays[i]);
  arrfree(b->record_buffers);
  for (size_t i = 0; i < MOST_SETUP_SHARES; i++)
    procedures_destroy_workbench(b->setup_shares[i].bench);
  arena_free(&b->arena);
}

workbench *batch_bench(batch *b, uint32_t share) {
  workbench **bench = &b->setup_shares[share].bench;
  return *bench = *bench ?: procedures_create_workbench(b->run->prepared);
}

double batch_charge(const frame *f, taro_phase phase, double start) {
  batch *b = f->batch;
  double now = clock_seconds();
  b->totals.phase_seconds[phase] += now - start;
  timeline_add(b->run->timeline,
               (timeline_event){.start = start,
                                .end = now,
                                .phase = phase,
                                .batch = b->index,
                                .replay = b->run->is_repeat,
                                .worker = b->run->first_worker + taro_task_worker(f->task)});
  return now;
}

bool batch_any_running(const batch *b) {
  const uint32_t *ended = batch_row(b, b->report, REPORT_ENDED);
  for (uint32_t lane = 0; lane < b->count; lane++)
    if (!ended[lane] && !b->is_closed[lane])
      return true;
  return false;
}

bool batch_pass_text(frame *f, uint32_t lane, const char *text, size_t size) {
  const batch *b = f->batch;
  transcript *t = &b->transcripts[lane];
  transcript_add_tail(t, text, size);
  each_with (sink, b->sinks, take_text)
    if (!sink->take_text(sink, f, lane, text, size))
      return false;
  if (!b->run->target->binding->probe_count) /* else they apply at the next RECORD_PROBES */
    arrfree(t->dumps);
  const bound_design *bound = b->run->prepared->bound;
  if (!b->run->home.keeps && !bound->host.reads_back) {
    lane_files_free(&t->files);
    return true;
  }
  lane_context context = batch_lane_context(b, lane);
  file_place to = lane_disk_place(bound, &context);
  return !lane_files_are_full(&t->files, b->file_room) ||
         lane_files_flush(&t->files, &to, &f->error);
}

bool batch_flush(frame *f, uint64_t cycles) {
  each_with (sink, f->batch->sinks, flush)
    if (!sink->flush(sink, f, cycles))
      return false;
  return true;
}
