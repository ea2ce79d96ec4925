/* Forks and snapshots. The back end copies its share of a lane, and this copies the host's. */
#include <inttypes.h>
#include <stdlib.h>
#include <string.h>

#include "sim/batch/steered.h"

/* What the host knows of a lane, but for its report. */
typedef struct {
  transcript transcript;
  lane_result result;
  bool is_closed;
} host_lane;

static host_lane host_copy(const host_lane *from) {
  host_lane copy = {
      .transcript = {from->transcript.rules}, .result = from->result, .is_closed = from->is_closed};
  transcript_continue(&copy.transcript, &from->transcript);
  copy.result.message = from->result.message ? strdup(from->result.message) : NULL;
  copy.result.tail = NULL;
  copy.result.text = NULL;
  array_append(&copy.result.text, from->result.text, arrlenu(from->result.text));
  return copy;
}

static void host_free(host_lane *h) {
  transcript_free(&h->transcript);
  results_free_lane(&h->result);
}

/* The batch still owns what this points to. */
static host_lane host_view(const taro_batch *handle, const batch *b, uint32_t lane) {
  return (host_lane){b->transcripts[lane], handle->results->lanes[b->orders[lane].index],
                     b->is_closed[lane]};
}

static host_lane host_take(const taro_batch *handle, const batch *b, uint32_t lane) {
  host_lane view = host_view(handle, b, lane);
  return host_copy(&view);
}

static void host_give(const taro_batch *handle, batch *b, uint32_t lane, const host_lane *from) {
  host_lane old = host_view(handle, b, lane);
  host_lane copy = host_copy(from);
  host_free(&old);
  b->transcripts[lane] = copy.transcript;
  handle->results->lanes[b->orders[lane].index] = copy.result;
  b->is_closed[lane] = copy.is_closed;
}

/* A failure spoils the lanes. */
static bool change_lanes(taro_batch *handle, bool (*work)(frame *f, const void *argument),
                         const void *argument, taro_error *error) {
  handle->spoiled = !engine_each_batch(&handle->run, work, argument, error);
  return !handle->spoiled;
}

/* ---- Forks ---- */

typedef struct {
  const taro_batch *handle;
  lane_copy *copy;
  host_lane host;
  uint32_t *report;
  bool *chosen; /* for each lane of the whole batch; NULL for all */
} fork_order;

static bool fork_lanes(frame *f, const void *argument) {
  batch *b = f->batch;
  const fork_order *order = argument;
  uint32_t count = 0;
  for (uint32_t lane = 0; lane < b->count; lane++) {
    if (order->chosen && !order->chosen[b->orders[lane].index])
      continue;
    b->starts[count++] =
        (lane_start){lane, b->orders[lane].seed, b->orders[lane].limit, .copy = order->copy};
    host_give(order->handle, b, lane, &order->host);
    for (uint32_t row = 0; row < order->handle->run.report_rows; row++)
      *steered_report(b, row, lane) = order->report[row];
  }
  return b->run->target->backend->ops->load(b->storage, b->starts, count, f->task, &f->error);
}

static bool check_lane(const taro_batch *handle, uint64_t index, taro_error *error) {
  return index < taro_batch_lanes(handle) ||
         error_set(error, TARO_BAD_INPUT, "a batch of %" PRIu64 " lanes has no lane %" PRIu64,
                   taro_batch_lanes(handle), index);
}

static bool choose(const taro_batch *handle, const uint64_t *to, size_t count, fork_order *order,
                   taro_error *error) {
  order->chosen = calloc(taro_batch_lanes(handle), sizeof *order->chosen);
  if (!order->chosen)
    return error_set(error, TARO_MACHINE, "out of memory");
  for (size_t i = 0; i < count; i++) {
    if (!check_lane(handle, to[i], error))
      return false;
    order->chosen[to[i]] = true;
  }
  return true;
}

