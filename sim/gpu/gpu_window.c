/* Evaluates a batch's window: its transfers, its launches and their times. */
#include <sys/param.h>

#include "sim/backend/page_growth.h"
#include "sim/base/clock.h"
#include "sim/gpu/gpu_batch.h"

static cu_result download(const backend_batch *batch, void *to, int from, size_t rows) {
  const cu_driver *cu = &batch->owner->driver;
  return rows ? cu->cuMemcpyDtoHAsync(to, batch->regions[from], row_bytes(batch, rows),
                                      batch->stream)
              : CU_SUCCESS;
}

/* The blocks of a spread tile wait for each other, so they must run at once. They do if all batches
 * fit the GPU together. Otherwise a cooperative launch makes the driver see to it. */
static cu_result launch(const backend_batch *batch, kernel_window *w) {
  const gpu_backend *g = batch->owner;
  uint32_t spread = g->recipe.tile.blocks ?: 1;
  w->first_tile = 0;
  if (spread == 1 || g->tiles <= g->launch_tiles)
    return g->driver.cuLaunchKernel(g->evaluate, tiles_of(batch) * spread, 1, 1, g->block_threads,
                                    1, 1, g->slot_bytes, batch->stream, (void *[]){w}, NULL);
  cu_result result = CU_SUCCESS;
  for (; !result && w->first_tile < tiles_of(batch); w->first_tile += g->launch_tiles)
    result = g->driver.cuLaunchCooperativeKernel(
        g->evaluate, MIN(g->launch_tiles, tiles_of(batch) - w->first_tile) * spread, 1, 1,
        g->block_threads, 1, 1, g->slot_bytes, batch->stream, (void *[]){w});
  return result;
}

/* A kernel with a deadline stops there, and is launched again until it has done the whole window.
 */
static cu_result launch_in_turns(const backend_batch *batch, kernel_window *w, taro_task *task) {
  const cu_driver *cu = &batch->owner->driver;
  cu_pointer on_device = batch->regions[LAUNCH];
  for (;; w->continues = true) {
    cu_result queued = cu->cuMemsetD32Async(on_device, 0, sizeof(kernel_launch) / 4, batch->stream)
        ?: launch(batch, w)
        ?: cu->cuMemcpyDtoHAsync(batch->launch, on_device, sizeof(kernel_launch), batch->stream);
    cu_result result = gpu_finish(batch, queued, task);
    if (result != CU_SUCCESS || !batch->launch->unfinished)
      return result;
  }
}

static cu_result mark(const backend_batch *batch, int event) {
  return batch->untimed ? CU_SUCCESS
                        : batch->owner->driver.cuEventRecord(batch->events[event], batch->stream);
}

/* Lanes that wait for the host may need a window for each cycle, and calls of the driver would take
 * most of its time. So their kernel reads and writes small buffers in the host's memory itself. */
static bool is_direct(const backend_batch *batch) {
  enum { MOST_REPORT_ROWS = 64 };
  return batch->owner->reply_rows && batch->owner->recipe.layout.report_rows <= MOST_REPORT_ROWS;
}

static cu_result queue_window(const backend_batch *batch, const window *w, bool continues,
                              taro_task *task) {
  enum { MOST_DIRECT_REPLY_ROWS = 4 };
  const gpu_backend *g = batch->owner;
  kernel_window on_device = gpu_window_of(batch);
  on_device.cycles = w->cycles;
  on_device.resume = w->resume;
  on_device.record_rows = w->record_rows ?: batch->shape.record_rows;
  on_device.continues = continues;
  on_device.cursors = w->cursors;
  on_device.reply_rows = continues ? 0 : w->reply_rows;
  size_t stimulus_rows = w->resume || continues ? 0 : (size_t)w->cycles * g->stimulus_rows;
  size_t reply_rows = on_device.reply_rows > MOST_DIRECT_REPLY_ROWS ? on_device.reply_rows : 0;
  on_device.replies = reply_rows ? on_device.replies : w->replies;
  on_device.report = is_direct(batch) ? w->report : on_device.report;
  on_device.sent_records = is_direct(batch) ? w->records : NULL;
  return mark(batch, BEFORE_UPLOAD)
      ?: upload(batch, STIMULUS, w->stimulus, row_bytes(batch, stimulus_rows))
      ?: upload(batch, REPLIES, w->replies, row_bytes(batch, reply_rows))
      ?: mark(batch, BEFORE_KERNEL)
      ?: (g->launch_nanoseconds ? launch_in_turns(batch, &on_device, task) : launch(batch, &on_device))
      ?: mark(batch, BEFORE_DOWNLOAD)
      ?: download(batch, w->report, REPORT, is_direct(batch) ? 0 : g->recipe.layout.report_rows)
      ?: download(batch, w->trace, TRACE, (size_t)w->cycles * g->trace_rows)
      ?: mark(batch, AFTER_DOWNLOAD);
}

