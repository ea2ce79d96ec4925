#include "sim/backend/page_growth.h"

#include <stddef.h>
#include <stdlib.h>

page_pool *page_growth_current(const lane_store *s, uint32_t lane) {
  return s->paging.growth[lane].grown.pool ?: (page_pool *)stripes_of_pools(s, lane, 1, 0).stored;
}

static bool point_at_grown(lane_store *s, uint32_t lane, taro_error *error) {
  char *field = stripes_of_pools(s, lane, 1, 0).stored + offsetof(page_pool, moved);
  return stripes_put(s, stripes_single(field, sizeof(page_pool *)),
                     (void *)&s->paging.growth[lane].grown.pool, error);
}

/* Lanes that grow together. Until they have, each needs both of its pools. */
typedef struct {
  lane_store *store;
  struct taro_task *task;
  grown_pool *replaced; /* an stb_ds array, with one for each of the stage's growths */
  size_t bytes;         /* of the new pools */
} wave;

static bool end_wave(wave *w, taro_error *error) {
  uint32_t count = array_count(w->replaced);
  bool ok = !count || w->store->ops->grow(w->store, count, w->task, error);
  array_each (grown, w->replaced)
    paging_release(&w->store->paging, *grown);
  arrfree(w->replaced);
  w->bytes = 0;
  return ok;
}

static bool is_full(const wave *w) {
  return arrlenu(w->replaced) == STAGE_MOVES || w->bytes >= w->store->paging.budget->limit / 8;
}

/* Returns why not, if the lane cannot join. */
static page_shortage join_wave(wave *w, uint32_t lane, uint32_t written, uint32_t peers) {
  lane_store *s = w->store;
  paging *g = &s->paging;
  size_t pages = g->growth[lane].pages ?: g->empty.capacity, most = g->budget->limit / PAGE_BYTES;
  page_pool larger = paging_empty_pool(2 * pages < most ? 2 * pages : most);
  page_pool *from = page_growth_current(s, lane);
  grown_pool replaced;
  bool would_help = larger.capacity >= pages + (g->empty.reserve ?: 1);
  if (!would_help || !paging_grow(g, lane, larger, peers, &replaced))
    return (page_shortage){&g->design->memories[g->layout->memories[written].role.index],
                           pages * PAGE_BYTES, would_help};
  s->stage->growths[arrlenu(w->replaced)] =
      (kernel_growth){(page_pool *)stripes_of_pools(s, lane, 1, 0).stored, from,
                      g->growth[lane].grown.pool, larger.entries, larger.capacity};
  arrput(w->replaced, replaced);
  w->bytes += (size_t)larger.capacity * PAGE_BYTES;
  return (page_shortage){0};
}

bool page_growth_double(lane_store *s, uint32_t lane, uint32_t written, page_shortage *shortage,
                        taro_error *error) {
  wave w = {.store = s};
  *shortage = join_wave(&w, lane, written, 1);
  return end_wave(&w, error);
}

bool page_growth_install(lane_store *s, uint32_t lane, page_pool *copy, taro_error *error) {
  if (!paging_grow(&s->paging, lane, *copy, 1, &(grown_pool){0}))
    return error_set(error, TARO_MACHINE,
                     "there is no room for the pages of the snapshot: raise --page-limit");
  stripes used = stripes_single(page_growth_current(s, lane), paging_pool_bytes(*copy, copy->used));
  return stripes_put(s, used, copy, error) && point_at_grown(s, lane, error);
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

bool page_growth_serve(lane_store *s, const uint32_t *report, struct taro_task *task,
                       taro_error *error) {
  uint32_t lanes = array_count(s->paging.growth);
  const uint32_t *ended = report + (size_t)REPORT_ENDED * lanes;
  stripes flags = stripes_single(s->cramped, lanes * sizeof *s->cramped);
  uint32_t *cramped = stripes_fetch(s, flags, error);
  bool ok = cramped != NULL;
  uint32_t peers = 0;
  for (uint32_t lane = 0; ok && lane < lanes; lane++)
    peers += cramped[lane] && !ended[lane];
  wave w = {s, .task = task};
  for (uint32_t lane = 0; ok && lane < lanes; cramped[lane++] = 0) {
    if (!cramped[lane] || ended[lane])
      continue;
    page_shortage shortage = join_wave(&w, lane, cramped[lane] - 1, peers--);
    ok = (!shortage.memory || abandon(s, lane, shortage, error)) &&
         (!is_full(&w) || end_wave(&w, error));
  }
  ok = end_wave(&w, ok ? error : &(taro_error){0}) && ok && stripes_put(s, flags, cramped, error);
  free(cramped);
  return ok;
}
