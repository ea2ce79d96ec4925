/* Lists of patches, and the persistent trie that maps each variable and layer to one. */
#include "sim/frontend/draft/store.h"

#include <assert.h>
#include <stdlib.h>

#include "sim/frontend/tabulate/tabulate.h"

enum { FANOUT_BITS = 3, FANOUT = 1 << FANOUT_BITS, LEVELS = 9 };

/* Below the last level lie patch lists. */
struct store {
  const void *below[FANOUT];
};

static uint32_t patch_end(const patch *p) {
  return p->lsb + p->width;
}

/* The first patch that ends above `lsb`. */
static uint32_t first_reaching(const patch_list *list, uint32_t lsb) {
  uint32_t low = 0;
  uint32_t high = list ? list->count : 0;
  while (low < high) {
    uint32_t middle = (low + high) / 2;
    if (patch_end(&list->items[middle]) <= lsb)
      low = middle + 1;
    else
      high = middle;
  }
  return low;
}

static patch_list *new_list(arena *a, uint32_t room) {
  return arena_alloc(a, sizeof(patch_list) + room * sizeof(patch));
}

patch patch_cut(lowering *l, const patch *p, uint32_t lsb, uint32_t width) {
  if (width == p->width)
    return *p;
  node_id value = slice(l, p->value, lsb - p->lsb, width);
  node_id held = p->held == p->value ? value : slice(l, p->held, lsb - p->lsb, width);
  return (patch){lsb, width, p->enable, value, held};
}

const patch *patches_find(const patch_list *list, uint32_t lsb, uint32_t width) {
  uint32_t i = first_reaching(list, lsb);
  if (!list || i == list->count)
    return NULL;
  const patch *p = &list->items[i];
  return p->lsb <= lsb && patch_end(p) >= lsb + width ? p : NULL;
}

bool patches_overlap(const patch_list *list, uint32_t lsb, uint32_t width) {
  uint32_t i = first_reaching(list, lsb);
  return list && i < list->count && list->items[i].lsb < lsb + width;
}

const patch_list *patches_put(lowering *l, arena *a, const patch_list *list, patch p) {
  uint32_t count = list ? list->count : 0;
  uint32_t first = first_reaching(list, p.lsb);
  uint32_t last = first_reaching(list, patch_end(&p));
  patch_list *result = new_list(a, first + 2 + count - last);
  for (uint32_t i = 0; i < first; i++)
    result->items[result->count++] = list->items[i];
  if (first < count && list->items[first].lsb < p.lsb) {
    const patch *old = &list->items[first];
    result->items[result->count++] = patch_cut(l, old, old->lsb, p.lsb - old->lsb);
  }
  result->items[result->count++] = p;
  for (uint32_t i = last; i < count; i++) {
    const patch *old = &list->items[i];
    uint32_t lsb = max_u32(old->lsb, patch_end(&p));
    result->items[result->count++] = patch_cut(l, old, lsb, patch_end(old) - lsb);
  }
  return result;
}

/* The stretch from `lsb` towards `end` that lies in one patch, or in one gap. */
static const patch *next_stretch(const patch_list *list, uint32_t lsb, uint32_t end,
                                 uint32_t *width) {
  uint32_t i = first_reaching(list, lsb);
  const patch *p = list && i < list->count ? &list->items[i] : NULL;
  bool inside = p && p->lsb <= lsb;
  *width = min_u32(end, !p ? end : inside ? patch_end(p) : p->lsb) - lsb;
  return inside ? p : NULL;
}

/* As patches_read, through two lists in turn. */
static node_id read_through(lowering *l, const patch_list *list, const patch_list *under,
                            uint32_t lsb, uint32_t width, node_id rest) {
  node_id *parts = NULL;
  for (uint32_t at = lsb, size = 0; at < lsb + width; at += size) {
    const patch *p = next_stretch(list, at, lsb + width, &size);
    node_id part = p       ? slice(l, p->held, at - p->lsb, size)
                   : under ? read_through(l, under, NULL, at, size, rest)
                           : slice(l, rest, at, size);
    if (size == width)
      return part;
    arrput(parts, part);
  }
  node_id whole = join_all(l, parts, arrlenu(parts));
  arrfree(parts);
  return whole;
}

node_id patches_read(lowering *l, const patch_list *list, uint32_t lsb, uint32_t width,
                     node_id rest) {
  return read_through(l, list, NULL, lsb, width, rest);
}