bool taro_batch_fork(taro_batch *handle, const taro_batch *source, uint64_t from,
                     const uint64_t *to, size_t count, taro_error *error) {
  if (source->sim != handle->sim)
    return error_set(error, TARO_BAD_INPUT, "the batches are of different simulations");
  if (!steered_check(handle, error) || !steered_check(source, error) ||
      !check_lane(source, from, error))
    return false;
  uint32_t lane = 0;
  const batch *b = steered_find(source, from, &lane);
  fork_order order = {handle, .host = host_take(source, b, lane)};
  for (uint32_t row = 0; row < handle->run.report_rows; row++)
    arrput(order.report, *steered_report(b, row, lane));
  bool ok = (!to || choose(handle, to, count, &order, error)) &&
            (order.copy = steering(handle)->copy(b->storage, lane, error)) &&
            change_lanes(handle, fork_lanes, &order, error);
  steering(handle)->copy_destroy(order.copy);
  host_free(&order.host);
  arrfree(order.report);
  free(order.chosen);
  return ok;
}

/* ---- Snapshots ---- */

typedef struct {
  saved_lanes *saved;
  host_lane *hosts;
  uint32_t host_count;
  uint32_t *report;
} saved_batch;

struct taro_snapshot {
  const taro_batch *of;
  saved_batch batches[];
};

static size_t report_bytes(const taro_batch *handle) {
  return (size_t)handle->run.report_rows * handle->run.shape.lanes * sizeof(uint32_t);
}

static bool save_batch(const taro_batch *handle, const batch *b, saved_batch *into,
                       taro_error *error) {
  into->hosts = malloc(b->count * sizeof *into->hosts);
  into->report = malloc(report_bytes(handle));
  if (!into->hosts || !into->report)
    return error_set(error, TARO_MACHINE, "out of memory for a snapshot");
  memcpy(into->report, steered_report(b, 0, 0), report_bytes(handle));
  for (; into->host_count < b->count; into->host_count++)
    into->hosts[into->host_count] = host_take(handle, b, into->host_count);
  into->saved = steering(handle)->save(b->storage, b->count, error);
  return into->saved != NULL;
}

taro_snapshot *taro_batch_snapshot(taro_batch *handle, taro_error *error) {
  if (!steered_check(handle, error))
    return NULL;
  taro_snapshot *snapshot =
      calloc(1, sizeof *snapshot + handle->run.shape.batches * sizeof *snapshot->batches);
  if (!snapshot) {
    error_set(error, TARO_MACHINE, "out of memory for a snapshot");
    return NULL;
  }
  snapshot->of = handle;
  each_batch (b, handle)
    if (!save_batch(handle, b, &snapshot->batches[b->index], error)) {
      taro_snapshot_destroy(snapshot);
      return NULL;
    }
  return snapshot;
}

static bool restore_lanes(frame *f, const void *argument) {
  batch *b = f->batch;
  const taro_snapshot *snapshot = argument;
  const saved_batch *from = &snapshot->batches[b->index];
  memcpy(steered_report(b, 0, 0), from->report, report_bytes(snapshot->of));
  for (uint32_t lane = 0; lane < b->count; lane++)
    host_give(snapshot->of, b, lane, &from->hosts[lane]);
  return steering(snapshot->of)->restore(b->storage, b->count, from->saved, &f->error);
}

bool taro_batch_restore(taro_batch *handle, const taro_snapshot *snapshot, taro_error *error) {
  if (snapshot->of != handle)
    return error_set(error, TARO_BAD_INPUT, "the snapshot is of another batch");
  return change_lanes(handle, restore_lanes, snapshot, error);
}

void taro_snapshot_destroy(taro_snapshot *snapshot) {
  if (!snapshot)
    return;
  each_batch (b, snapshot->of) {
    saved_batch *saved = &snapshot->batches[b->index];
    steering(snapshot->of)->saved_destroy(saved->saved);
    for (uint32_t lane = 0; lane < saved->host_count; lane++)
      host_free(&saved->hosts[lane]);
    free(saved->hosts);
    free(saved->report);
  }
  free(snapshot);
}
