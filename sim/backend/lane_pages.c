#include "sim/backend/lane_pages.h"

#include <stdlib.h>
#include <string.h>

#include "sim/backend/page_growth.h"

struct saved_pages {
  paging paging;     /* holds the lanes' images */
  char *pools;       /* the first pools */
  size_t pool_bytes; /* how much of each first pool is saved */
  page_pool **grown; /* an stb_ds array: a copy or NULL for each lane */
};

/* How much of these lanes' first pools is in use, once each has taken `more` pages. */
static bool measure_pools(lane_store *s, uint32_t first, uint32_t count, uint64_t more,
                          size_t *bytes, taro_error *error) {
  page_pool *headers = stripes_fetch(s, stripes_of_pools(s, first, count, sizeof *headers), error);
  if (!headers)
    return false;
  page_pool empty = s->paging.empty;
  uint64_t most = 0;
  for (uint32_t i = 0; i < count; i++)
    most = headers[i].used > most ? headers[i].used : most;
  free(headers);
  *bytes = paging_pool_bytes(empty, most + more < empty.capacity ? most + more : empty.capacity);
  return true;
}

/* The host's copy of the image that a lane reads. Neighbours mostly have the same. */
typedef struct {
  page_pool *stored, *copy;
} image_cache;

static bool fetch_image(lane_store *s, uint32_t lane, image_cache *cache, taro_error *error) {
  page_pool *stored = paging_pool(&s->paging, lane).image;
  if (stored == cache->stored)
    return true;
  size_t bytes = paging_image_bytes(&s->paging, lane);
  free(cache->copy);
  *cache = (image_cache){stored, NULL};
  return !stored || (cache->copy = stripes_fetch(s, stripes_single(stored, bytes), error));
}

/* The host's copy of the pool that a lane now has, with room for `more` pages if it has as many. */
static page_pool *fetch_pool(lane_store *s, uint32_t lane, uint64_t more, taro_error *error) {
  page_pool *stored = page_growth_current(s, lane);
  page_pool *header = stripes_fetch(s, stripes_single(stored, sizeof *header), error);
  if (!header)
    return NULL;
  uint64_t pages = header->used + more < header->capacity ? header->used + more : header->capacity;
  size_t bytes = paging_pool_bytes(*header, pages);
  free(header);
  return stripes_fetch(s, stripes_single(stored, bytes), error);
}

typedef struct {
  lane_store *store;
  const lane_access *access;
  uint32_t first; /* the step's memory that holds limb 0 */
  uint64_t more;  /* pages that a lane may take */
  image_cache image;
  uint32_t *apart; /* an stb_ds array of the lanes that have grown pools, or need them */
  taro_error *error;
} exchange;

/* `pool` is the host's copy, and x->image is the lane's. Returns whether it had room. */
static bool exchange_pool(const exchange *x, uint32_t lane, page_pool *pool) {
  const lane_access *a = x->access;
  const layout_memory *memories = x->store->paging.layout->memories + x->first;
  bool fits = true;
  pool->image = x->image.copy;
  for (uint32_t limb = 0; limb < a->limbs; limb++) {
    page_word at = {x->first + limb, plan_word_size(memories[limb].width), a->address};
    for (uint64_t word = 0; fits && word < a->words; word++, at.address++) {
      uint32_t *value = &steer_word(a, lane, word)[limb];
      if (a->kind == ACCESS_READ)
        *value = page_read(pool, at);
      else
        fits = page_write(pool, at, *value, UINT32_MAX);
    }
  }
  pool->image = x->image.stored;
  return fits && (a->kind == ACCESS_READ || page_has_room(pool));
}

static bool exchange_first_pools(exchange *x) {
  lane_store *s = x->store;
  size_t bytes = 0;
  bool ok = measure_pools(s, 0, x->access->lanes, x->more, &bytes, x->error);
  for (uint32_t first = 0, count = 0; ok && first < x->access->lanes; first += count) {
    count = (uint32_t)stripes_in_stage(bytes, x->access->lanes - first);
    stripes part = stripes_of_pools(s, first, count, bytes);
    char *pools = stripes_fetch(s, part, x->error);
    ok = pools != NULL;
    for (uint32_t i = 0; ok && i < count; i++) {
      page_pool *pool = (page_pool *)(pools + i * bytes);
      ok = fetch_image(s, first + i, &x->image, x->error);
      if (ok && (pool->moved || !exchange_pool(x, first + i, pool)))
        arrput(x->apart, first + i);
    }
    ok = ok && (x->access->kind != ACCESS_WRITE || stripes_put(s, part, pools, x->error));
    free(pools);
  }
  return ok;
}

