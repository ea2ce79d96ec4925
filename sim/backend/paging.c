#include "sim/backend/paging.h"

#include <stdlib.h>

#include "sim/backend/rows.h"

/* Without --page-pool, a lane starts with LANE_PAGES, or with its share of BATCH_PAGES if that is
 * more. */
enum { LANE_PAGES = 512, BATCH_PAGES = 1 << 18, MOST_PAGES = 1 << 26 };

struct kept_image {
  page_pool *pool;
  size_t bytes;
  uint32_t users;
};

page_pool paging_empty_pool(size_t pages) {
  page_pool pool = {.entries = 2, .capacity = pages < MOST_PAGES ? (unsigned)pages : MOST_PAGES};
  while (pool.entries < 2 * pool.capacity)
    pool.entries *= 2;
  return pool;
}

size_t paging_pool_bytes(page_pool pool, size_t pages) {
  return sizeof pool + pool.entries * sizeof(page_entry) + pages * PAGE_BYTES;
}

static size_t pool_bytes(page_pool pool) {
  return paging_pool_bytes(pool, pool.capacity);
}

static bool has_pages(const plan *p) {
  array_each (r, p->step->memory_roles)
    if (r->paged)
      return true;
  return false;
}

uint32_t paging_step_pages(const plan *p) {
  uint32_t pages = 0;
  array_each (w, p->step->logic->writes)
    pages += p->step->memory_roles[w->memory].paged;
  return pages;
}

static page_pool first_pool(const plan *p, size_t wanted, uint32_t lanes) {
  size_t share = BATCH_PAGES / lanes, reserve = paging_step_pages(p);
  size_t pages = wanted ? (wanted - 1) / PAGE_BYTES + 1 : share > LANE_PAGES ? share : LANE_PAGES;
  page_pool pool = paging_empty_pool(pages > 2 * reserve ? pages : 2 * reserve);
  pool.reserve = (unsigned)reserve;
  return pool;
}

size_t paging_lane_bytes(const plan *p, size_t wanted) {
  return has_pages(p) ? pool_bytes(first_pool(p, wanted, BATCH_PAGES)) : 0;
}

paging paging_start(const plan *p, const netlist *design, page_budget *budget, uint32_t lanes,
                    page_keeper keeper) {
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

bool paging_grow(paging *g, uint32_t lane, const page_pool *start, page_pool **replaced) {
  lane_growth *growth = &g->growth[lane];
  size_t more = (start->capacity - growth->pages) * PAGE_BYTES;
  if (!take_budget(g->budget, more))
    return false;
  page_pool *grown =
      g->keeper.keep(start, paging_pool_bytes(*start, 0), pool_bytes(*start), g->keeper.context);
  if (!grown) {
    return_budget(g->budget, more);
    return false;
  }
  *replaced = growth->grown;
  growth->grown = grown;
  growth->pages = start->capacity;
  return true;
}

void paging_shrink(paging *g, uint32_t lane) {
  lane_growth *growth = &g->growth[lane];
  if (growth->grown) {
    g->keeper.release(growth->grown, g->keeper.context);
    return_budget(g->budget, growth->pages * PAGE_BYTES);
  }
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
  uint32_t limb, limbs;
} page_copy;

static void copy_stretch(uint64_t address, uint64_t count, const uint32_t *limbs, void *context) {
  page_copy *copy = context;
  uint32_t shift = PAGE_BYTES_LOG - copy->at.size;
  copy->pages += ((address + count - 1) >> shift) - (address >> shift) + 1;
  for (uint64_t i = 0; copy->pool && i < count; i++) {
    copy->at.address = address + i;
    page_write(copy->pool, copy->at, limbs[i * copy->limbs + copy->limb], UINT32_MAX);
  }
}

/* Returns at least the number of pages that the image takes. */
static size_t copy_image(const paging *g, const image *from, page_pool *pool) {
  const step *s = g->plan->step;
  page_copy copy = {.pool = pool};
  for (uint32_t i = 0; i < array_count(s->memory_roles); i++) {
    role r = s->memory_roles[i];
    if (!r.paged)
      continue;
    copy.at = (page_word){i, plan_word_size(s->logic->memories[i].width), 0};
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
  *kept = (struct kept_image){g->keeper.keep(pool, bytes, bytes, g->keeper.context), bytes, 0};
  if (kept->pool)
    return kept;
  free(kept);
  return NULL;
}

/* Leaves *kept NULL for an image of zeros. */
static bool keep_start(paging *g, const lane_start *start, struct kept_image **kept) {
  *kept = NULL;
  if (start->copy)
    return !start->copy->pages || (*kept = keep_pool(g, start->copy->pages));
  page_pool empty = paging_empty_pool(copy_image(g, start->image, NULL));
  if (empty.capacity == 0)
    return true;
  page_pool *pool = malloc(pool_bytes(empty));
  if (pool) {
    page_start(pool, empty, 0, 1);
    copy_image(g, start->image, pool);
    *kept = keep_pool(g, pool);
  }
  free(pool);
  return *kept != NULL;
}

bool paging_load(paging *g, const lane_start *starts, uint32_t count, taro_error *error) {
  struct kept_image *kept = NULL;
  for (uint32_t i = 0; g->pool_bytes && i < count; i++) {
    bool is_new = i == 0 || starts[i].image != starts[i - 1].image;
    if (is_new && !keep_start(g, &starts[i], &kept))
      return error_set(error, TARO_MACHINE,
                       "out of memory for the lanes' starting pages: try a smaller --batch");
    give(g, starts[i].lane, kept);
    paging_shrink(g, starts[i].lane);
  }
  return true;
}

size_t paging_image_bytes(const paging *g, uint32_t lane) {
  return g->images[lane] ? g->images[lane]->bytes : 0;
}

page_pool paging_pool(const paging *g, uint32_t lane) {
  page_pool pool = g->empty;
  pool.image = g->pool_bytes && g->images[lane] ? g->images[lane]->pool : NULL;
  return pool;
}
