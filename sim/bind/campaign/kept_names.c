/* With taps, ports are not merged with their nets, so some states and memories get other names. */
#include <string.h>

#include "sim/bind/campaign/sites.h"

static void name_states(const netlist *before, node_id like, design *varied, node_id stored) {
  const netlist *after = varied->netlist;
  for (uint32_t bit = 0; bit < netlist_width(before, like) && bit < netlist_width(after, stored);
       bit++) {
    const node *own = &after->nodes[sites_find_net(after, (net_bit){stored, bit}).node];
    const node *old = &before->nodes[sites_find_net(before, (net_bit){like, bit}).node];
    if (own->op == OP_STATE && old->op == OP_STATE)
      varied->drawn_names[own->index] = before->states[old->index].name;
  }
}

static const memory *find_memory(const netlist *n, const char *name) {
  array_each (m, n->memories)
    if (strcmp(m->name, name) == 0)
      return m;
  return NULL;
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
  varied->drawn_names = arena_new(&after->arena, const char *, array_count(after->states));
  array_each (item, news)
    if (item->signal->stored && shget(stored, item->path))
      name_states(before, shget(stored, item->path), varied, item->signal->stored);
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
