/* Forks and snapshots. The back end copies its share of a lane, and this copies the host's. */
#include <inttypes.h>
#include <stdlib.h>
#include <string.h>

#include "sim/batch/batch.h"

/* What the host knows of a lane, but for its report. */
typedef struct {
  transcript transcript;
  lane_result result;
  image *image; /* that its own set-up made, for its final blocks */
  uint8_t marks;
} host_lane;

static char *copy_text(const char *text) {
  char *copy = NULL;
  if (arrlenu(text))
    memcpy(arraddnptr(copy, arrlenu(text)), text, arrlenu(text));
  return copy;
}

static host_lane host_copy(const host_lane *from) {
  host_lane copy = {
      .transcript = {from->transcript.rules, .text = copy_text(from->transcript.text)},
      .result = from->result,
      .image = from->image ? image_copy(from->image) : NULL,
      .marks = from->marks};
  transcript_continue(&copy.transcript, &from->transcript);
  copy.result.message = from->result.message ? strdup(from->result.message) : NULL;
  copy.result.tail = NULL;
  copy.result.text = copy_text(from->result.text);
  return copy;
}

static void host_free(host_lane *h) {
  transcript_free(&h->transcript);
  results_free_lane(&h->result);
  image_destroy(h->image);
}

/* The part still owns what this points to. */
static host_lane host_view(const batch *part, uint32_t lane) {
  return (host_lane){part->transcripts[lane], part->job->results->lanes[part->indexes[lane]],
                     part->images[lane], part->marks[lane]};
}

static host_lane host_take(const batch *part, uint32_t lane) {
  host_lane view = host_view(part, lane);
  return host_copy(&view);
}

static void host_give(batch *part, uint32_t lane, const host_lane *from) {
  host_lane old = host_view(part, lane);
  host_lane copy = host_copy(from);
  host_free(&old);
  part->transcripts[lane] = copy.transcript;
  part->job->results->lanes[part->indexes[lane]] = copy.result;
  part->images[lane] = copy.image;
  part->marks[lane] = copy.marks;
}

/* ---- Forks ---- */

typedef struct {
  lane_copy *copy;
  host_lane host;
  uint32_t *report;
  uint32_t report_rows;
  bool *chosen; /* for each lane of the whole batch; NULL for all */
} fork_order;

static bool fork_part(batch *part, const void *argument, taro_task *task) {
  const fork_order *order = argument;
  const lane_span *span = part->job->results->spans;
  uint32_t count = 0;
  for (uint32_t lane = 0; lane < part->count; lane++) {
    if (order->chosen && !order->chosen[part->indexes[lane]])
      continue;
    part->starts[count++] =
        (lane_start){lane, part->seeds[lane], span->limit, span->test->image, order->copy};
    host_give(part, lane, &order->host);
    for (uint32_t row = 0; row < order->report_rows; row++)
      *part_report(part, row, lane) = order->report[row];
  }
  taro_error error;
  return part->job->target->backend->ops->load(part->engine, part->starts, count, task, &error) ||
         batch_fail(task, &error);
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
  if (source->job.sim != handle->job.sim)
    return error_set(error, TARO_BAD_INPUT, "the batches are of different simulations");
  if (!parts_check(handle, error) || !parts_check(source, error) ||
      !check_lane(source, from, error))
    return false;
  uint32_t lane = 0;
  const batch *part = part_of(source, from, &lane);
  fork_order order = {.host = host_take(part, lane), .report_rows = handle->report_rows};
  for (uint32_t row = 0; row < handle->report_rows; row++)
    arrput(order.report, *part_report(part, row, lane));
  bool ok = (!to || choose(handle, to, count, &order, error)) &&
            (order.copy = steering(handle)->copy(part->engine, lane, error)) &&
            parts_work(handle, fork_part, &order, error);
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
} saved_part;

struct taro_snapshot {
  const taro_batch *of;
  saved_part parts[];
};

static size_t report_bytes(const taro_batch *handle) {
  return (size_t)handle->report_rows * handle->job.shape.lanes * sizeof(uint32_t);
}

static bool save_part(const taro_batch *handle, const batch *part, saved_part *into,
                      taro_error *error) {
  into->hosts = malloc(part->count * sizeof *into->hosts);
  into->report = malloc(report_bytes(handle));
  if (!into->hosts || !into->report)
    return error_set(error, TARO_MACHINE, "out of memory for a snapshot");
  memcpy(into->report, part_report(part, 0, 0), report_bytes(handle));
  for (; into->host_count < part->count; into->host_count++)
    into->hosts[into->host_count] = host_take(part, into->host_count);
  into->saved = steering(handle)->save(part->engine, part->count, error);
  return into->saved != NULL;
}

taro_snapshot *taro_batch_snapshot(taro_batch *handle, taro_error *error) {
  if (!parts_check(handle, error))
    return NULL;
  taro_snapshot *snapshot =
      calloc(1, sizeof *snapshot + handle->job.shape.batches * sizeof *snapshot->parts);
  if (!snapshot) {
    error_set(error, TARO_MACHINE, "out of memory for a snapshot");
    return NULL;
  }
  snapshot->of = handle;
  each_part (part, handle)
    if (!save_part(handle, part, &snapshot->parts[part->index], error)) {
      taro_snapshot_destroy(snapshot);
      return NULL;
    }
  return snapshot;
}

static bool restore_part(batch *part, const void *argument, taro_task *task) {
  const taro_snapshot *snapshot = argument;
  const saved_part *from = &snapshot->parts[part->index];
  memcpy(part_report(part, 0, 0), from->report, report_bytes(snapshot->of));
  for (uint32_t lane = 0; lane < part->count; lane++)
    host_give(part, lane, &from->hosts[lane]);
  taro_error error;
  return steering(snapshot->of)->restore(part->engine, part->count, from->saved, &error) ||
         batch_fail(task, &error);
}

bool taro_batch_restore(taro_batch *handle, const taro_snapshot *snapshot, taro_error *error) {
  if (snapshot->of != handle)
    return error_set(error, TARO_BAD_INPUT, "the snapshot is of another batch");
  return parts_work(handle, restore_part, snapshot, error);
}

void taro_snapshot_destroy(taro_snapshot *snapshot) {
  if (!snapshot)
    return;
  each_part (part, snapshot->of) {
    saved_part *saved = &snapshot->parts[part->index];
    steering(snapshot->of)->saved_destroy(saved->saved);
    for (uint32_t lane = 0; lane < saved->host_count; lane++)
      host_free(&saved->hosts[lane]);
    free(saved->hosts);
    free(saved->report);
  }
  free(snapshot);
}
