/* Loads lanes in two parts. A base that lanes share goes to the back end once, which copies it to
 * each of them. Then the few words that a lane has changed are written over that. */
#include <stdlib.h>

#include "sim/backend/lane_store.h"
#include "sim/backend/moves.h"
#include "sim/backend/parts.h"
#include "sim/backend/rows.h"
#include "sim/netlist/known.h"

typedef struct lane_loader {
  arena arena;
  part_index states, memories;
  bool has_shared;    /* the shared words are in place */
  const void *origin; /* the base's values or the copy that is in place, if that lasts */
  kernel_draw *draws; /* its, from the keeper; may be NULL */
  bool draws_pages;   /* it has drawn bits in a paged memory, which a back end cannot fill */
  page_pool *pool;    /* from malloc: the host's model of a lane's first pool */
} lane_loader;

typedef struct {
  lane_store *store;
  lane_loader *loader;
  const lane_layout *layout;
  const netlist *design;
  struct taro_task *task;
  taro_error *error;
} load;

/* ---- Bases ---- */

static bool put_words(const load *l, uint32_t *stored, uint32_t *words, size_t count) {
  bool ok = words && (!count || stripes_put(l->store, stripes_single(stored, count * sizeof *words),
                                            words, l->error));
  free(words);
  return ok;
}

static bool put_rows(const load *l, const lane_start *start) {
  uint32_t *rows = stripes_allocate(l->layout->rows * sizeof *rows, l->error);
  if (rows)
    rows_from_start(l->layout, l->design, start, rows);
  return put_words(l, l->store->base_rows, rows, l->layout->rows);
}

static bool put_shared(const load *l, const lane_start *start) {
  const image *from = start->base.values ?: start->shared;
  if (!from || l->loader->has_shared)
    return true;
  uint32_t *words = stripes_allocate(l->layout->shared_words * sizeof *words, l->error);
  if (words)
    rows_shared_from_image(l->layout, l->design, from, words);
  return l->loader->has_shared = put_words(l, l->store->shared, words, l->layout->shared_words);
}

static void drop_draws(const lane_store *s) {
  if (s->loader->draws)
    s->paging.keeper.release(s->loader->draws, s->paging.keeper.context);
  s->loader->draws = NULL;
  s->loader->draws_pages = false;
}

static bool put_draws(const load *l, const image *drawn) {
  const page_keeper *keeper = &l->store->paging.keeper;
  size_t bytes = l->layout->rows * sizeof(kernel_draw);
  drop_draws(l->store);
  kernel_draw *draws = drawn ? stripes_allocate(bytes, l->error) : NULL;
  if (!draws)
    return !drawn;
  l->loader->draws_pages = !rows_find_draws(l->layout, l->design, drawn, draws);
  l->loader->draws = keeper->keep(draws, bytes, keeper->context);
  free(draws);
  return l->loader->draws || error_set(l->error, TARO_MACHINE, "out of memory for --init random");
}

static const void *origin_of(const lane_start *start) {
  return start->copy ? (const void *)start->copy : start->base.values;
}

static bool put_base(const load *l, const lane_start *start) {
  if (start->base_lasts && origin_of(start) == l->loader->origin)
    return true;
  l->loader->origin = NULL;
  if (!put_shared(l, start) || !put_rows(l, start) || !put_draws(l, start->base.drawn) ||
      !paging_set_base(&l->store->paging, start, l->error))
    return false;
  if (start->base_lasts)
    l->loader->origin = origin_of(start);
  return true;
}

static bool copy_base(const load *l, const lane_start *const *starts, uint32_t count) {
  lane_store *s = l->store;
  uint32_t staged = 0;
  for (uint32_t i = 0; i < count; i++) {
    const lane_start *start = starts[i];
    paging_load(&s->paging, start->lane);
    s->stage->starts[staged++] = (kernel_start){start->lane,
                                                {[ROW_SEED] = (uint32_t)start->seed,
                                                 (uint32_t)(start->seed >> 32),
                                                 [ROW_LIMIT] = (uint32_t)start->limit,
                                                 (uint32_t)(start->limit >> 32)}};
    if (staged < sizeof s->stage->starts / sizeof *s->stage->starts && i + 1 < count)
      continue;
    kernel_base base = {s->base_rows, l->loader->draws, paging_pool(&s->paging, start->lane)};
    if (!s->ops->start(s, staged, base, l->task, l->error))
      return false;
    staged = 0;
  }
  return true;
}

