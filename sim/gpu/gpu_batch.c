/* A batch of lanes on the GPU. It has a stream of its own, which is idle between calls. */
#include <stddef.h>
#include <stdlib.h>
#include <sys/param.h>

#include "sim/backend/lane_store.h"
#include "sim/backend/page_growth.h"
#include "sim/gpu/gpu_backend.h"

enum { BEFORE_UPLOAD, BEFORE_KERNEL, BEFORE_DOWNLOAD, AFTER_DOWNLOAD, EVENT_COUNT };
enum {
  TILES,
  SHARED,
  STIMULUS,
  REPLIES,
  TRACE,
  REPORT,
  RECORDS,
  BASE_ROWS,
  STAGE_ITEMS,
  STAGED_WORDS,
  CRAMPED,
  ANY_CRAMPED,
  LAUNCH,
  TALLY,
  CELLS,
  POOLS,
  REGIONS
};

struct backend_batch {
  lane_store store; /* first, for lane_store_ops */
  gpu_backend *owner;
  batch_shape shape;
  cu_stream stream;
  cu_event events[EVENT_COUNT];
  cu_pointer regions[REGIONS]; /* of one allocation, which starts with the tiles */
  /* These point into one pinned allocation, which begins with the store's stage. */
  kernel_launch *launch;
  uint32_t *any_cramped;
};

static size_t row_bytes(const backend_batch *batch, size_t rows) {
  return rows * batch->shape.lanes * sizeof(uint32_t);
}

static uint32_t tiles_of(const backend_batch *batch) {
  return (batch->shape.lanes - 1) / batch->owner->block_lanes + 1;
}

static cu_result allocate(backend_batch *batch) {
  const gpu_backend *g = batch->owner;
  batch_shape shape = batch->shape;
  size_t lanes = ((size_t)shape.lanes + GPU_TILE_LANES - 1) / GPU_TILE_LANES * GPU_TILE_LANES;
  size_t sizes[REGIONS] = {[TILES] = lanes * g->row_bytes,
                           [SHARED] = g->recipe.layout.shared_words * sizeof(uint32_t),
                           [STIMULUS] = row_bytes(batch, (size_t)shape.cycles * g->stimulus_rows),
                           [REPLIES] = row_bytes(batch, g->reply_rows),
                           [TRACE] = row_bytes(batch, (size_t)shape.cycles * g->trace_rows),
                           [REPORT] = row_bytes(batch, g->recipe.layout.report_rows),
                           [RECORDS] = row_bytes(batch, shape.record_rows),
                           [BASE_ROWS] = g->row_bytes,
                           [STAGE_ITEMS] = offsetof(lane_stage, words),
                           [STAGED_WORDS] = STAGE_WORDS * sizeof(uint32_t),
                           [CRAMPED] =
                               batch->store.paging.pool_bytes ? lanes * sizeof(uint32_t) : 0,
                           [ANY_CRAMPED] = sizeof(uint32_t),
                           [LAUNCH] = sizeof(kernel_launch),
                           [TALLY] = sizeof(kernel_tally),
                           [CELLS] = tiles_of(batch) * g->cell_bytes,
                           [POOLS] = shape.lanes * batch->store.paging.pool_bytes};
  size_t offsets[REGIONS + 1] = {0};
  for (int i = 0; i < REGIONS; i++)
    offsets[i + 1] = offsets[i] + (sizes[i] + 255) / 256 * 256;
  size_t pinned = sizeof(lane_stage) + sizes[LAUNCH] + sizes[ANY_CRAMPED];
  cu_result result = g->driver.cuMemAlloc(batch->regions, offsets[REGIONS])
                         ?: g->driver.cuMemHostAlloc((void **)&batch->store.stage, pinned, 0);
  if (result != CU_SUCCESS)
    return result;
  for (int i = 1; i < REGIONS; i++)
    batch->regions[i] = batch->regions[0] + offsets[i];
  batch->launch = (kernel_launch *)(batch->store.stage + 1);
  batch->any_cramped = (uint32_t *)(batch->launch + 1);
  *batch->any_cramped = 0;
  return g->driver.cuMemsetD32Async(batch->regions[0], 0, offsets[POOLS] / 4, batch->stream);
}

static void *as_pointer(cu_pointer address) {
  return (void *)(uintptr_t)address; // NOLINT(performance-no-int-to-ptr)
}

