#include "sim/fusion/lane_store.h"

#include <assert.h>
#include <stdlib.h>
#include <string.h>

#include "sim/fusion/rows.h"

/* An access goes through the host about this many bytes at a time. */
enum { STAGE_BYTES = 16 << 20 };

struct saved_lanes {
  paging paging;
  char *tiles, *pools;
  size_t pool_bytes; /* that are kept of each */
};

static void *allocate(size_t bytes, taro_error *error) {
  void *made = malloc(bytes ?: 1);
  if (!made)
    error_set(error, TARO_MACHINE, "out of memory for %zu bytes of the lanes' state", bytes);
  return made;
}

/* Returns the stripes in memory from malloc, or NULL. */
static void *fetch(lane_store *s, stripes wanted, taro_error *error) {
  wanted.host = allocate(wanted.bytes * wanted.count, error);
  if (wanted.host && s->transfer(s, &wanted, error))
    return wanted.host;
  free(wanted.host);
  return NULL;
}

static bool put(lane_store *s, stripes where, void *host, taro_error *error) {
  where.host = host;
  where.writes = true;
  return s->transfer(s, &where, error);
}

static size_t stage_count(size_t bytes, size_t left) {
  size_t fit = STAGE_BYTES / bytes ?: 1;
  return fit < left ? fit : left;
}

/* ---- Rows ---- */

static size_t tile_bytes(const lane_store *s) {
  return s->paging->plan->rows * s->tile_lanes * sizeof(uint32_t);
}

static size_t tile_count(const lane_store *s, uint32_t lanes) {
  return (lanes - 1) / s->tile_lanes + 1;
}

static void exchange_tile(const lane_store *s, const lane_access *a, uint32_t limb, size_t tile,
                          uint32_t *rows) {
  size_t first = tile * s->tile_lanes;
  for (size_t i = 0; i < s->tile_lanes && first + i < a->lanes; i++)
    for (uint64_t word = 0; word < a->words; word++) {
      uint32_t *stored = &rows[word * s->tile_lanes + i];
      uint32_t *value = &steer_word(a, first + i, word)[limb];
      *(a->kind == ACCESS_READ ? value : stored) = *(a->kind == ACCESS_READ ? stored : value);
    }
}

/* One limb of each word, which lie in consecutive rows. */
static bool access_rows(lane_store *s, const lane_access *a, uint32_t limb, uint64_t row,
                        taro_error *error) {
  size_t row_bytes = s->tile_lanes * sizeof(uint32_t);
  size_t tiles = tile_count(s, a->lanes);
  stripes part = {.pitch = tile_bytes(s), .bytes = a->words * row_bytes};
  bool ok = true;
  for (size_t first = 0; ok && first < tiles; first += part.count) {
    part.stored = s->tiles + first * part.pitch + row * row_bytes;
    part.count = stage_count(part.bytes, tiles - first);
    uint32_t *rows = fetch(s, part, error);
    for (size_t i = 0; rows && i < part.count; i++)
      exchange_tile(s, a, limb, first + i, rows + i * a->words * s->tile_lanes);
    ok = rows && (a->kind == ACCESS_READ || put(s, part, rows, error));
    free(rows);
  }
  return ok;
}

/* ---- Pages ---- */

static stripes pool_stripes(const lane_store *s, size_t first, size_t count, size_t bytes) {
  size_t pitch = s->paging->pool_bytes;
  return (stripes){s->pools + first * pitch, pitch, bytes, .count = count};
}

/* How much of these lanes' pools is in use, once each has taken `more` pages. */
static bool measure_pools(lane_store *s, uint32_t first, uint32_t count, uint64_t more,
                          size_t *bytes, taro_error *error) {
  page_pool *headers = fetch(s, pool_stripes(s, first, count, sizeof *headers), error);
  if (!headers)
    return false;
  page_pool empty = s->paging->empty;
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
  page_pool *stored = paging_pool(s->paging, lane).image;
  if (stored == cache->stored)
    return true;
  size_t bytes = paging_image_bytes(s->paging, lane);
  free(cache->copy);
  *cache = (image_cache){stored, NULL};
  return !stored ||
         (cache->copy = fetch(s, (stripes){(char *)stored, bytes, bytes, .count = 1}, error));
}

/* `first` is the step's memory that holds limb 0, and the others follow it. */
static bool exchange_pool(const lane_store *s, const lane_access *a, uint32_t first, uint32_t lane,
                          page_pool *pool, taro_error *error) {
  const memory *memories = s->paging->plan->step->logic->memories;
  for (uint32_t limb = 0; limb < a->limbs; limb++) {
    page_word at = {first + limb, plan_word_size(memories[first + limb].width), a->address};
    for (uint64_t word = 0; word < a->words; word++, at.address++) {
      uint32_t *value = &steer_word(a, lane, word)[limb];
      if (a->kind == ACCESS_READ)
        *value = page_read(pool, at);
      else if (!page_write(pool, at, *value, UINT32_MAX))
        return paging_check(s->paging, at.memory + 1, error);
    }
  }
  return true;
}