/* ---- Changes ---- */

typedef struct {
  const load *load;
  move_list *moves;
  const lane_start *start;
  page_pool *pool; /* NULL until the lane changes a paged memory */
  bool fits;       /* its pages fit its first pool, and it changes no packed row */
} patch;

static void patch_states(const patch *p, const image_extent *e, const uint32_t *limbs) {
  const lane_layout *layout = p->load->layout;
  const part_index *index = &p->load->loader->states;
  const image *like = p->start->base.values;
  for (uint32_t k = index->first[e->address]; k < index->first[e->address + e->words]; k++) {
    uint32_t i = index->parts[k];
    const layout_state *part = &layout->states[i];
    role r = layout->states[i].role;
    uint32_t value = limbs[image_state(like, r.index) - image_state(like, e->address) + r.limb] &
                     low_mask(part->width);
    if (!part->has_initial)
      moves_put(p->moves, moves_rows(p->load->store, p->start->lane, layout->states[i].row),
                (spaced_words){&value, 1}, 1);
  }
}

static void patch_pages(patch *p, uint32_t part, const image_extent *e, spaced_words host) {
  const lane_layout *s = p->load->layout;
  page_word at = paging_word(s, part, e->address);
  const paging *g = &p->load->store->paging;
  lane_loader *loader = p->load->loader;
  if (!loader->pool && !(loader->pool = malloc(g->pool_bytes)))
    p->fits = false;
  if (!p->pool && p->fits) {
    page_start(p->pool = loader->pool, g->empty, 0, 1);
    p->pool->image = g->base_copy;
  }
  for (uint64_t i = 0; p->fits && i < e->words; i++, at.address++)
    p->fits = page_write(p->pool, at, host.first[i * host.step] << s->memories[part].role.lsb,
                         paging_mask(s, part));
}

static void patch_memory(patch *p, const image_extent *e, uint32_t *limbs) {
  const lane_layout *layout = p->load->layout;
  const part_index *index = &p->load->loader->memories;
  for (uint32_t k = index->first[e->memory]; k < index->first[e->memory + 1]; k++) {
    uint32_t i = index->parts[k];
    role r = layout->memories[i].role;
    spaced_words host = {limbs + r.limb, limb_count(p->load->design->memories[e->memory].width)};
    size_t row = layout->memories[i].place.first + e->address;
    if (r.paged)
      patch_pages(p, i, e, host);
    else if (r.packed_in)
      p->fits = false;
    else if (!layout->memories[i].place.shared)
      moves_put(p->moves, moves_rows(p->load->store, p->start->lane, row), host, e->words);
  }
}

/* Copies a part of the model to the same place in the lane's pool. */
static void put_in_pool(const patch *p, void *part, size_t bytes) {
  char *stored = stripes_of_pools(p->load->store, p->start->lane, 1, 0).stored;
  moves_put(p->moves, (spaced_words){(uint32_t *)(stored + ((char *)part - (char *)p->pool)), 1},
            (spaced_words){part, 1}, bytes / sizeof(uint32_t));
}

/* Returns false if the lane's pages do not fit its first pool. */
static bool patch_lane(const load *l, move_list *moves, const lane_start *start) {
  patch p = {l, moves, start, .fits = true};
  uint32_t *limbs = start->changes->limbs;
  array_each (e, start->changes->extents) {
    if (e->memory == CHANGE_STATES)
      patch_states(&p, e, limbs);
    else
      patch_memory(&p, e, limbs);
    limbs += changes_limbs(start->base.values, e);
  }
  if (!p.pool || !p.fits || !page_has_room(p.pool))
    return !p.pool && p.fits;
  put_in_pool(&p, &p.pool->used, sizeof p.pool->used);
  for (uint32_t i = 0, left = p.pool->used; left; i++)
    if (page_table(p.pool)[i].page) {
      put_in_pool(&p, &page_table(p.pool)[i], sizeof(page_entry));
      left--;
    }
  put_in_pool(&p, page_data(p.pool, 1), (size_t)p.pool->used * PAGE_BYTES);
  return true;
}

