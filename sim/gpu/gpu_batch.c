/* A batch's memory, and the moving of lanes into and out of it. */
#include "sim/gpu/gpu_batch.h"

#include <stddef.h>
#include <stdlib.h>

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
                           [LAUNCH] = sizeof(kernel_launch),
                           [TALLY] = sizeof(kernel_tally),
                           [CELLS] = tiles_of(batch) * g->cell_bytes,
                           [POOLS] = shape.lanes * batch->store.paging.pool_bytes};
  size_t offsets[REGIONS + 1] = {0};
  for (int i = 0; i < REGIONS; i++)
    offsets[i + 1] = offsets[i] + (sizes[i] + 255) / 256 * 256;
  size_t pinned = sizeof(lane_stage) + sizes[LAUNCH] + sizeof *batch->any_cramped;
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

cu_result gpu_finish(const backend_batch *batch, cu_result queued, taro_task *task) {
  const gpu_backend *g = batch->owner;
  cu_result awaited = task ? taro_cuda_await(g->cuda, task, g->mode, batch->stream)
                           : g->driver.cuStreamSynchronize(batch->stream);
  return queued ?: awaited;
}

kernel_window gpu_window_of(const backend_batch *batch) {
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
                         .any_cramped = batch->any_cramped,
                         .bytecode = as_pointer(batch->owner->bytecode),
                         .cells = as_pointer(at[CELLS]),
                         .launch = as_pointer(at[LAUNCH]),
                         .tally = as_pointer(at[TALLY]),
                         .replies = as_pointer(at[REPLIES]),
                         .sites = as_pointer(batch->owner->sites),
                         .launch_nanoseconds = batch->owner->launch_nanoseconds};
}

static cu_result upload_items(const backend_batch *batch, size_t bytes) {
  return taro_cuda_enter(batch->owner->cuda)
             ?: upload(batch, STAGE_ITEMS, batch->store.stage, bytes);
}

/* A thread for each lane, and a row of the grid for some of the lanes' words. */
static cu_result launch_over_rows(const backend_batch *batch, cu_function function, uint32_t lanes,
                                  void **arguments) {
  enum { ROWS_FOR_A_THREAD = 64, MOST_GRID_ROWS = 1024 };
  const paging *pages = &batch->store.paging;
  uint64_t shares =
      (pages->layout->rows + (pages->pool_bytes ? pages->empty.entries : 0)) / ROWS_FOR_A_THREAD +
      1;
  uint32_t grid_rows = shares < MOST_GRID_ROWS ? (uint32_t)shares : MOST_GRID_ROWS;
  return batch->owner->driver.cuLaunchKernel(function, (lanes - 1) / GPU_BLOCK_LANES + 1, grid_rows,
                                             1, GPU_BLOCK_LANES, 1, 1, 0, batch->stream, arguments,
                                             NULL);
}

static bool start_lanes(lane_store *store, uint32_t count, kernel_base base, taro_task *task,
                        taro_error *error) {
  backend_batch *batch = (backend_batch *)store;
  const gpu_backend *g = batch->owner;
  kernel_window w = gpu_window_of(batch);
  void *arguments[] = {&w, &batch->regions[STAGE_ITEMS], &count, &base};
  cu_result queued = upload_items(batch, count * sizeof(kernel_start))
                         ?: launch_over_rows(batch, g->load, count, arguments);
  return gpu_check(&g->driver, gpu_finish(batch, queued, task), "load lanes", error);
}

static bool digest_lanes(lane_store *store, uint32_t count, kernel_digest wanted, taro_task *task,
                         taro_error *error) {
  backend_batch *batch = (backend_batch *)store;
  const gpu_backend *g = batch->owner;
  cu_pointer sums = batch->regions[STAGED_WORDS];
  void *arguments[] = {&batch->regions[STAGE_ITEMS], &count, &wanted, &sums};
  cu_result queued = upload_items(batch, count * sizeof(kernel_lane));
  queued = queued ?: g->driver.cuMemsetD32Async(sums, 0, 2 * (size_t)count, batch->stream);
  queued = queued ?: launch_over_rows(batch, g->digest, count, arguments);
  queued = queued
               ?: g->driver.cuMemcpyDtoHAsync(store->stage->sums, sums, count * sizeof(uint64_t),
                                              batch->stream);
  return gpu_check(&g->driver, gpu_finish(batch, queued, task), "compare lanes", error);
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
  return gpu_check(&g->driver, gpu_finish(batch, queued, task),
                   to_host ? "read lanes" : "load lanes", error);
}

static bool grow(lane_store *store, uint32_t count, taro_task *task, taro_error *error) {
  backend_batch *batch = (backend_batch *)store;
  const gpu_backend *g = batch->owner;
  cu_result queued = upload_items(batch, count * sizeof(kernel_growth))
                         ?: g->driver.cuLaunchKernel(
                                g->grow, count, 1, 1, GPU_GROWTH_THREADS, 1, 1, 0, batch->stream,
                                (void *[]){&batch->regions[STAGE_ITEMS]}, NULL);
  return gpu_check(&g->driver, gpu_finish(batch, queued, task), "move the pages of lanes", error);
}

backend_batch *gpu_batch_create(backend *base, batch_shape shape, taro_error *error) {
  gpu_backend *g = (gpu_backend *)base;
  backend_batch *batch = malloc(sizeof *batch);
  if (!batch) {
    error_set(error, TARO_MACHINE, "out of memory");
    return NULL;
  }
  static const store_ops ops = {transfer, start_lanes, move, grow, digest_lanes};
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