/* Grows the lane's pool until the access fits. */
static bool exchange_apart(exchange *x, uint32_t lane) {
  lane_store *s = x->store;
  page_shortage shortage = {0};
  bool ok = fetch_image(s, lane, &x->image, x->error);
  for (bool fits = false; ok && !fits && !shortage.memory;) {
    page_pool *pool = fetch_pool(s, lane, x->more, x->error);
    if (!pool)
      return false;
    fits = exchange_pool(x, lane, pool);
    stripes used =
        stripes_single(page_growth_current(s, lane), paging_pool_bytes(*pool, pool->used));
    ok = fits ? x->access->kind != ACCESS_WRITE || stripes_put(s, used, pool, x->error)
              : page_growth_double(s, lane, x->first, &shortage, x->error);
    free(pool);
  }
  return ok && (!shortage.memory ||
                error_set(x->error, TARO_MACHINE,
                          "a write to %s needs more than a lane's %zu KiB of pages, and there is "
                          "no room for more: raise --page-limit",
                          shortage.memory->name, shortage.bytes >> 10));
}

bool lane_pages_access(lane_store *s, const lane_access *a, uint32_t first, taro_error *error) {
  uint64_t more = a->limbs * (a->words / (PAGE_BYTES / sizeof(uint32_t)) + 2);
  exchange x = {s, a, first, a->kind == ACCESS_READ ? 0 : more, .error = error};
  bool ok = exchange_first_pools(&x);
  array_each (lane, x.apart)
    ok = ok && exchange_apart(&x, *lane);
  arrfree(x.apart);
  free(x.image.copy);
  return ok;
}

/* Adds the pages of `from`, unless `to` already has them. */
static void add_pages(page_pool *to, page_pool *from) {
  for (uint32_t i = 0; from && i < from->entries; i++) {
    page_entry source = page_table(from)[i];
    if (!source.page)
      continue;
    page_entry *entry =
        page_find(to, (page_word){source.memory, 0, source.number << PAGE_BYTES_LOG});
    if (entry->page)
      continue;
    *entry = (page_entry){source.number, source.memory, ++to->used};
    memcpy(page_data(to, entry->page), page_data(from, source.page), PAGE_BYTES);
  }
}

page_pool *lane_pages_flatten(lane_store *s, uint32_t lane, taro_error *error) {
  image_cache cache = {0};
  page_pool *flat = NULL;
  page_pool *own = fetch_pool(s, lane, 0, error);
  if (own && fetch_image(s, lane, &cache, error)) {
    page_pool empty = paging_empty_image((size_t)own->used + (cache.copy ? cache.copy->used : 0));
    flat = stripes_allocate(paging_pool_bytes(empty, empty.capacity), error);
    if (flat) {
      page_start(flat, empty, 0, 1);
      add_pages(flat, own);
      add_pages(flat, cache.copy);
    }
  }
  free(cache.copy);
  free(own);
  return flat;
}

saved_pages *lane_pages_save(lane_store *s, uint32_t lanes, taro_error *error) {
  saved_pages *saved = stripes_allocate(sizeof *saved, error);
  if (!saved)
    return NULL;
  *saved = (saved_pages){.paging.keeper = s->paging.keeper};
  paging_assign(&saved->paging, &s->paging);
  bool ok =
      measure_pools(s, 0, lanes, 0, &saved->pool_bytes, error) &&
      (saved->pools = stripes_fetch(s, stripes_of_pools(s, 0, lanes, saved->pool_bytes), error));
  for (uint32_t lane = 0; ok && lane < lanes; lane++) {
    page_pool *copy = NULL;
    ok = !s->paging.growth[lane].grown.pool || (copy = fetch_pool(s, lane, 0, error));
    arrput(saved->grown, copy);
  }
  if (ok)
    return saved;
  lane_pages_destroy(saved);
  return NULL;
}

bool lane_pages_restore(lane_store *s, uint32_t lanes, const saved_pages *saved,
                        taro_error *error) {
  paging_assign(&s->paging, &saved->paging);
  for (uint32_t lane = 0; lane < lanes; lane++)
    paging_shrink(&s->paging, lane);
  bool ok = stripes_put(s, stripes_of_pools(s, 0, lanes, saved->pool_bytes), saved->pools, error);
  for (uint32_t lane = 0; ok && lane < lanes; lane++)
    ok = !saved->grown[lane] || page_growth_install(s, lane, saved->grown[lane], error);
  return ok;
}

void lane_pages_destroy(saved_pages *saved) {
  if (!saved)
    return;
  paging_end(&saved->paging);
  array_each (copy, saved->grown)
    free(*copy);
  arrfree(saved->grown);
  free(saved->pools);
  free(saved);
}
