/* A signal says which states hold it. A design.json of format 1 or 2 does not, so there it takes
 * those that its value shows, if they are named after it. */
#include "sim/bind/campaign/sites.h"

#include <inttypes.h>
#include <stdlib.h>
#include <string.h>

#include "sim/base/text.h"
#include "sim/bind/campaign/temporaries.h"
#include "sim/bind/names.h"
#include "sim/netlist/build.h"

typedef struct {
  const char *key;
  uint32_t value;
} name_entry;

typedef struct {
  site_table *table;
  const design *design;
  const netlist *netlist;
  arena scratch;
  listed_signal *all;
  bool **claimed; /* of each bit of a register's state; NULL for another state */
  name_entry *signals, *states, *taps, *memories; /* stb_ds maps */
} finder;

typedef struct {
  uint32_t state, bit;
  bool is_constant, is_alias;
} bit_origin;

listed_signal *sites_list_signals(arena *a, const netlist *n) {
  listed_signal *all = NULL;
  array_each (s, n->signals)
    arrput(all, ((listed_signal){s, names_path(a, n, s->scope, s->name)}));
  array_each (s, n->unshown)
    if (strchr(s->name, '.'))
      arrput(all, ((listed_signal){s, s->name}));
  return all;
}

net_bit sites_find_net(const netlist *n, net_bit at) {
  for (const node *x;
       x = &n->nodes[at.node], x->op == OP_SLICE || x->op == OP_CONCAT || x->op == OP_ZEXT;) {
    uint32_t low = netlist_width(n, x->args[x->op == OP_CONCAT]);
    if (x->op == OP_ZEXT && at.bit >= low)
      return (net_bit){.node = NO_NODE};
    bool is_high = x->op == OP_CONCAT && at.bit >= low;
    at = (net_bit){x->args[x->op == OP_CONCAT && !is_high],
                   is_high ? at.bit - low : at.bit + x->index};
  }
  return at;
}

static bit_origin trace(const finder *f, node_id id, uint32_t bit) {
  net_bit net = sites_find_net(f->netlist, (net_bit){id, bit});
  const node *x = &f->netlist->nodes[net.node];
  if (net.node && x->op == OP_STATE && f->claimed[x->index] && !f->claimed[x->index][net.bit])
    return (bit_origin){x->index, .bit = net.bit};
  return (bit_origin){.state = NO_INDEX};
}

static void add_bit(const finder *f, located_site *s, uint32_t first, bit_origin from) {
  site_field *last = s->fields ? &arrlast(s->fields) : NULL;
  if (from.state != NO_INDEX && !from.is_alias) {
    f->claimed[from.state][from.bit] = true;
    s->site.kind = SITE_REGISTER;
  }
  if (last && last->state == from.state && last->is_constant == from.is_constant &&
      last->is_alias == from.is_alias &&
      (from.state == NO_INDEX || last->lsb + last->width == from.bit))
    last->width++;
  else
    arrput(s->fields,
           ((site_field){first, 1, from.state, from.bit, from.is_constant, from.is_alias}));
}

/* `stored` may be NO_NODE. */
static void wire_up(const finder *f, located_site *s, node_id value, node_id stored) {
  for (uint32_t bit = 0; bit < s->site.width; bit++) {
    bit_origin from = stored ? trace(f, stored, bit) : (bit_origin){.state = NO_INDEX};
    net_bit net = sites_find_net(f->netlist, (net_bit){value, bit});
    const node *x = &f->netlist->nodes[net.node];
    from.is_constant = from.state == NO_INDEX && (!net.node || x->op == OP_CONST);
    if (from.state == NO_INDEX && s->net && net.node && x->op == OP_STATE && f->claimed[x->index])
      from = (bit_origin){x->index, net.bit, .is_alias = true};
    add_bit(f, s, bit, from);
  }
}

static located_site *add_site(finder *f, const char *path, size_t name_length, fault_site site) {
  arena *a = &f->table->arena;
  path = arena_strdup(a, path);
  site.name = path + strlen(path) - name_length;
  site.instance = arena_copy(a, path, (size_t)(site.name - path) - 1);
  arrput(f->table->sites,
         ((located_site){site, path, NULL, NO_INDEX, shget(f->taps, path), .variable = path}));
  return &arrlast(f->table->sites);
}

static located_site *add_unnamed(finder *f, const char *path, fault_site site) {
  return add_site(f, path, strlen(strrchr(path, '.') + 1), site);
}

