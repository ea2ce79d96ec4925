/* The CPU back end. A batch is evaluated on the worker that asks, one tile of lanes at a time. */
#include <dlfcn.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/resource.h>
#include <unistd.h>

#include "sim/backend/lane_store.h"
#include "sim/backend/page_growth.h"
#include "sim/backend/rows.h"
#include "sim/base/clock.h"
#include "sim/cpu/compile.h"
#include "sim/fusion/bytecode.h"
#include "sim/fusion/source.h"

enum { VECTOR_BYTES = 64, HUGE_PAGE_BYTES = 2 << 20, TILES_IN_A_BATCH = 4 };

typedef struct {
  backend base;
  const netlist *design;
  plan *plan;
  uint32_t *bytecode;
  uint32_t vector_lanes; /* the tile of the private rows */
  page_budget pages;
  void *library;
  void (*evaluate)(const kernel_window *);
} cpu_backend;

struct backend_batch {
  lane_store store; /* first, for lane_store_ops */
  cpu_backend *owner;
  batch_shape shape;
  uint32_t *shared, *cells;
  uint32_t *image_rows; /* of the image that is being loaded */
};

static void close_backend(backend *base) {
  cpu_backend *b = (cpu_backend *)base;
  if (b->library)
    dlclose(b->library);
  arrfree(b->bytecode);
  plan_destroy(b->plan);
  free(b);
}

static void *buffer_create(backend *b, size_t bytes, taro_error *error) {
  (void)b;
  size_t alignment = bytes >= HUGE_PAGE_BYTES / 2 ? HUGE_PAGE_BYTES : VECTOR_BYTES;
  size_t padded = (bytes / alignment + 1) * alignment;
  void *buffer = aligned_alloc(alignment, padded);
  /* Lanes read their memories at scattered addresses, which would miss the TLB. */
  if (buffer && alignment == HUGE_PAGE_BYTES)
    madvise(buffer, padded, MADV_HUGEPAGE);
  if (!buffer)
    error_set(error, TARO_MACHINE, "out of memory for %zu bytes of lanes", bytes);
  return buffer ? memset(buffer, 0, padded) : NULL;
}

static void buffer_destroy(backend *b, void *buffer) {
  (void)b;
  free(buffer);
}

static void batch_destroy(backend_batch *batch) {
  if (!batch)
    return;
  if (batch->store.pools)
    munmap(batch->store.pools, batch->shape.lanes * batch->store.paging.pool_bytes);
  paging_end(&batch->store.paging);
  free(batch->store.tiles);
  free(batch->shared);
  free(batch->cells);
  free(batch->store.cramped);
  free(batch->image_rows);
  free(batch);
}

static page_pool *keep_pages(const page_pool *pool, size_t filled, size_t bytes, void *context) {
  (void)context;
  page_pool *copy = malloc(bytes);
  return copy ? memcpy(copy, pool, filled) : NULL;
}

static void release_pages(page_pool *kept, void *context) {
  (void)context;
  free(kept);
}

/* Mapped, so that only the pages in use take memory. */
static bool map_pools(backend_batch *batch, taro_error *error) {
  size_t bytes = batch->shape.lanes * batch->store.paging.pool_bytes;
  void *pools = bytes ? mmap(NULL, bytes, PROT_READ | PROT_WRITE,
                             MAP_PRIVATE | MAP_ANONYMOUS | MAP_NORESERVE, -1, 0)
                      : NULL;
  if (pools == MAP_FAILED)
    return error_set(error, TARO_MACHINE, "out of memory for %zu bytes of pages", bytes);
  batch->store.pools = pools;
  return true;
}

static bool transfer(lane_store *store, const stripes *s, taro_error *error) {
  (void)store, (void)error;
  for (size_t i = 0; i < s->count; i++) {
    char *stored = s->stored + i * s->pitch;
    char *host = (char *)s->host + i * s->bytes;
    memcpy(s->writes ? stored : host, s->writes ? host : stored, s->bytes);
  }
  return true;
}

