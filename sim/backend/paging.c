#include "sim/backend/paging.h"

#include <stdlib.h>
#include <sys/param.h>

#include "sim/backend/rows.h"

/* Without --page-pool, a lane starts with its share of BATCH_PAGES, within these bounds. The table
 * of a first pool is cleared for each lane, so a large one would make lanes dear. */
enum { LANE_PAGES = 512, MOST_LANE_PAGES = 2048, BATCH_PAGES = 1 << 18, MOST_PAGES = 1 << 26 };

enum { SLAB_BYTES = 64 << 20 };

/* Grown pools of one size. A GPU takes about as long to allocate many as one. */
typedef struct pool_slab {
  char *start;
  size_t pool_bytes;
  uint32_t pools;
  page_pool **unused; /* an stb_ds array */
} pool_slab;

struct kept_image {
  page_pool *pool;
  size_t bytes;
  uint32_t users;
  uint64_t digest;
};

page_pool paging_empty_pool(size_t pages) {
  page_pool pool = {.entries = 2, .capacity = pages < MOST_PAGES ? (unsigned)pages : MOST_PAGES};
  while (pool.entries < 2 * pool.capacity)
    pool.entries *= 2;
  return pool;
}

page_pool paging_empty_image(size_t pages) {
  page_pool pool = paging_empty_pool(pages);
  if (pool.entries <= MOST_PAGES / 4)
    pool.entries *= 4;
  return pool;
}

size_t paging_pool_bytes(page_pool pool, size_t pages) {
  return sizeof pool + pool.entries * sizeof(page_entry) + pages * PAGE_BYTES;
}

static size_t pool_bytes(page_pool pool) {
  return paging_pool_bytes(pool, pool.capacity);
}

static bool has_pages(const lane_layout *p) {
  array_each (m, p->memories)
    if (m->role.paged)
      return true;
  return false;
}

static page_pool first_pool(const lane_layout *p, size_t wanted, uint32_t lanes) {
  size_t share = MIN(BATCH_PAGES / lanes, MOST_LANE_PAGES), reserve = p->paged_writes;
  size_t pages = wanted ? (wanted - 1) / PAGE_BYTES + 1 : MAX(share, LANE_PAGES);
  page_pool pool = paging_empty_pool(pages > 2 * reserve ? pages : 2 * reserve);
  pool.reserve = (unsigned)reserve;
  return pool;
}

size_t paging_lane_bytes(const lane_layout *p, size_t wanted) {
  return has_pages(p) ? pool_bytes(first_pool(p, wanted, BATCH_PAGES)) : 0;
}

paging paging_start(const lane_layout *p, const netlist *design, page_budget *budget,
                    uint32_t lanes, page_keeper keeper) {
  paging g = {
      p, design, keeper, budget, first_pool(p, budget->first_bytes, lanes), .pool_bytes = 0};
  if (!has_pages(p))
    return g;
  g.pool_bytes = pool_bytes(g.empty);
  for (uint32_t i = 0; i < lanes; i++) {
    arrput(g.images, NULL);
    arrput(g.growth, (lane_growth){0});
  }
  return g;
}

static bool take_budget(page_budget *budget, size_t bytes) {
  size_t taken = atomic_load_explicit(&budget->taken, memory_order_relaxed);
  while (taken + bytes <= budget->limit)
    if (atomic_compare_exchange_weak_explicit(&budget->taken, &taken, taken + bytes,
                                              memory_order_relaxed, memory_order_relaxed))
      return true;
  return false;
}

static void return_budget(page_budget *budget, size_t bytes) {
  atomic_fetch_sub_explicit(&budget->taken, bytes, memory_order_relaxed);
}

/* A new slab is as large as all others of its size together, so a trickle of lanes needs few. */
static pool_slab *find_slab(paging *g, size_t bytes, size_t peers) {
  size_t pools = 0;
  array_each (slab, g->slabs) {
    if ((*slab)->pool_bytes == bytes && arrlenu((*slab)->unused))
      return *slab;
    pools += (*slab)->pool_bytes == bytes ? (*slab)->pools : 0;
  }
  pools = MIN(MAX(pools, peers), MIN(SLAB_BYTES, g->budget->limit / 16) / bytes);
  char *start = pools > 1 ? g->keeper.keep(NULL, pools * bytes, g->keeper.context) : NULL;
  pools = start ? pools : 1;
  if (!start && !(start = g->keeper.keep(NULL, bytes, g->keeper.context)))
    return NULL;
  pool_slab *slab = memory_checked(malloc(sizeof *slab));
  *slab = (pool_slab){start, bytes, (uint32_t)pools, NULL};
  while (pools-- > 0)
    arrput(slab->unused, (page_pool *)(start + pools * bytes));
  arrput(g->slabs, slab);
  return slab;
}

void paging_release(paging *g, grown_pool grown) {
  pool_slab *slab = grown.slab;
  if (!slab)
    return;
  arrput(slab->unused, grown.pool);
  if (arrlenu(slab->unused) < slab->pools)
    return;
  size_t at = 0;
  while (g->slabs[at] != slab)
    at++;
  arrdelswap(g->slabs, at);
  g->keeper.release(slab->start, g->keeper.context);
  arrfree(slab->unused);
  free(slab);
}

