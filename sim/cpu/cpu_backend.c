/* The CPU back end. A batch is evaluated on the worker that asks, one tile of lanes at a time. */
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/param.h>
#include <sys/resource.h>
#include <unistd.h>

#include "sim/backend/lane_store.h"
#include "sim/backend/page_growth.h"
#include "sim/base/clock.h"
#include "sim/cpu/cpu_reads.h"
#include "sim/cpu/tiers.h"
#include "sim/netlist/host/sites.h"

enum { VECTOR_BYTES = 64, HUGE_PAGE_BYTES = 2 << 20, TILES_IN_A_BATCH = 4 };

typedef struct {
  backend base;
  const netlist *design;
  tiers tiers;
  uint32_t vector_lanes; /* the tile of the private rows */
  page_budget pages;
  uint32_t *sites; /* stb_ds */
} cpu_backend;

struct backend_batch {
  lane_store store; /* first, for lane_store_ops */
  cpu_backend *owner;
  batch_shape shape;
  uint32_t *cells;
  uint32_t *slots; /* see tiers_evaluate */
  kernel_tally tally;
  char *mapping; /* holds the tiles */
  size_t mapped_bytes;
  uint32_t first_fresh; /* from this lane on, all rows are still zero */
};

static void close_backend(backend *base) {
  cpu_backend *b = (cpu_backend *)base;
  tiers_close(&b->tiers);
  arrfree(b->sites);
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
  if (batch->mapping)
    munmap(batch->mapping, batch->mapped_bytes);
  profile_add(&batch->owner->base.tally, &batch->tally);
  lane_store_end(&batch->store);
  free(batch->store.shared);
  free(batch->store.cramped);
  free(batch->store.base_rows);
  free(batch->store.stage);
  free(batch->cells);
  arrfree(batch->slots);
  free(batch);
}

static void *keep(const void *contents, size_t bytes, void *context) {
  (void)context;
  void *kept = malloc(bytes);
  return kept && contents ? memcpy(kept, contents, bytes) : kept;
}

static void release(void *kept, void *context) {
  (void)context;
  free(kept);
}

