#include "sim/frontend/draft/taps.h"

typedef struct tap {
  const struct tap *next;
  uint32_t lsb, width;
  node_id masks;
} tap;

typedef struct {
  lowering *l;
  variable *variable;
  struct {
    const char *key;
    bool value;
  } * wanted;
} tapper;

static void add_tap(tapper *t, const char *path, uint32_t lsb, uint32_t width) {
  lowering *l = t->l;
  node_id none = number(l, 2 * width, 0);
  state masks = {arena_strdup(&l->result->arena, path), 2 * width, none, t->variable->at,
                 .origin = ORIGIN_TAP};
  arrput(l->draft->states, masks);
  arrput(l->states, ((draft_state){.owner = t->variable, .declared = none}));
  tap made = {t->variable->taps, lsb, width,
              netlist_add_leaf(l->draft, OP_STATE, array_count(l->states) - 1)};
  t->variable->taps = arena_copy(&l->arena, &made, sizeof made);
}

static void tap_parts(tapper *t, const char *path, const type *of, uint32_t lsb) {
  if (of->kind != TYPE_ARRAY && of->kind != TYPE_STRUCT) {
    if (shgeti(t->wanted, path) >= 0 && 2 * of->width <= NETLIST_MAX_WIDTH)
      add_tap(t, path, lsb, (uint32_t)of->width);
    return;
  }
  for (uint32_t i = 0; i < of->count; i++) {
    type_member m = type_part(of, i);
    arena *a = &t->l->scratch;
    tap_parts(t,
              m.name ? arena_printf(a, "%s.%s", path, m.name)
                     : arena_printf(a, "%s[%lld]", path, type_element_index(of, i)),
              m.type, lsb + m.lsb);
  }
}

void taps_add(lowering *l) {
  tapper t = {.l = l};
  array_each (path, l->tree->tapped)
    shput(t.wanted, *path, true);
  array_each (v, t.wanted ? l->variables : NULL) {
    t.variable = *v;
    if (((*v)->origin == ORIGIN_USER || name_stands_in((*v)->name)) && (*v)->placeholder &&
        !(*v)->usage.counts_loop)
      tap_parts(&t, (*v)->name, (*v)->type, 0);
  }
  shfree(t.wanted);
}

node_id taps_overlay(lowering *l, const variable *v, uint32_t lsb, node_id value) {
  for (const tap *t = v->taps; t; t = t->next) {
    uint32_t low = max_u32(lsb, t->lsb), high = min_u32(lsb + bits(l, value), t->lsb + t->width);
    if (low >= high)
      continue;
    node_id lows = slice(l, t->masks, low - t->lsb, high - low);
    node_id highs = slice(l, t->masks, t->width + low - t->lsb, high - low);
    node_id held =
        either(l, both(l, slice(l, value, low - lsb, high - low), invert(l, lows)), highs);
    value = netlist_add_insert(l->draft, value, low - lsb, held);
  }
  return value;
}