bool paging_grow(paging *g, uint32_t lane, page_pool header, uint32_t peers, grown_pool *replaced) {
  lane_growth *growth = &g->growth[lane];
  size_t more = (header.capacity - growth->pages) * PAGE_BYTES;
  if (!take_budget(g->budget, more))
    return false;
  pool_slab *slab = find_slab(g, pool_bytes(header), peers);
  if (!slab) {
    return_budget(g->budget, more);
    return false;
  }
  *replaced = growth->grown;
  growth->grown = (grown_pool){arrpop(slab->unused), slab};
  growth->pages = header.capacity;
  return true;
}

void paging_shrink(paging *g, uint32_t lane) {
  lane_growth *growth = &g->growth[lane];
  paging_release(g, growth->grown);
  if (growth->pages)
    return_budget(g->budget, growth->pages * PAGE_BYTES);
  *growth = (lane_growth){0};
}

static void drop(paging *g, struct kept_image *kept) {
  if (!kept || --kept->users > 0)
    return;
  g->keeper.release(kept->pool, g->keeper.context);
  free(kept);
}

void paging_end(paging *g) {
  array_each (kept, g->images)
    drop(g, *kept);
  arrfree(g->images);
  for (uint32_t lane = 0; lane < array_count(g->growth); lane++)
    paging_shrink(g, lane);
  arrfree(g->growth);
  arrfree(g->slabs);
  drop(g, g->base);
  free(g->base_copy);
}

static void give(paging *g, uint32_t lane, struct kept_image *kept) {
  if (kept)
    kept->users++;
  drop(g, g->images[lane]);
  g->images[lane] = kept;
}

void paging_assign(paging *to, const paging *from) {
  while (array_count(to->images) < array_count(from->images))
    arrput(to->images, NULL);
  for (uint32_t lane = 0; lane < array_count(from->images); lane++)
    give(to, lane, from->images[lane]);
}

/* One limb of a design's memory, on its way to a pool. With no pool, pages are only counted. */
typedef struct {
  page_pool *pool;
  size_t pages;
  page_word at;
  uint32_t limb, limbs, lsb, mask;
} page_copy;

static void copy_stretch(uint64_t address, uint64_t count, const uint32_t *limbs, void *context) {
  page_copy *copy = context;
  uint32_t shift = PAGE_BYTES_LOG - copy->at.size;
  copy->pages += ((address + count - 1) >> shift) - (address >> shift) + 1;
  for (uint64_t i = 0; copy->pool && i < count; i++) {
    copy->at.address = address + i;
    if (limbs[i * copy->limbs + copy->limb])
      page_write(copy->pool, copy->at, limbs[i * copy->limbs + copy->limb] << copy->lsb,
                 copy->mask);
  }
}

/* Returns at least the number of pages that the image takes. */
static size_t copy_image(const paging *g, const image *from, page_pool *pool) {
  const lane_layout *s = g->layout;
  page_copy copy = {.pool = pool};
  for (uint32_t i = 0; i < array_count(s->memories); i++) {
    role r = s->memories[i].role;
    if (!r.paged || r.kind != ROLE_DESIGN)
      continue;
    copy.at = paging_word(s, i, 0);
    copy.lsb = r.lsb;
    copy.mask = paging_mask(s, i);
    copy.limb = r.limb;
    copy.limbs = limb_count(g->design->memories[r.index].width);
    image_visit(from, r.index, copy_stretch, &copy);
  }
  return copy.pages;
}

static struct kept_image *keep_pool(paging *g, const page_pool *pool) {
  struct kept_image *kept = malloc(sizeof *kept);
  if (!kept)
    return NULL;
  size_t bytes = paging_pool_bytes(*pool, pool->used);
  *kept = (struct kept_image){g->keeper.keep(pool, bytes, g->keeper.context), bytes, .users = 1};
  array_each (part, g->layout->states)
    if (part->role.incidental) { /* only then are digests taken */
      kept->digest = page_digest((page_pool *)pool, 0, 1);
      break;
    }
  if (kept->pool)
    return kept;
  free(kept);
  return NULL;
}

/* An image of zeros needs no pages. */
static bool keep_base(paging *g, const lane_start *start) {
  if (start->copy)
    return !start->copy->pages || (g->base = keep_pool(g, start->copy->pages));
  page_pool empty = paging_empty_image(copy_image(g, start->base.values, NULL));
  if (empty.capacity == 0)
    return true;
  if (!(g->base_copy = malloc(pool_bytes(empty))))
    return false;
  page_start(g->base_copy, empty, 0, 1);
  copy_image(g, start->base.values, g->base_copy);
  return (g->base = keep_pool(g, g->base_copy)) != NULL;
}

bool paging_set_base(paging *g, const lane_start *start, taro_error *error) {
  drop(g, g->base);
  free(g->base_copy);
  g->base = NULL;
  g->base_copy = NULL;
  return !g->pool_bytes || keep_base(g, start) ||
         error_set(error, TARO_MACHINE,
                   "out of memory for the lanes' starting pages: try a smaller --batch");
}

void paging_load(paging *g, uint32_t lane) {
  if (!g->pool_bytes)
    return;
  give(g, lane, g->base);
  paging_shrink(g, lane);
}

size_t paging_image_bytes(const paging *g, uint32_t lane) {
  return g->images[lane] ? g->images[lane]->bytes : 0;
}

uint64_t paging_image_digest(const paging *g, uint32_t lane) {
  return g->pool_bytes && g->images[lane] ? g->images[lane]->digest : 0;
}

page_pool paging_pool(const paging *g, uint32_t lane) {
  page_pool pool = g->empty;
  pool.image = g->pool_bytes && g->images[lane] ? g->images[lane]->pool : NULL;
  return pool;
}