void sort_borders(uint32_t **borders) {
  uint32_t *all = *borders;
  if (!all)
    return;
  qsort(all, arrlenu(all), sizeof *all, array_compare_32);
  size_t kept = 0;
  array_each (border, all)
    if (!kept || all[kept - 1] != *border)
      all[kept++] = *border;
  arrsetlen(*borders, kept);
}

static uint32_t key_of(const variable *v, layer which) {
  assert(v->index < 1U << (LEVELS * FANOUT_BITS - 1));
  return v->index << 1 | which;
}

static uint32_t branch_of(uint32_t key, uint32_t level) {
  return key >> (level - 1) * FANOUT_BITS & (FANOUT - 1);
}

const patch_list *store_patches(const store *s, const variable *v, layer which) {
  const void *at = s;
  for (uint32_t level = LEVELS; at && level > 0; level--)
    at = ((const store *)at)->below[branch_of(key_of(v, which), level)];
  return at;
}

static const void *replace(lowering *l, const store *s, uint32_t level, uint32_t key,
                           const patch_list *list) {
  if (level == 0)
    return list;
  store *copy = arena_new(&l->scratch, store, 1);
  if (s)
    *copy = *s;
  const void **below = &copy->below[branch_of(key, level)];
  *below = replace(l, *below, level - 1, key, list);
  return copy;
}

static node_id read_list(lowering *l, const patch_list *list, variable *v, layer which,
                         uint32_t lsb, uint32_t width) {
  const patch_list *under = which == LAYER_BLOCKING && sees_earlier(l, v) ? v->earlier : NULL;
  return read_through(l, list, under, lsb, width, v->placeholder);
}

node_id store_read(lowering *l, const store *s, variable *v, layer which, uint32_t lsb,
                   uint32_t width) {
  return read_list(l, store_patches(s, v, which), v, which, lsb, width);
}

/* Joins a patch to the one below it, so that `for (...) y[i] = x[i];` gives one state and not one
 * for each bit. */
static patch grow_downwards(lowering *l, const patch_list *list, patch p) {
  const patch *below = p.lsb ? patches_find(list, p.lsb - 1, 1) : NULL;
  if (!below || below->enable != l->one || patch_end(below) != p.lsb)
    return p;
  node high = l->draft->nodes[p.value];
  node low = l->draft->nodes[below->value];
  if (high.op != OP_SLICE || low.op != OP_SLICE || high.args[0] != low.args[0] ||
      high.index != low.index + low.width)
    return p;
  node_id value = join(l, p.value, below->value);
  return (patch){below->lsb, below->width + p.width, l->one, value, value};
}

const store *store_write(lowering *l, const store *s, variable *v, layer which, uint32_t lsb,
                         node_id value, node_id enable) {
  if (enable == l->zero)
    return s;
  const patch_list *list = store_patches(s, v, which);
  uint32_t end = lsb + bits(l, value);
  assert(end <= v->width);
  if (enable == l->one) {
    patch p = {lsb, end - lsb, enable, value, value};
    list = patches_put(l, &l->scratch, list,
                       v->type->kind == TYPE_BITS ? grow_downwards(l, list, p) : p);
    return replace(l, s, LEVELS, key_of(v, which), list);
  }
  for (uint32_t at = lsb, size = 0; at < end; at += size) {
    const patch *old = next_stretch(list, at, end, &size);
    patch p = {at, size, enable, slice(l, value, at - lsb, size), NO_NODE};
    p.held = choose(l, enable, p.value, read_list(l, list, v, which, at, size));
    if (old) {
      p.value = choose(l, enable, p.value, slice(l, old->value, at - old->lsb, size));
      p.enable = either(l, enable, old->enable);
    }
    list = patches_put(l, &l->scratch, list, p);
  }
  return replace(l, s, LEVELS, key_of(v, which), list);
}

typedef struct {
  lowering *l;
  const store_arm *arms;
  uint32_t count;
  bool disjoint, shares;
  node_id *enables, *values, *helds; /* one for each arm */
} merger;

/* An option that is NO_NODE may be anything. Options that are equal share one multiplexer, unless
 * they are so many that they go into a table. */
