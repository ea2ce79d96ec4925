#include "sim/backend/page_growth.h"

#include <stddef.h>
#include <stdlib.h>

page_pool *page_growth_current(const lane_store *s, uint32_t lane) {
  return s->paging.growth[lane].grown ?: (page_pool *)stripes_of_pools(s, lane, 1, 0).stored;
}

static bool point_at_grown(lane_store *s, uint32_t lane, taro_error *error) {
  char *field = stripes_of_pools(s, lane, 1, 0).stored + offsetof(page_pool, moved);
  return stripes_put(s, stripes_single(field, sizeof(page_pool *)),
                     (void *)&s->paging.growth[lane].grown, error);
}

static char *pages_of(page_pool *stored, page_pool header) {
  return (char *)stored + paging_pool_bytes(header, 0);
}

/* The header and the table of a pool with the same pages in the same order, from malloc. */
static page_pool *rehash(lane_store *s, page_pool *stored, page_pool old, page_pool larger,
                         taro_error *error) {
  page_pool *from = stripes_fetch(s, stripes_single(stored, paging_pool_bytes(old, 0)), error);
  page_pool *to = from ? stripes_allocate(paging_pool_bytes(larger, 0), error) : NULL;
  if (to)
    page_start(to, larger, 0, 1);
  for (uint32_t i = 0; to && i < old.entries; i++) {
    page_entry entry = page_table(from)[i];
    if (entry.page)
      *page_find(to, (page_word){entry.memory, 0, entry.number << PAGE_BYTES_LOG}) = entry;
  }
  free(from);
  return to;
}

static page_pool doubled(const paging *g, page_pool old) {
  size_t most = g->budget->limit / PAGE_BYTES, wanted = 2 * (size_t)old.capacity;
  page_pool larger = paging_empty_pool(wanted < most ? wanted : most);
  larger.image = old.image;
  larger.used = old.used;
  larger.reserve = old.reserve;
  return larger;
}

bool page_growth_double(lane_store *s, uint32_t lane, uint32_t written, page_shortage *shortage,
                        taro_error *error) {
  paging *g = &s->paging;
  page_pool *stored = page_growth_current(s, lane), *replaced = NULL, old;
  stripes header = stripes_single(stored, sizeof old);
  header.host = &old;
  if (!s->transfer(s, &header, error))
    return false;
  page_pool larger = doubled(g, old);
  *shortage = (page_shortage){&g->design->memories[g->plan->step->memory_roles[written].index],
                              (size_t)old.capacity * PAGE_BYTES,
                              larger.capacity > old.capacity && page_has_room(&larger)};
  if (!shortage->is_crowded)
    return true;
  page_pool *start = rehash(s, stored, old, larger, error);
  bool ok = start != NULL;
  if (ok && paging_grow(g, lane, start, &replaced)) {
    *shortage = (page_shortage){0};
    ok = s->copy(s, pages_of(g->growth[lane].grown, larger), pages_of(stored, old),
                 (size_t)old.used * PAGE_BYTES, error) &&
         point_at_grown(s, lane, error);
  }
  if (replaced)
    g->keeper.release(replaced, g->keeper.context);
  free(start);
  return ok;
}

bool page_growth_install(lane_store *s, uint32_t lane, page_pool *copy, taro_error *error) {
  if (!paging_grow(&s->paging, lane, copy, &(page_pool *){NULL}))
    return error_set(error, TARO_MACHINE,
                     "there is no room for the pages of the snapshot: raise --page-limit");
  stripes pages = stripes_single(pages_of(s->paging.growth[lane].grown, *copy),
                                 (size_t)copy->used * PAGE_BYTES);
  return stripes_put(s, pages, pages_of(copy, *copy), error) && point_at_grown(s, lane, error);
}

/* Ends a lane whose pool cannot grow. Its pages are freed at once, so that other lanes may have
 * them. */
static bool abandon(lane_store *s, uint32_t lane, page_shortage shortage, taro_error *error) {
  paging_shrink(&s->paging, lane);
  s->paging.growth[lane].shortage = shortage;
  uint32_t live = 0;
  return point_at_grown(s, lane, error) &&
         stripes_put(s, stripes_of_rows(s, lane, ROW_REPORT + REPORT_ENDED, 1), &live, error);
}

bool page_growth_serve(lane_store *s, const uint32_t *report, taro_error *error) {
  uint32_t lanes = array_count(s->paging.growth);
  const uint32_t *ended = report + (size_t)REPORT_ENDED * lanes;
  stripes flags = stripes_single(s->cramped, lanes * sizeof *s->cramped);
  uint32_t *cramped = stripes_fetch(s, flags, error);
  bool ok = cramped != NULL;
  for (uint32_t lane = 0; ok && lane < lanes; cramped[lane++] = 0) {
    page_shortage shortage;
    if (cramped[lane] && !ended[lane])
      ok = page_growth_double(s, lane, cramped[lane] - 1, &shortage, error) &&
           (!shortage.memory || abandon(s, lane, shortage, error));
  }
  ok = ok && stripes_put(s, flags, cramped, error);
  free(cramped);
  return ok;
}