static bool access_pages(lane_store *s, const lane_access *a, uint32_t memory_index,
                         taro_error *error) {
  uint64_t more = a->limbs * (a->words / (PAGE_BYTES / sizeof(uint32_t)) + 2);
  size_t bytes = 0;
  image_cache cache = {0};
  bool ok = measure_pools(s, 0, a->lanes, a->kind == ACCESS_READ ? 0 : more, &bytes, error);
  for (uint32_t first = 0, count = 0; ok && first < a->lanes; first += count) {
    count = (uint32_t)stage_count(bytes, a->lanes - first);
    stripes part = pool_stripes(s, first, count, bytes);
    char *pools = fetch(s, part, error);
    ok = pools != NULL;
    for (uint32_t i = 0; ok && i < count; i++) {
      page_pool *pool = (page_pool *)(pools + i * bytes);
      ok = fetch_image(s, first + i, &cache, error);
      pool->image = cache.copy;
      ok = ok && exchange_pool(s, a, memory_index, first + i, pool, error);
      pool->image = cache.stored;
    }
    ok = ok && (a->kind != ACCESS_WRITE || put(s, part, pools, error));
    free(pools);
  }
  free(cache.copy);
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

/* A lane's own pages and its image's become one image, which its copies share. */
static page_pool *flatten_pages(lane_store *s, uint32_t lane, taro_error *error) {
  size_t bytes = 0;
  image_cache cache = {0};
  page_pool *flat = NULL;
  page_pool *own = measure_pools(s, lane, 1, 0, &bytes, error)
                       ? fetch(s, pool_stripes(s, lane, 1, bytes), error)
                       : NULL;
  if (own && fetch_image(s, lane, &cache, error)) {
    page_pool empty = paging_empty_pool((size_t)own->used + (cache.copy ? cache.copy->used : 0));
    flat = allocate(paging_pool_bytes(empty, empty.capacity), error);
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

/* ---- The operations ---- */

/* What is exposed is kept whole, and its limbs stay in order. */
static uint32_t find_first_limb(const role *roles, const lane_access *a) {
  uint32_t first = 0;
  while (first < array_count(roles) &&
         (roles[first].kind != ROLE_DESIGN || roles[first].index != a->index))
    first++;
  for (uint32_t i = 0; i < a->limbs; i++)
    assert(first + i < array_count(roles) && roles[first + i].observed &&
           roles[first + i].index == a->index && roles[first + i].limb == i);
  return first;
}

static bool access_lanes(backend_batch *batch, const lane_access *a, taro_error *error) {
  lane_store *s = (lane_store *)batch;
  const plan *p = s->paging->plan;
  const role *roles = a->is_memory ? p->step->memory_roles : p->step->state_roles;
  uint32_t first = find_first_limb(roles, a);
  if (roles[first].paged)
    return access_pages(s, a, first, error);
  for (uint32_t limb = 0; a->kind != ACCESS_TRY && limb < a->limbs; limb++) {
    uint32_t i = first + limb;
    if (!access_rows(s, a, limb,
                     a->is_memory ? p->memories[i].first + a->address : p->state_rows[i], error))
      return false;
  }
  return true;
}

static void destroy_copy(lane_copy *copy) {
  if (copy)
    free(copy->pages);
  free(copy);
}

static lane_copy *copy_lane(backend_batch *batch, uint32_t lane, taro_error *error) {
  lane_store *s = (lane_store *)batch;
  size_t rows = s->paging->plan->rows;
  lane_copy *copy = allocate(sizeof *copy + rows * sizeof *copy->rows, error);
  if (!copy)
    return NULL;
  copy->pages = NULL;
  stripes column = {.stored = s->tiles + lane / s->tile_lanes * tile_bytes(s) +
                              lane % s->tile_lanes * sizeof(uint32_t),
                    .pitch = s->tile_lanes * sizeof(uint32_t),
                    .bytes = sizeof(uint32_t),
                    .count = rows,
                    .host = copy->rows};
  if (s->transfer(s, &column, error) &&
      (!s->paging->pool_bytes || (copy->pages = flatten_pages(s, lane, error))))
    return copy;
  destroy_copy(copy);
  return NULL;
}

static stripes all_tiles(const lane_store *s, uint32_t lanes) {
  size_t bytes = tile_count(s, lanes) * tile_bytes(s);
  return (stripes){s->tiles, bytes, bytes, .count = 1};
}

static void destroy_saved(saved_lanes *saved) {
  if (!saved)
    return;
  paging_end(&saved->paging);
  free(saved->tiles);
  free(saved->pools);
  free(saved);
}

static bool save_pools(lane_store *s, uint32_t lanes, saved_lanes *saved, taro_error *error) {
  paging_assign(&saved->paging, s->paging);
  return measure_pools(s, 0, lanes, 0, &saved->pool_bytes, error) &&
         (saved->pools = fetch(s, pool_stripes(s, 0, lanes, saved->pool_bytes), error));
}

static saved_lanes *save_lanes(backend_batch *batch, uint32_t lanes, taro_error *error) {
  lane_store *s = (lane_store *)batch;
  saved_lanes *saved = allocate(sizeof *saved, error);
  if (!saved)
    return NULL;
  *saved = (saved_lanes){*s->paging, .tiles = fetch(s, all_tiles(s, lanes), error)};
  saved->paging.images = NULL;
  if (saved->tiles && (!s->paging->pool_bytes || save_pools(s, lanes, saved, error)))
    return saved;
  destroy_saved(saved);
  return NULL;
}

static bool restore_lanes(backend_batch *batch, uint32_t lanes, const saved_lanes *saved,
                          taro_error *error) {
  lane_store *s = (lane_store *)batch;
  paging_assign(s->paging, &saved->paging);
  return put(s, all_tiles(s, lanes), saved->tiles, error) &&
         (!saved->pools ||
          put(s, pool_stripes(s, 0, lanes, saved->pool_bytes), saved->pools, error));
}

const steer_ops lane_store_ops = {access_lanes, copy_lane,     destroy_copy,
                                  save_lanes,   restore_lanes, destroy_saved};