/* A port of the top module has no scope in its name. */
static const char *whole_path(finder *f, const char *name) {
  return strchr(name, '.') ? name : arena_printf(&f->scratch, "%s.%s", f->design->top, name);
}

/* Takes the last index off a path, or else the last name. Returns false if there is neither. */
static bool shorten(char *path) {
  char *end = strrchr(path, ends_with(path, strlen(path), "]") ? '[' : '.');
  if (end)
    *end = '\0';
  return end;
}

/* A state that cuts a combinational loop is always enabled. */
static void index_states(finder *f) {
  const netlist *n = f->netlist;
  const bool *is_temporary = temporaries_find(&f->scratch, n);
  array_each (u, n->updates) {
    const state *s = &n->states[u->state];
    if ((s->origin == ORIGIN_USER || name_stands_in(s->name)) && !is_temporary[u->state] &&
        !f->claimed[u->state] && !(u->region == REGION_SETTLE && netlist_constant(n, u->enable)))
      f->claimed[u->state] = arena_new(&f->scratch, bool, s->width);
  }
  for (uint32_t i = 0; i < array_count(n->states); i++) {
    if (n->states[i].origin == ORIGIN_TAP)
      shput(f->taps, n->states[i].name, i);
    else
      shput(f->states, n->states[i].name, i);
  }
  for (uint32_t i = 0; i < array_count(n->states); i++)
    f->table->shadows[i] =
        shget(f->states, arena_printf(&f->scratch, "%s$shadow", n->states[i].name));
}

/* The members of a packed struct and the words of a small memory are signals too. */
static bool is_part(finder *f, const char *path) {
  for (char *whole = arena_strdup(&f->scratch, path); shorten(whole);)
    if (shget(f->memories, whole) != NO_INDEX ||
        (f->design->sources && shget(f->signals, whole) != NO_INDEX))
      return true;
  return false;
}

static node_id guess_stored(finder *f, const named_signal *s, const char *path) {
  const netlist *n = f->netlist;
  net_bit first = sites_find_net(n, (net_bit){s->value, 0});
  const node *x = &n->nodes[first.node];
  bool is_own =
      first.node && x->op == OP_STATE && starts_with(whole_path(f, n->states[x->index].name), path);
  return is_own ? s->value : NO_NODE;
}

static void add_signals(finder *f) {
  const netlist *n = f->netlist;
  array_each (item, f->all) {
    const named_signal *s = item->signal;
    uint32_t width = netlist_width(n, s->value);
    if (s->kind != SIGNAL_WIRE || is_part(f, item->path))
      continue;
    bool is_ranged = s->has_range && (uint32_t)llabs((long long)s->left - s->right) + 1 == width;
    located_site *made =
        add_site(f, item->path, strlen(item->path == s->name ? strrchr(s->name, '.') + 1 : s->name),
                 (fault_site){.kind = SITE_WIRE,
                              s->at,
                              width,
                              1,
                              0,
                              is_ranged || width > 1,
                              is_ranged ? s->left : (int32_t)width - 1,
                              is_ranged ? s->right : 0});
    made->net = f->design->is_from_yosys ? s->value : NO_NODE;
    wire_up(f, made, s->value, f->table->has_stored ? s->stored : guess_stored(f, s, item->path));
  }
}

/* A flop whose output Yosys has not named has no signal. Nor has an element of a large array in
 * format 1 or 2, where a string and an automatic variable must be told from those. */
static void add_leftover(finder *f, uint32_t index) {
  const state *s = &f->netlist->states[index];
  char *path = arena_strdup(&f->scratch, whole_path(f, s->name));
  uint32_t signal = shget(f->signals, path);
  bool is_variable = signal == NO_INDEX ? ends_with(path, strlen(path), "]")
                                        : f->all[signal].signal->kind == SIGNAL_WIRE;
  bool is_register =
      !f->design->sources || (!f->table->has_stored && (is_variable || name_stands_in(s->name)));
  if (!is_register || !memchr(f->claimed[index], false, s->width))
    return;
  fault_site site = {.at = s->at, s->width, 1, 0, s->width > 1, .left = (int32_t)s->width - 1};
  const char *bracket = strrchr(path, '[');
  char *end = NULL;
  long left = bracket ? strtol(bracket + 1, &end, 10) : 0;
  if (end && *end == ':') {
    site.left = (int32_t)left;
    site.right = (int32_t)strtol(end + 1, NULL, 10);
    if (ends_with(path, strlen(path), "]"))
      shorten(path);
  }
  located_site *made = add_unnamed(f, path, site);
  for (uint32_t bit = 0; bit < s->width; bit++)
    add_bit(f, made, bit, (bit_origin){f->claimed[index][bit] ? NO_INDEX : index, .bit = bit});
}