/* Mapped, so that the parts of a memory that no lane touches cost nothing. */
static bool map_tiles(backend_batch *batch, size_t bytes, taro_error *error) {
  bool is_huge = bytes >= HUGE_PAGE_BYTES / 2;
  batch->mapped_bytes = bytes + (is_huge ? 2 * HUGE_PAGE_BYTES : VECTOR_BYTES);
  char *start =
      mmap(NULL, batch->mapped_bytes, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
  if (start == MAP_FAILED)
    return error_set(error, TARO_MACHINE, "out of memory for %zu bytes of lanes", bytes);
  if (is_huge) /* see buffer_create */
    madvise(start, batch->mapped_bytes, MADV_HUGEPAGE);
  batch->mapping = start;
  batch->store.tiles = start + (is_huge ? -(uintptr_t)start % HUGE_PAGE_BYTES : 0);
  return true;
}

/* Likewise, only the pages in use take memory. */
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

/* Lanes of one vector, which are loaded together since they share every cache line. */
typedef struct {
  const kernel_start *starts;
  uint32_t count;
  size_t width;
  uint32_t *tile;
  uint32_t within[VECTOR_BYTES / sizeof(uint32_t)];
} vector_start;

static void start_rows(const vector_start *v, kernel_base base, size_t from, size_t to) {
  for (size_t row = from; row < to; row++) {
    uint32_t value = base.rows[row], *words = v->tile + row * v->width;
    if (base.draws && base.draws[row].mask)
      for (uint32_t i = 0; i < v->count; i++)
        words[v->within[i]] = kernel_draw_row(&v->starts[i], base.draws[row], value);
    else
      for (uint32_t i = 0; i < v->count; i++)
        words[v->within[i]] = value;
  }
}

static bool is_zero(const void *bytes, size_t size) {
  return !*(const char *)bytes && memcmp(bytes, (const char *)bytes + 1, size - 1) == 0;
}

/* Most of a large memory is zero before and after. It is not written, so that the system need not
 * back it with memory. */
static void start_together(backend_batch *batch, const kernel_start *starts, uint32_t count,
                           kernel_base base) {
  enum { BLOCK_ROWS = 256 };
  size_t width = batch->owner->vector_lanes, first = starts->lane / width * width;
  size_t rows = batch->owner->tiers.recipe.layout.rows;
  vector_start v = {starts, count, width, .tile = (uint32_t *)batch->store.tiles + first * rows};
  bool is_fresh = true;
  for (uint32_t i = 0; i < count; i++) {
    v.within[i] = starts[i].lane - first;
    is_fresh &= starts[i].lane >= batch->first_fresh;
    batch->first_fresh = MAX(batch->first_fresh, starts[i].lane + 1);
    for (size_t row = 0; row < ROW_REPORT; row++)
      v.tile[row * width + v.within[i]] = starts[i].head[row];
    if (batch->store.pools)
      page_start((page_pool *)stripes_of_pools(&batch->store, starts[i].lane, 1, 0).stored,
                 base.pool, 0, 1);
  }
  for (size_t row = ROW_REPORT; row < rows; row += BLOCK_ROWS) {
    size_t size = MIN(BLOCK_ROWS, rows - row);
    bool stays_zero = is_zero(base.rows + row, size * sizeof *base.rows) &&
                      (!base.draws || is_zero(base.draws + row, size * sizeof *base.draws)) &&
                      (is_fresh || is_zero(v.tile + row * width, size * width * sizeof *v.tile));
    if (!stays_zero)
      start_rows(&v, base, row, row + size);
  }
}

static bool start_lanes(lane_store *store, uint32_t count, kernel_base base, struct taro_task *task,
                        taro_error *error) {
  (void)task, (void)error;
  const kernel_start *starts = store->stage->starts;
  uint32_t width = store->tile_lanes;
  for (uint32_t first = 0, end = 0; first < count; first = end) {
    while (end < count && end - first < width &&
           starts[end].lane / width == starts[first].lane / width)
      end++;
    start_together((backend_batch *)store, starts + first, end - first, base);
  }
  return true;
}

static bool move(lane_store *store, uint32_t count, uint32_t words, bool to_host,
                 struct taro_task *task, taro_error *error) {
  (void)words, (void)to_host, (void)task, (void)error;
  for (uint32_t i = 0; i < count; i++)
    kernel_do_move(store->stage->moves[i], 0, 1);
  return true;
}

static bool grow(lane_store *store, uint32_t count, struct taro_task *task, taro_error *error) {
  (void)task, (void)error;
  for (uint32_t i = 0; i < count; i++) {
    kernel_begin_growth(store->stage->growths[i], 0, 1);
    kernel_end_growth(store->stage->growths[i], 0, 1);
  }
  return true;
}

static bool digest_lanes(lane_store *store, uint32_t count, kernel_digest wanted,
                         struct taro_task *task, taro_error *error) {
  (void)task, (void)error;
  for (uint32_t i = 0; i < count; i++)
    store->stage->sums[i] = kernel_do_digest(wanted, store->stage->lanes[i], 0, 1);
  return true;
}

static backend_batch *batch_create(backend *base, batch_shape shape, taro_error *error) {
  static const store_ops ops = {transfer, start_lanes, move, grow, digest_lanes};
  cpu_backend *b = (cpu_backend *)base;
  size_t lanes = ((size_t)shape.lanes + b->vector_lanes - 1) / b->vector_lanes * b->vector_lanes;
  size_t cells = b->tiers.recipe.tile.scratch;
  backend_batch *batch = buffer_create(base, sizeof *batch, error);
  if (!batch)
    return NULL;
  *batch = (backend_batch){.owner = b, .shape = shape};
  lane_store *s = &batch->store;
  *s = (lane_store){&ops,
                    paging_start(&b->tiers.recipe.layout, b->design, &b->pages, shape.lanes,
                                 (page_keeper){keep, release, NULL}),
                    .tile_lanes = b->vector_lanes};
  s->shared = buffer_create(base, b->tiers.recipe.layout.shared_words * sizeof(uint32_t), error);
  s->cramped = buffer_create(base, lanes * sizeof(uint32_t), error);
  s->base_rows = stripes_allocate(b->tiers.recipe.layout.rows * sizeof(uint32_t), error);
  s->stage = stripes_allocate(sizeof *s->stage, error);
  s->stored_words = s->stage ? s->stage->words : NULL;
  batch->cells = buffer_create(base, cells * b->vector_lanes * sizeof(uint32_t), error);
  if (s->shared && s->cramped && s->base_rows && s->stage && batch->cells &&
      map_tiles(batch, lanes * b->tiers.recipe.layout.rows * sizeof(uint32_t), error) &&
      map_pools(batch, error))
    return batch;
  batch_destroy(batch);
  return NULL;
}

static bool evaluate(backend_batch *batch, const window *w, window_times *times,
                     struct taro_task *task, taro_error *error) {
  batch->first_fresh = UINT32_MAX;
  uint32_t any_cramped = 0;
  double start = clock_seconds();
  kernel_window launch = {(uint32_t *)batch->store.tiles,
                          batch->store.shared,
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
                          batch->owner->tiers.recipe.bytecode,
                          .cells = batch->cells,
                          .tally = &batch->tally,
                          w->replies,
                          w->reply_rows,
                          w->cursors,
                          batch->owner->sites};
  tiers *t = &batch->owner->tiers;
  cpu_reader reader = {&launch, &t->recipe.layout, batch->owner->vector_lanes};
  cpu_reads_begin(&reader);
  for (bool goes_on = true; goes_on; launch.continues = true, any_cramped = 0) {
    tiers_evaluate(t, &batch->slots, &launch);
    if (any_cramped && !page_growth_serve(&batch->store, w->report, task, error))
      return false;
    goes_on = cpu_reads_serve(&reader) || any_cramped;
  }
  cpu_reads_end(&reader);
  *times = (window_times){.kernel = clock_seconds() - start};
  return true;
}

static uint64_t lend(backend *b, const char *bytes, size_t size) {
  (void)b, (void)size;
  return (uintptr_t)bytes;
}

static const backend_ops cpu_ops = {close_backend,
                                    buffer_create,
                                    buffer_destroy,
                                    batch_create,
                                    batch_destroy,
                                    lane_store_load,
                                    evaluate,
                                    lane_store_read,
                                    lane_store_shortage,
                                    .digest = lane_store_digest,
                                    lend};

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
                     .design = request->netlist,
                     .sites = sites_encode(request->netlist, request->binding)};
  if (!tiers_open(&b->tiers, &b->base, request, error)) {
    close_backend(&b->base);
    return NULL;
  }
  b->vector_lanes = b->tiers.machine.tile_lanes;
  b->base.form = b->tiers.recipe.bytecode ? "sliced" : "word";
  b->base.tile_lanes = b->vector_lanes * (b->tiers.recipe.bytecode ? 32 : 1);
  b->base.full_lanes = b->base.tile_lanes *
                       (b->tiers.recipe.bytecode || b->vector_lanes == 1 ? 1 : TILES_IN_A_BATCH);
  b->base.profile = &b->tiers.recipe.profile;
  b->base.form_why = b->tiers.recipe.why;
  b->base.record_rows = b->tiers.recipe.layout.record_rows;
  b->base.lane_bytes = b->tiers.recipe.layout.rows * sizeof(uint32_t) +
                       paging_lane_bytes(&b->tiers.recipe.layout, request->page_bytes);
  b->base.free_bytes = (size_t)sysconf(_SC_PHYS_PAGES) / 2 * (size_t)sysconf(_SC_PAGESIZE);
  b->pages = (page_budget){request->page_bytes,
                           .limit = request->page_limit ?: default_page_limit(&b->base)};
  return &b->base;
}