static bool copy(lane_store *store, char *to, const char *from, size_t bytes, taro_error *error) {
  (void)store, (void)error;
  memcpy(to, from, bytes);
  return true;
}

static backend_batch *batch_create(backend *base, batch_shape shape, taro_error *error) {
  cpu_backend *b = (cpu_backend *)base;
  size_t lanes = ((size_t)shape.lanes + b->vector_lanes - 1) / b->vector_lanes * b->vector_lanes;
  size_t cells = b->plan->tiling ? bytecode_scratch(b->plan->tiling) : 0;
  backend_batch *batch = buffer_create(base, sizeof *batch, error);
  if (!batch)
    return NULL;
  *batch = (backend_batch){.owner = b, .shape = shape};
  batch->store = (lane_store){paging_start(b->plan, b->design, &b->pages, shape.lanes,
                                           (page_keeper){keep_pages, release_pages, NULL}),
                              b->vector_lanes, .transfer = transfer, .copy = copy};
  batch->store.tiles = buffer_create(base, lanes * b->plan->rows * sizeof(uint32_t), error);
  batch->shared = buffer_create(base, b->plan->shared_words * sizeof(uint32_t), error);
  batch->image_rows = buffer_create(base, b->plan->rows * sizeof(uint32_t), error);
  batch->cells = buffer_create(base, cells * b->vector_lanes * sizeof(uint32_t), error);
  batch->store.cramped = buffer_create(base, lanes * sizeof(uint32_t), error);
  if (batch->store.tiles && batch->shared && batch->cells && batch->store.cramped &&
      batch->image_rows && map_pools(batch, error))
    return batch;
  batch_destroy(batch);
  return NULL;
}

static uint32_t *rows_of(const backend_batch *batch, uint32_t lane) {
  uint32_t within = lane % batch->owner->vector_lanes;
  return (uint32_t *)batch->store.tiles + (size_t)(lane - within) * batch->owner->plan->rows +
         within;
}

/* Loads lanes of one vector and one image together, since they share every cache line. */
static void load_together(backend_batch *batch, const lane_start *starts, uint32_t count) {
  const cpu_backend *b = batch->owner;
  uint32_t *rows = rows_of(batch, starts[0].lane / b->vector_lanes * b->vector_lanes);
  uint32_t within[VECTOR_BYTES / sizeof(uint32_t)];
  for (uint32_t i = 0; i < count; i++) {
    kernel_start start = rows_start(&starts[i], 0, NULL);
    within[i] = start.lane % b->vector_lanes;
    for (size_t row = 0; row < ROW_REPORT; row++)
      rows[row * b->vector_lanes + within[i]] = start.head[row];
    if (batch->store.pools)
      page_start((page_pool *)(batch->store.pools + start.lane * batch->store.paging.pool_bytes),
                 paging_pool(&batch->store.paging, start.lane), 0, 1);
  }
  for (size_t row = ROW_REPORT; row < b->plan->rows; row++)
    for (uint32_t i = 0; i < count; i++)
      rows[row * b->vector_lanes + within[i]] = batch->image_rows[row];
}

static bool load(backend_batch *batch, const lane_start *starts, uint32_t count,
                 struct taro_task *task, taro_error *error) {
  (void)task;
  const cpu_backend *b = batch->owner;
  if (!paging_load(&batch->store.paging, starts, count, error))
    return false;
  if (count > 0)
    rows_shared_from_image(b->plan, b->design, starts[0].image, batch->shared);
  for (uint32_t first = 0, end = 0; first < count; first = end) {
    if (first == 0 || starts[first].image != starts[first - 1].image)
      rows_from_start(b->plan, b->design, &starts[first], batch->image_rows);
    while (end < count && end - first < b->vector_lanes &&
           starts[end].image == starts[first].image &&
           starts[end].lane / b->vector_lanes == starts[first].lane / b->vector_lanes)
      end++;
    load_together(batch, starts + first, end - first);
  }
  return true;
}