static void add_memories(finder *f) {
  array_each (m, f->netlist->memories) {
    if (m->origin != ORIGIN_USER && m->origin != ORIGIN_CONTAINER)
      continue;
    const char *path = whole_path(f, m->name);
    shput(f->memories, path, 0);
    fault_site site = {.kind = SITE_MEMORY,
                       m->at,
                       m->width,
                       m->depth,
                       m->base,
                       m->width > 1,
                       .left =
                           (int32_t)(m->right + (m->width - INT64_C(1)) * (m->ascending ? -1 : 1)),
                       .right = m->right};
    if (m->origin == ORIGIN_USER)
      add_unnamed(f, path, site)->memory = (uint32_t)(m - f->netlist->memories);
  }
}

/* `s` is an element of a packed array, with the fields of its whole variable. */
static void add_vectors(site_table *table, located_site s, const char *dimensions) {
  char *end = NULL;
  int64_t left = (int32_t)strtol(dimensions + 1, &end, 10);
  int64_t right = *end ? (int32_t)strtol(end + 1, &end, 10) : left;
  uint64_t count = (uint64_t)llabs(left - right) + 1;
  if (*end && end[1] && count <= s.site.width && s.site.width % count == 0) {
    located_site element = s;
    element.site.width /= (uint32_t)count;
    for (int64_t i = 0; i < (int64_t)count; i++, element.lsb += element.site.width) {
      element.path =
          arena_printf(&table->arena, "%s[%" PRId64 "]", s.path, right + (left < right ? -i : i));
      element.site.name = element.path + (strlen(s.path) - strlen(s.site.name));
      add_vectors(table, element, end + 1);
    }
    return;
  }
  s.site.left = count == s.site.width ? (int32_t)left : (int32_t)s.site.width - 1;
  s.site.right = count == s.site.width ? (int32_t)right : 0;
  s.site.kind = SITE_WIRE;
  site_field *all = s.fields;
  s.fields = NULL;
  array_each (field, all) {
    uint32_t first = max_u32(field->first, s.lsb);
    uint32_t last = min_u32(field->first + field->width, s.lsb + s.site.width);
    if (first >= last)
      continue;
    arrput(s.fields, ((site_field){first - s.lsb, last - first, field->state,
                                   field->lsb + first - field->first, field->is_constant,
                                   .is_alias = field->is_alias}));
    s.site.kind = field->state == NO_INDEX ? s.site.kind : SITE_REGISTER;
  }
  arrput(table->sites, s);
}

static void split_packed_arrays(finder *f) {
  located_site *whole = f->table->sites;
  f->table->sites = NULL;
  array_each (s, whole) {
    uint32_t signal = shget(f->signals, s->path);
    const char *dimensions = signal == NO_INDEX ? NULL : f->all[signal].signal->dimensions;
    if (dimensions && *dimensions) {
      add_vectors(f->table, *s, dimensions);
      arrfree(s->fields);
    } else {
      arrput(f->table->sites, *s);
    }
  }
  arrfree(whole);
}

site_table sites_find(const design *d) {
  const netlist *n = d->netlist;
  site_table table = {.netlist = n};
  table.shadows = arena_new(&table.arena, uint32_t, array_count(n->states));
  finder f = {&table, d, .netlist = n};
  name_entry **maps[] = {&f.signals, &f.states, &f.taps, &f.memories};
  for (size_t i = 0; i < sizeof maps / sizeof *maps; i++)
    shdefault(*maps[i], NO_INDEX);
  f.all = sites_list_signals(&f.scratch, n);
  f.claimed = arena_new(&f.scratch, bool *, array_count(n->states));
  array_each (item, f.all) {
    shput(f.signals, item->path, (uint32_t)(item - f.all));
    table.has_stored |= item->signal->stored != NO_NODE;
  }
  index_states(&f);
  add_memories(&f);
  add_signals(&f);
  for (uint32_t i = 0; i < array_count(n->states); i++)
    if (f.claimed[i])
      add_leftover(&f, i);
  split_packed_arrays(&f);
  for (size_t i = 0; i < sizeof maps / sizeof *maps; i++)
    shfree(*maps[i]);
  arrfree(f.all);
  arena_free(&f.scratch);
  return table;
}

void sites_free(site_table *table) {
  array_each (s, table->sites)
    arrfree(s->fields);
  arrfree(table->sites);
  arena_free(&table->arena);
}