/* A copy from unpinned memory may still be going on when the call returns. */
static void *keep(const void *contents, size_t bytes, void *context) {
  const backend_batch *batch = context;
  const cu_driver *cu = &batch->owner->driver;
  cu_pointer kept = 0;
  if (taro_cuda_enter(batch->owner->cuda) != CU_SUCCESS ||
      cu->cuMemAlloc(&kept, bytes) != CU_SUCCESS)
    return NULL;
  if (!contents || (cu->cuMemcpyHtoDAsync(kept, contents, bytes, batch->stream) == CU_SUCCESS &&
                    cu->cuStreamSynchronize(batch->stream) == CU_SUCCESS))
    return as_pointer(kept);
  cu->cuMemFree(kept);
  return NULL;
}

static void release(void *kept, void *context) {
  const backend_batch *batch = context;
  if (taro_cuda_enter(batch->owner->cuda) == CU_SUCCESS)
    batch->owner->driver.cuMemFree((uintptr_t)kept);
}

static cu_result queue_stripes(const backend_batch *batch, const stripes *s) {
  const cu_driver *cu = &batch->owner->driver;
  cu_pointer stored = (uintptr_t)s->stored;
  /* A pitch is limited to 2 GiB, and one stripe may be larger. */
  if (s->count == 1)
    return s->writes ? cu->cuMemcpyHtoDAsync(stored, s->host, s->bytes, batch->stream)
                     : cu->cuMemcpyDtoHAsync(s->host, stored, s->bytes, batch->stream);
  cu_copy_end device = {.type = CU_MEMORY_DEVICE, .device = stored, .pitch = s->pitch};
  cu_copy_end host = {.type = CU_MEMORY_HOST, .host = s->host, .pitch = s->bytes};
  cu_copy_2d copy = {s->writes ? host : device, s->writes ? device : host, s->bytes, s->count};
  return cu->cuMemcpy2DAsync(&copy, batch->stream);
}

static bool transfer(lane_store *store, const stripes *s, taro_error *error) {
  const backend_batch *batch = (backend_batch *)store;
  const gpu_backend *g = batch->owner;
  cu_result result = taro_cuda_enter(g->cuda) ?: queue_stripes(batch, s) ?: g->driver.cuStreamSynchronize(batch->stream);
  return gpu_check(&g->driver, result, "copy the state of lanes", error);
}

static cu_result upload(const backend_batch *batch, int to, const void *from, size_t bytes) {
  const cu_driver *cu = &batch->owner->driver;
  return bytes ? cu->cuMemcpyHtoDAsync(batch->regions[to], from, bytes, batch->stream) : CU_SUCCESS;
}

static cu_result download(const backend_batch *batch, void *to, int from, size_t rows) {
  const cu_driver *cu = &batch->owner->driver;
  return rows ? cu->cuMemcpyDtoHAsync(to, batch->regions[from], row_bytes(batch, rows),
                                      batch->stream)
              : CU_SUCCESS;
}

/* Awaits the stream even after a failure, since what was queued before it uses the buffers. */
static cu_result finish(const backend_batch *batch, cu_result queued, taro_task *task) {
  const gpu_backend *g = batch->owner;
  cu_result awaited = task ? taro_cuda_await(g->cuda, task, g->mode, batch->stream)
                           : g->driver.cuStreamSynchronize(batch->stream);
  return queued ?: awaited;
}

static kernel_window window_on_device(const backend_batch *batch) {
  const cu_pointer *at = batch->regions;
  return (kernel_window){.tiles = as_pointer(at[TILES]),
                         .shared = as_pointer(at[SHARED]),
                         .stimulus = as_pointer(at[STIMULUS]),
                         .trace = as_pointer(at[TRACE]),
                         .report = as_pointer(at[REPORT]),
                         .records = as_pointer(at[RECORDS]),
                         .lanes = batch->shape.lanes,
                         .record_rows = batch->shape.record_rows,
                         .pools = as_pointer(at[POOLS]),
                         .pool_bytes = batch->store.paging.pool_bytes,
                         .cramped = as_pointer(at[CRAMPED]),
                         .any_cramped = as_pointer(at[ANY_CRAMPED]),
                         .bytecode = as_pointer(batch->owner->bytecode),
                         .cells = as_pointer(at[CELLS]),
                         .launch = as_pointer(at[LAUNCH]),
                         .tally = as_pointer(at[TALLY]),
                         .replies = as_pointer(at[REPLIES]),
                         .launch_nanoseconds = batch->owner->launch_nanoseconds};
}

static cu_result upload_items(const backend_batch *batch, size_t bytes) {
  return taro_cuda_enter(batch->owner->cuda)
             ?: upload(batch, STAGE_ITEMS, batch->store.stage, bytes);
}