static node_id select_option(const merger *m, node_id *options) {
  lowering *l = m->l;
  uint32_t last = m->count - 1;
  while (!options[last])
    last--;
  node_id result = options[last];
  for (uint32_t i = last; i-- > 0;) {
    if (!options[i] || (m->disjoint && options[i] == options[last]))
      continue;
    node_id select = m->arms[i].select;
    for (uint32_t j = i; m->shares && j-- > 0;)
      if (options[j] == options[i]) {
        select = either(l, m->arms[j].select, select);
        options[j] = NO_NODE;
      }
    result = choose(l, select, options[i], result);
  }
  return result;
}

static bool merge_stretch(const merger *m, const void *const *lists, uint32_t key, patch *result) {
  lowering *l = m->l;
  bool assigned = false;
  for (uint32_t i = 0; i < m->count; i++)
    assigned |= patches_find(lists[i], result->lsb, result->width) != NULL;
  if (!assigned)
    return false;
  node_id before = read_list(l, NULL, l->variables[key >> 1], key & 1, result->lsb, result->width);
  for (uint32_t i = 0; i < m->count; i++) {
    const patch *found = patches_find(lists[i], result->lsb, result->width);
    patch p = found ? patch_cut(l, found, result->lsb, result->width)
                    : (patch){.enable = l->zero, .held = before};
    m->enables[i] = p.enable;
    m->values[i] = p.value;
    m->helds[i] = p.held;
  }
  result->enable = select_option(m, m->enables);
  result->value = select_option(m, m->values);
  result->held = result->enable == l->one ? result->value : select_option(m, m->helds);
  return true;
}

static const patch_list *merge_lists(const merger *m, const void *const *lists, uint32_t key) {
  uint32_t *borders = NULL;
  for (uint32_t i = 0; i < m->count; i++) {
    const patch_list *list = lists[i];
    for (uint32_t j = 0; list && j < list->count; j++) {
      arrput(borders, list->items[j].lsb);
      arrput(borders, patch_end(&list->items[j]));
    }
  }
  sort_borders(&borders);
  patch_list *result = new_list(&m->l->scratch, array_count(borders));
  for (uint32_t i = 0; i + 1 < array_count(borders); i++) {
    patch p = {.lsb = borders[i], .width = borders[i + 1] - borders[i]};
    if (merge_stretch(m, lists, key, &p))
      result->items[result->count++] = p;
  }
  arrfree(borders);
  return result;
}

static const void *merge_level(const merger *m, const void *const *tries, uint32_t level,
                               uint32_t key) {
  uint32_t same = 1;
  while (same < m->count && tries[same] == tries[0])
    same++;
  if (same == m->count)
    return tries[0];
  if (level == 0)
    return merge_lists(m, tries, key);
  store *result = arena_new(&m->l->scratch, store, 1);
  const void **below = arena_new(&m->l->scratch, const void *, m->count);
  for (uint32_t branch = 0; branch < FANOUT; branch++) {
    for (uint32_t i = 0; i < m->count; i++)
      below[i] = tries[i] ? ((const store *)tries[i])->below[branch] : NULL;
    result->below[branch] = merge_level(m, below, level - 1, key << FANOUT_BITS | branch);
  }
  return result;
}

const store *store_merge(lowering *l, const store_arm *arms, uint32_t count, bool disjoint) {
  node_id *options = arena_new(&l->scratch, node_id, 3 * (size_t)count);
  uint32_t most = l->in_thread ? MOST_PLAIN_POINTS : tabulate_most_plain_arms(l->tree->node_count);
  merger m = {l,
              arms,
              count,
              disjoint,
              disjoint && count <= most,
              options,
              options + count,
              options + 2 * (size_t)count};
  const void **tries = arena_new(&l->scratch, const void *, count);
  for (uint32_t i = 0; i < count; i++)
    tries[i] = arms[i].store;
  return merge_level(&m, tries, LEVELS, 0);
}

/* Puts the patches below `at` before `rest`. */
static const stored *list_level(lowering *l, const void *at, uint32_t level, uint32_t key,
                                const stored *rest) {
  const patch_list *list = level == 0 ? at : NULL;
  for (uint32_t i = list ? list->count : 0; i-- > 0;) {
    stored item = {rest, l->variables[key >> 1], key & 1, list->items[i]};
    rest = arena_copy(&l->scratch, &item, sizeof item);
  }
  for (uint32_t branch = at && level > 0 ? FANOUT : 0; branch-- > 0;)
    rest = list_level(l, ((const store *)at)->below[branch], level - 1, key << FANOUT_BITS | branch,
                      rest);
  return rest;
}

const stored *store_list(lowering *l, const store *s) {
  return list_level(l, s, LEVELS, 0, NULL);
}