static cu_result measure(const backend_batch *batch, int from, double *seconds) {
  float milliseconds = 0;
  cu_result result = batch->owner->driver.cuEventElapsedTime(&milliseconds, batch->events[from],
                                                             batch->events[from + 1]);
  *seconds = milliseconds * 1e-3;
  return result;
}

/* Queues a copy of the first rows of some lanes' records. */
static cu_result download_lanes(const backend_batch *batch, const window *w, uint32_t first,
                                uint32_t lanes, uint32_t rows) {
  size_t pitch = row_bytes(batch, 1);
  cu_copy_2d copy = {{.type = CU_MEMORY_DEVICE,
                      .device = batch->regions[RECORDS] + first * sizeof(uint32_t),
                      .pitch = pitch},
                     {.type = CU_MEMORY_HOST, .host = w->records + first, .pitch = pitch},
                     lanes * sizeof(uint32_t),
                     rows};
  return rows ? batch->owner->driver.cuMemcpy2DAsync(&copy, batch->stream) : CU_SUCCESS;
}

/* Only the rows that some lane has filled are copied. Where a few lanes have filled far more than
 * the others, each group of lanes is copied by itself. */
static cu_result fetch_records(const backend_batch *batch, const window *w, taro_task *task) {
  enum { GROUPS = 64, FEWEST_BYTES = 1 << 22 };
  uint32_t lanes = batch->shape.lanes;
  uint32_t group_lanes = ((lanes - 1) / GROUPS / GPU_BLOCK_LANES + 1) * GPU_BLOCK_LANES;
  const uint32_t *counts = w->report + (size_t)REPORT_RECORDS * lanes;
  uint32_t rows[GROUPS] = {0}, most = 0;
  size_t words = 0;
  for (uint32_t first = 0; batch->owner->base.record_rows && first < lanes; first += group_lanes) {
    uint32_t *group = &rows[first / group_lanes];
    for (uint32_t lane = first; lane < MIN(first + group_lanes, lanes); lane++)
      *group = MAX(*group, counts[lane]);
    most = MAX(most, *group);
    words += (size_t)*group * group_lanes;
  }
  if (is_direct(batch) && most <= GPU_SENT_ROWS)
    return CU_SUCCESS;
  if (row_bytes(batch, most) < FEWEST_BYTES || 2 * words > (size_t)most * lanes)
    return most ? gpu_finish(batch, download(batch, w->records, RECORDS, most), task) : CU_SUCCESS;
  cu_result queued = CU_SUCCESS;
  for (uint32_t first = 0; queued == CU_SUCCESS && first < lanes; first += group_lanes)
    queued =
        download_lanes(batch, w, first, MIN(group_lanes, lanes - first), rows[first / group_lanes]);
  return gpu_finish(batch, queued, task);
}

/* Adds to the times. Timing takes seven calls of the driver. So where lanes wait for the host, a
 * brief window stands for the next few, unless one of those is long by the host's clock. */
static cu_result run_window(backend_batch *batch, const window *w, bool continues,
                            window_times *times, taro_task *task) {
  enum { MOST_UNTIMED = 16 };
  const double brief = 2e-3;
  window_times *timed = &batch->timed;
  double start = clock_seconds();
  cu_result result = taro_cuda_enter(batch->owner->cuda)
                         ?: gpu_finish(batch, queue_window(batch, w, continues, task), task);
  if (!batch->untimed)
    result = result ?: measure(batch, BEFORE_UPLOAD, &timed->upload)
        ?: measure(batch, BEFORE_KERNEL, &timed->kernel)
        ?: measure(batch, BEFORE_DOWNLOAD, &timed->download);
  bool is_brief = batch->owner->reply_rows && clock_seconds() - start < brief;
  batch->untimed = is_brief ? (batch->untimed + 1) % MOST_UNTIMED : 0;
  times->upload += timed->upload;
  times->kernel += timed->kernel;
  times->download += timed->download;
  return result;
}

bool gpu_batch_evaluate(backend_batch *batch, const window *w, window_times *times, taro_task *task,
                        taro_error *error) {
  *times = (window_times){0};
  cu_result result = run_window(batch, w, false, times, task);
  while (result == CU_SUCCESS && *batch->any_cramped) {
    *batch->any_cramped = 0;
    if (!page_growth_serve(&batch->store, w->report, task, error))
      return false;
    result = run_window(batch, w, true, times, task);
  }
  return gpu_check(&batch->owner->driver, result ?: fetch_records(batch, w, task),
                   "evaluate a window", error);
}