static bool evaluate(backend_batch *batch, const window *w, window_times *times,
                     struct taro_task *task, taro_error *error) {
  (void)task;
  uint32_t any_cramped = 0;
  double start = clock_seconds();
  kernel_window launch = {(uint32_t *)batch->store.tiles,
                          batch->shared,
                          w->stimulus,
                          w->trace,
                          w->report,
                          w->records,
                          batch->shape.lanes,
                          w->cycles,
                          w->record_rows ?: batch->shape.record_rows,
                          w->resume,
                          batch->store.pools,
                          batch->store.paging.pool_bytes,
                          batch->store.cramped,
                          &any_cramped,
                          batch->owner->bytecode,
                          .cells = batch->cells};
  batch->owner->evaluate(&launch);
  for (launch.continues = true; any_cramped; batch->owner->evaluate(&launch)) {
    any_cramped = 0;
    if (!page_growth_serve(&batch->store, w->report, error))
      return false;
  }
  *times = (window_times){.kernel = clock_seconds() - start};
  return true;
}

static bool read_lane(backend_batch *batch, uint32_t lane, image *into, uint64_t *tick,
                      struct taro_task *task, taro_error *error) {
  (void)task, (void)error;
  rows_to_image(batch->owner->plan, rows_of(batch, lane), batch->owner->vector_lanes, into, tick);
  return true;
}

static const backend_ops cpu_ops = {close_backend, buffer_create, buffer_destroy,
                                    batch_create,  batch_destroy, load,
                                    evaluate,      read_lane,     lane_store_shortage};

static bool compile(cpu_backend *b, const backend_request *request, taro_error *error) {
  kernel_target target = request->scalar ? TARGET_SCALAR : TARGET_CPU;
  b->plan = source_plan(request, target, error);
  if (!b->plan)
    return false;
  kernel_source source = source_generate(b->plan, target);
  b->library = cpu_compile(&source, request->compiling, &b->base.cached, error);
  pieces_free(&source);
  return b->library != NULL;
}

/* A quarter of the machine's memory, or of what `ulimit -v` allows. */
static size_t default_page_limit(const backend *b) {
  struct rlimit space = {RLIM_INFINITY, RLIM_INFINITY};
  getrlimit(RLIMIT_AS, &space);
  return space.rlim_cur / 4 < b->free_bytes / 2 ? space.rlim_cur / 4 : b->free_bytes / 2;
}

backend *cpu_backend_open(const backend_request *request, taro_error *error) {
  cpu_backend *b = buffer_create(NULL, sizeof *b, error);
  if (!b)
    return NULL;
  *b = (cpu_backend){.base = {.ops = &cpu_ops, .steer = &lane_store_ops, .name = "cpu"},
                     .design = request->netlist};
  if (!compile(b, request, error)) {
    close_backend(&b->base);
    return NULL;
  }
  b->evaluate = dlsym(b->library, "taro_evaluate");
  snprintf(b->base.description, sizeof b->base.description, "%s",
           (const char *)dlsym(b->library, "taro_instructions"));
  b->bytecode = bytecode_encode(b->plan);
  b->vector_lanes = *(const unsigned *)dlsym(b->library, "taro_tile_lanes");
  b->base.form = b->bytecode ? "sliced" : "word";
  b->base.tile_lanes = b->vector_lanes * (b->bytecode ? 32 : 1);
  b->base.full_lanes = b->base.tile_lanes * (b->bytecode || request->scalar ? 1 : TILES_IN_A_BATCH);
  b->base.form_why = b->plan->why;
  b->base.record_rows = b->plan->step->record_rows;
  b->base.lane_bytes =
      b->plan->rows * sizeof(uint32_t) + paging_lane_bytes(b->plan, request->page_bytes);
  b->base.free_bytes = (size_t)sysconf(_SC_PHYS_PAGES) / 2 * (size_t)sysconf(_SC_PAGESIZE);
  b->pages = (page_budget){request->page_bytes,
                           .limit = request->page_limit ?: default_page_limit(&b->base)};
  return &b->base;
}