static bool start_lanes(lane_store *store, uint32_t count, kernel_base base, taro_task *task,
                        taro_error *error) {
  enum { ROWS_FOR_A_THREAD = 64, MOST_GRID_ROWS = 1024 };
  backend_batch *batch = (backend_batch *)store;
  const gpu_backend *g = batch->owner;
  kernel_window w = window_on_device(batch);
  void *arguments[] = {&w, &batch->regions[STAGE_ITEMS], &count, &base};
  uint64_t shares =
      (g->recipe.layout.rows + (w.pool_bytes ? base.pool.entries : 0)) / ROWS_FOR_A_THREAD + 1;
  uint32_t grid_rows = shares < MOST_GRID_ROWS ? (uint32_t)shares : MOST_GRID_ROWS;
  cu_result queued =
      upload_items(batch, count * sizeof(kernel_start))
          ?: g->driver.cuLaunchKernel(g->load, (count - 1) / GPU_BLOCK_LANES + 1, grid_rows, 1,
                                      GPU_BLOCK_LANES, 1, 1, 0, batch->stream, arguments, NULL);
  return gpu_check(&g->driver, finish(batch, queued, task), "load lanes", error);
}

static bool move(lane_store *store, uint32_t count, uint32_t words, bool to_host, taro_task *task,
                 taro_error *error) {
  backend_batch *batch = (backend_batch *)store;
  const gpu_backend *g = batch->owner;
  size_t bytes = words * sizeof(uint32_t);
  void *arguments[] = {&batch->regions[STAGE_ITEMS], &count};
  uint32_t grid = (count - 1) / (GPU_BLOCK_LANES / GPU_TILE_LANES) + 1;
  cu_result queued = upload_items(batch, count * sizeof(kernel_move))
      ?: upload(batch, STAGED_WORDS, store->stage->words, to_host ? 0 : bytes)
      ?: g->driver.cuLaunchKernel(g->move, grid, 1, 1, GPU_BLOCK_LANES, 1, 1, 0, batch->stream, arguments, NULL);
  if (to_host)
    queued = queued
                 ?: g->driver.cuMemcpyDtoHAsync(store->stage->words, batch->regions[STAGED_WORDS],
                                                bytes, batch->stream);
  return gpu_check(&g->driver, finish(batch, queued, task), to_host ? "read lanes" : "load lanes",
                   error);
}

static bool grow(lane_store *store, uint32_t count, taro_task *task, taro_error *error) {
  backend_batch *batch = (backend_batch *)store;
  const gpu_backend *g = batch->owner;
  cu_result queued = upload_items(batch, count * sizeof(kernel_growth))
                         ?: g->driver.cuLaunchKernel(
                                g->grow, count, 1, 1, GPU_GROWTH_THREADS, 1, 1, 0, batch->stream,
                                (void *[]){&batch->regions[STAGE_ITEMS]}, NULL);
  return gpu_check(&g->driver, finish(batch, queued, task), "move the pages of lanes", error);
}

backend_batch *gpu_batch_create(backend *base, batch_shape shape, taro_error *error) {
  gpu_backend *g = (gpu_backend *)base;
  backend_batch *batch = malloc(sizeof *batch);
  if (!batch) {
    error_set(error, TARO_MACHINE, "out of memory");
    return NULL;
  }
  static const store_ops ops = {transfer, start_lanes, move, grow};
  *batch = (backend_batch){.owner = g, .shape = shape};
  g->tiles += tiles_of(batch);
  batch->store = (lane_store){&ops,
                              paging_start(&g->recipe.layout, g->design, &g->pages, shape.lanes,
                                           (page_keeper){keep, release, batch}),
                              .tile_lanes = GPU_TILE_LANES};
  cu_result result = taro_cuda_enter(g->cuda)
                         ?: g->driver.cuStreamCreate(&batch->stream, CU_STREAM_FLAG_NON_BLOCKING);
  for (int i = 0; i < EVENT_COUNT; i++)
    result = result ?: g->driver.cuEventCreate(&batch->events[i], 0);
  if (gpu_check(&g->driver, result ?: allocate(batch), "make room for a batch of lanes", error)) {
    batch->store.tiles = as_pointer(batch->regions[TILES]);
    batch->store.pools = as_pointer(batch->regions[POOLS]);
    batch->store.cramped = as_pointer(batch->regions[CRAMPED]);
    batch->store.shared = as_pointer(batch->regions[SHARED]);
    batch->store.base_rows = as_pointer(batch->regions[BASE_ROWS]);
    batch->store.stored_words = as_pointer(batch->regions[STAGED_WORDS]);
    return batch;
  }
  gpu_batch_destroy(batch);
  return NULL;
}

