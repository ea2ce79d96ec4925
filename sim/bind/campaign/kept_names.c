/* A varied design may hold a variable in other states than the plain one. With taps, ports are not
 * merged with their nets, and a mutant can join states or turn a memory into registers. */
#include <stdlib.h>
#include <string.h>

#include "sim/bind/campaign/sites.h"

static void draw_as(design *varied, net_bit own, const char *name, uint64_t first) {
  const node *x = &varied->netlist->nodes[own.node];
  if (!own.node || x->op != OP_STATE ||
      (own.bit == first && strcmp(varied->netlist->states[x->index].name, name) == 0))
    return;
  drawn_bits *last = varied->plain_draws ? &arrlast(varied->plain_draws) : NULL;
  if (last && last->state == x->index && last->lsb + last->width == own.bit && last->name == name &&
      last->first + last->width == first)
    last->width++;
  else
    arrput(varied->plain_draws, ((drawn_bits){x->index, own.bit, 1, name, first}));
}

static void draw_as_signal(const netlist *before, node_id like, design *varied, node_id stored) {
  const netlist *after = varied->netlist;
  for (uint32_t bit = 0; bit < netlist_width(before, like) && bit < netlist_width(after, stored);
       bit++) {
    net_bit old = sites_find_net(before, (net_bit){like, bit});
    const node *x = &before->nodes[old.node];
    if (old.node && x->op == OP_STATE)
      draw_as(varied, sites_find_net(after, (net_bit){stored, bit}), before->states[x->index].name,
              old.bit);
  }
}

static const memory *find_memory(const netlist *n, const char *name) {
  array_each (m, n->memories)
    if (strcmp(m->name, name) == 0)
      return m;
  return NULL;
}

/* `path` may be that of a word of one of the plain design's memories. */
static void draw_as_word(arena *a, const netlist *before, const char *path, design *varied,
                         node_id stored) {
  const char *bracket = strrchr(path, '[');
  const memory *m =
      bracket ? find_memory(before, arena_copy(a, path, (size_t)(bracket - path))) : NULL;
  if (!m)
    return;
  uint64_t first = (uint64_t)(strtoll(bracket + 1, NULL, 10) - m->base) * limb_count(m->width) * 32;
  for (uint32_t bit = 0; bit < netlist_width(varied->netlist, stored); bit++)
    draw_as(varied, sites_find_net(varied->netlist, (net_bit){stored, bit}), m->name, first + bit);
}

static bool rename_memory(const netlist *before, const netlist *after, memory *m,
                          taro_error *error) {
  const memory *found = NULL;
  array_each (old, before->memories) {
    if (old->origin != ORIGIN_USER || old->width != m->width || old->depth != m->depth ||
        find_memory(after, old->name))
      continue;
    if (found)
      return error_set(
          error, TARO_BAD_INPUT,
          "%s:%u: no wire can be stuck in a design in which %s and another such memory are ports",
          m->at.file ?: "design", m->at.line, m->name);
    found = old;
  }
  m->name = found ? found->name : m->name;
  return true;
}

bool sites_keep_names(const design *plain, design *varied, taro_error *error) {
  const netlist *before = plain->netlist;
  netlist *after = varied->netlist;
  arena scratch = {0};
  listed_signal *olds = sites_list_signals(&scratch, before),
                *news = sites_list_signals(&scratch, after);
  struct {
    const char *key;
    node_id value;
  } *stored = NULL;
  array_each (old, olds)
    shput(stored, old->path, old->signal->stored ?: old->signal->value);
  array_each (item, news) {
    node_id own = item->signal->stored, like = shget(stored, item->path);
    if (own && like)
      draw_as_signal(before, like, varied, own);
    if (own)
      draw_as_word(&scratch, before, item->path, varied, own);
  }
  shfree(stored);
  arrfree(olds);
  arrfree(news);
  arena_free(&scratch);
  array_each (m, after->memories)
    if (m->origin == ORIGIN_USER && !find_memory(before, m->name) &&
        !rename_memory(before, after, m, error))
      return false;
  return true;
}