static void patch_parameter(const load *l, move_list *moves, const lane_start *start) {
  const lane_parameter *p = start->parameter;
  const part_index *index = &l->loader->states;
  for (uint32_t k = p ? index->first[p->state] : 0; p && k < index->first[p->state + p->count];
       k++) {
    const layout_state *part = &l->layout->states[index->parts[k]];
    uint32_t value = p->limbs[part->role.index - p->state] & (uint32_t)low_mask(part->width);
    moves_put(moves, moves_rows(l->store, start->lane, part->row), (spaced_words){&value, 1}, 1);
  }
}

/* ---- The whole ---- */

/* For lanes of one base. Those that it cannot load in this way go into `apart`. */
static bool load_alike(const load *l, const lane_start *const *starts, uint32_t count,
                       const lane_start ***apart) {
  if (!put_base(l, starts[0]) || !copy_base(l, starts, count))
    return false;
  move_list moves = {l->store, false, l->task, .error = l->error};
  for (uint32_t i = 0; i < count; i++)
    if (l->loader->draws_pages || (starts[i]->changes && !patch_lane(l, &moves, starts[i])))
      arrput(*apart, starts[i]);
  return moves_end(&moves);
}

/* With a base of its own. */
static bool load_apart(const load *l, const lane_start *start) {
  image *whole = changes_apply(start->changes, start->base, start->seed);
  lane_start own = {start->lane, start->seed, start->limit, .base.values = whole};
  bool ok = put_base(l, &own) && copy_base(l, (const lane_start *[]){&own}, 1);
  image_destroy(whole);
  return ok;
}

static lane_loader *create_loader(const paging *g) {
  arena a = {0};
  lane_loader *loader = arena_new(&a, lane_loader, 1);
  loader->states = parts_index(&a, g->layout, false, array_count(g->design->states));
  loader->memories = parts_index(&a, g->layout, true, array_count(g->design->memories));
  loader->arena = a;
  return loader;
}

bool lane_store_load(backend_batch *batch, const lane_start *starts, uint32_t count,
                     struct taro_task *task, taro_error *error) {
  lane_store *s = (lane_store *)batch;
  s->loader = s->loader ?: create_loader(&s->paging);
  load l = {s, s->loader, s->paging.layout, s->paging.design, task, error};
  const lane_start **order = NULL, **apart = NULL;
  /* A lane with a base of its own must not come between those that share one. */
  for (int lasts = 1; lasts >= 0; lasts--)
    for (uint32_t i = 0; i < count; i++)
      if (starts[i].base_lasts == lasts)
        arrput(order, &starts[i]);
  bool ok = true;
  for (uint32_t first = 0, end = 0; ok && first < count; first = end) {
    while (end < count && origin_of(order[end]) == origin_of(order[first]))
      end++;
    ok = load_alike(&l, order + first, end - first, &apart);
  }
  array_each (start, apart)
    ok = ok && load_apart(&l, *start);
  move_list moves = {s, false, task, .error = error};
  for (uint32_t i = 0; ok && i < count; i++)
    patch_parameter(&l, &moves, &starts[i]);
  arrfree(order);
  arrfree(apart);
  return moves_end(&moves) && ok;
}

void lane_store_end(lane_store *s) {
  if (s->loader) {
    drop_draws(s);
    free(s->loader->pool);
    arena_free(&s->loader->arena);
  }
  if (s->digest_masks)
    s->paging.keeper.release(s->digest_masks, s->paging.keeper.context);
  paging_end(&s->paging);
}