void gpu_batch_destroy(backend_batch *batch) {
  if (batch && taro_cuda_enter(batch->owner->cuda) == CU_SUCCESS && batch->stream) {
    const cu_driver *cu = &batch->owner->driver;
    kernel_tally tally = {0};
    if (batch->regions[TALLY])
      cu->cuMemcpyDtoHAsync(&tally, batch->regions[TALLY], sizeof tally, batch->stream);
    cu->cuStreamSynchronize(batch->stream);
    profile_add(&batch->owner->base.tally, &tally);
    cu->cuStreamDestroy(batch->stream);
    for (int i = 0; i < EVENT_COUNT && batch->events[i]; i++)
      cu->cuEventDestroy(batch->events[i]);
    if (batch->regions[0])
      cu->cuMemFree(batch->regions[0]);
    if (batch->store.stage)
      cu->cuMemFreeHost(batch->store.stage);
  }
  if (batch) {
    batch->owner->tiles -= tiles_of(batch);
    lane_store_end(&batch->store);
  }
  free(batch);
}

static cu_result mark(const backend_batch *batch, int event) {
  return batch->owner->driver.cuEventRecord(batch->events[event], batch->stream);
}

static cu_result fetch_any_cramped(const backend_batch *batch) {
  if (!batch->store.paging.pool_bytes)
    return CU_SUCCESS;
  const cu_driver *cu = &batch->owner->driver;
  cu_pointer flag = batch->regions[ANY_CRAMPED];
  return cu->cuMemcpyDtoHAsync(batch->any_cramped, flag, sizeof *batch->any_cramped, batch->stream)
             ?: cu->cuMemsetD32Async(flag, 0, 1, batch->stream);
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
    cu_result result = finish(batch, queued, task);
    if (result != CU_SUCCESS || !batch->launch->unfinished)
      return result;
  }
}

static cu_result queue_window(const backend_batch *batch, const window *w, bool continues,
                              taro_task *task) {
  const gpu_backend *g = batch->owner;
  kernel_window on_device = window_on_device(batch);
  on_device.cycles = w->cycles;
  on_device.resume = w->resume;
  on_device.record_rows = w->record_rows ?: batch->shape.record_rows;
  on_device.continues = continues;
  on_device.reply_rows = continues ? 0 : w->reply_rows;
  size_t stimulus_rows = w->resume || continues ? 0 : (size_t)w->cycles * g->stimulus_rows;
  return mark(batch, BEFORE_UPLOAD)
      ?: upload(batch, STIMULUS, w->stimulus, row_bytes(batch, stimulus_rows))
      ?: upload(batch, REPLIES, w->replies, row_bytes(batch, on_device.reply_rows))
      ?: mark(batch, BEFORE_KERNEL)
      ?: (g->launch_nanoseconds ? launch_in_turns(batch, &on_device, task) : launch(batch, &on_device))
      ?: mark(batch, BEFORE_DOWNLOAD)
      ?: download(batch, w->report, REPORT, g->recipe.layout.report_rows)
      ?: download(batch, w->trace, TRACE, (size_t)w->cycles * g->trace_rows)
      ?: fetch_any_cramped(batch) ?: mark(batch, AFTER_DOWNLOAD);
}

static cu_result measure(const backend_batch *batch, int from, double *seconds) {
  float milliseconds = 0;
  cu_result result = batch->owner->driver.cuEventElapsedTime(&milliseconds, batch->events[from],
                                                             batch->events[from + 1]);
  *seconds += milliseconds * 1e-3;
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
  if (row_bytes(batch, most) < FEWEST_BYTES || 2 * words > (size_t)most * lanes)
    return most ? finish(batch, download(batch, w->records, RECORDS, most), task) : CU_SUCCESS;
  cu_result queued = CU_SUCCESS;
  for (uint32_t first = 0; queued == CU_SUCCESS && first < lanes; first += group_lanes)
    queued =
        download_lanes(batch, w, first, MIN(group_lanes, lanes - first), rows[first / group_lanes]);
  return finish(batch, queued, task);
}

/* Adds to the times. */
static cu_result run_window(const backend_batch *batch, const window *w, bool continues,
                            window_times *times, taro_task *task) {
  return taro_cuda_enter(batch->owner->cuda)
      ?: finish(batch, queue_window(batch, w, continues, task), task)
      ?: measure(batch, BEFORE_UPLOAD, &times->upload)
      ?: measure(batch, BEFORE_KERNEL, &times->kernel)
      ?: measure(batch, BEFORE_DOWNLOAD, &times->download);
}

bool gpu_batch_evaluate(backend_batch *batch, const window *w, window_times *times, taro_task *task,
                        taro_error *error) {
  *times = (window_times){0};
  cu_result result = run_window(batch, w, false, times, task);
  while (result == CU_SUCCESS && *batch->any_cramped) {
    if (!page_growth_serve(&batch->store, w->report, task, error))
      return false;
    result = run_window(batch, w, true, times, task);
  }
  return gpu_check(&batch->owner->driver, result ?: fetch_records(batch, w, task),
                   "evaluate a window", error);
}
