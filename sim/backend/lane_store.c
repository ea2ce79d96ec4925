#include "sim/backend/lane_store.h"

#include <assert.h>
#include <stdlib.h>

#include "sim/backend/lane_pages.h"
#include "sim/backend/parts.h"
#include "sim/backend/rows.h"

struct saved_lanes {
  char *tiles;
  saved_pages *pages; /* NULL if no memory is paged */
};

/* ---- Rows ---- */

static size_t tile_bytes(const lane_store *s) {
  return s->paging.layout->rows * s->tile_lanes * sizeof(uint32_t);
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
    part.count = stripes_in_stage(part.bytes, tiles - first);
    uint32_t *rows = stripes_fetch(s, part, error);
    for (size_t i = 0; rows && i < part.count; i++)
      exchange_tile(s, a, limb, first + i, rows + i * a->words * s->tile_lanes);
    ok = rows && (a->kind == ACCESS_READ || stripes_put(s, part, rows, error));
    free(rows);
  }
  return ok;
}

/* ---- The operations ---- */

/* What is exposed is kept whole, and its limbs stay in order. */
static uint32_t find_first_limb(const lane_layout *l, const lane_access *a) {
  uint32_t first = 0;
  while (parts_role(l, a->is_memory, first).kind != ROLE_DESIGN ||
         parts_role(l, a->is_memory, first).index != a->index)
    first++;
  for (uint32_t i = 0; i < a->limbs; i++) {
    assert(first + i < parts_count(l, a->is_memory));
    role r = parts_role(l, a->is_memory, first + i);
    assert(r.observed && r.index == a->index && r.limb == i);
  }
  return first;
}

static bool access_lanes(backend_batch *batch, const lane_access *a, taro_error *error) {
  lane_store *s = (lane_store *)batch;
  const lane_layout *p = s->paging.layout;
  uint32_t first = find_first_limb(p, a);
  if (parts_role(p, a->is_memory, first).paged)
    return lane_pages_access(s, a, first, error);
  for (uint32_t limb = 0; a->kind != ACCESS_TRY && limb < a->limbs; limb++) {
    uint32_t i = first + limb;
    if (!access_rows(s, a, limb,
                     a->is_memory ? p->memories[i].place.first + a->address : p->states[i].row,
                     error))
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
  size_t rows = s->paging.layout->rows;
  lane_copy *copy = stripes_allocate(sizeof *copy + rows * sizeof *copy->rows, error);
  if (!copy)
    return NULL;
  copy->pages = NULL;
  stripes column = stripes_of_rows(s, lane, 0, rows);
  column.host = copy->rows;
  if (s->ops->transfer(s, &column, error) &&
      (!s->paging.pool_bytes || (copy->pages = lane_pages_flatten(s, lane, error))))
    return copy;
  destroy_copy(copy);
  return NULL;
}

static stripes all_tiles(const lane_store *s, uint32_t lanes) {
  return stripes_single(s->tiles, tile_count(s, lanes) * tile_bytes(s));
}

static void destroy_saved(saved_lanes *saved) {
  if (!saved)
    return;
  lane_pages_destroy(saved->pages);
  free(saved->tiles);
  free(saved);
}

static saved_lanes *save_lanes(backend_batch *batch, uint32_t lanes, taro_error *error) {
  lane_store *s = (lane_store *)batch;
  saved_lanes *saved = stripes_allocate(sizeof *saved, error);
  if (!saved)
    return NULL;
  *saved = (saved_lanes){.tiles = stripes_fetch(s, all_tiles(s, lanes), error)};
  if (saved->tiles && (!s->paging.pool_bytes || (saved->pages = lane_pages_save(s, lanes, error))))
    return saved;
  destroy_saved(saved);
  return NULL;
}

static bool restore_lanes(backend_batch *batch, uint32_t lanes, const saved_lanes *saved,
                          taro_error *error) {
  lane_store *s = (lane_store *)batch;
  return stripes_put(s, all_tiles(s, lanes), saved->tiles, error) &&
         (!saved->pages || lane_pages_restore(s, lanes, saved->pages, error));
}

const page_shortage *lane_store_shortage(const backend_batch *batch, uint32_t lane) {
  const lane_growth *growth = ((const lane_store *)batch)->paging.growth;
  return growth && growth[lane].shortage.memory ? &growth[lane].shortage : NULL;
}

const steer_ops lane_store_ops = {access_lanes, copy_lane,     destroy_copy,
                                  save_lanes,   restore_lanes, destroy_saved};
