/* What all containers have in common. A queue or a dynamic array is a ring in a memory, with a head
 * and a size. An associative array is a memory that its key addresses. `a.delete()` cannot clear a
 * memory in one step, so it counts up a *generation*: a second memory holds the generation in which
 * each element was written, and those of an older one do not exist. */
#include <sys/param.h>

#include "sim/frontend/builtin/collection.h"
#include "sim/frontend/builtin/container_output.h"
#include "sim/frontend/builtin/text.h"
#include "sim/frontend/builtin/wildcard_key.h"
#include "sim/frontend/draft/room.h"

enum { USUAL_CAPACITY = 4096, MOST_LIKES = 64 };

bool container_is_element(const ast *a) {
  return a->kind == AST_ASSOCSEL || a->kind == AST_WILDCARDSEL || method_begins(a, "at");
}

static container *container_of(lowering *l, variable *v) {
  if (!v->container) {
    v->container = arena_new(&l->arena, container, 1);
    *v->container = (container){.peer = v->container, .name = v->name};
  }
  return v->container;
}

static container *surveyed(lowering *l, const ast *reference) {
  variable *v = collection_owner(l, reference);
  return v ? container_of(l, v) : NULL;
}

static void join_peers(container *a, container *b) {
  container *next = a->peer;
  for (const container *c = next; c != a; c = c->peer)
    if (c == b)
      return;
  a->peer = b->peer;
  b->peer = next;
}

static void note_key(lowering *l, container *c, const ast *use, ast *key) {
  const ast *array = use->kind == AST_SETWILDCARD ? use : ast_child(use, LIST_fromp);
  if (key && lowering_type(l, array)->is_wildcard) {
    uint64_t width = wildcard_key_restore(l, use, key);
    c->wildcard_width = width > c->wildcard_width ? width : c->wildcard_width;
  } else if (key && (!c->key || lowering_type(l, key)->width > c->key->width)) {
    c->key = lowering_type(l, key);
  }
}

static void note_deferred(lowering *l, const ast *target) {
  container *c = target->kind == AST_VARREF ? surveyed(l, target) : NULL;
  if (c)
    c->deferred |= ast_has(target, FLAG_WRITTEN);
  ast_each_child (child, target)
    note_deferred(l, child);
}

static void survey_source(lowering *l, container *c, const ast *a) {
  if (!a) /* a damaged tree, which is refused when it is lowered */
    return;
  container *other = surveyed(l, a);
  const type *t = lowering_type(l, a);
  if (other && other != c) {
    c->like = c->like ? c->like : other;
    other->like = other->like ? other->like : c;
    join_peers(c, other);
  } else if (method_begins(a, "find") && strstr(a->name, "index")) {
    static const type index = {.kind = TYPE_BITS, .width = 32, .is_signed = true};
    c->element = &index;
  } else if (a->kind == AST_CMETHODHARD && !container_is_element(a) && type_is_container(t)) {
    survey_source(l, c, ast_child(a, LIST_fromp));
  } else if (type_is_container(t)) {
    ast_each_child (child, a)
      if (child->list == LIST_keyp)
        note_key(l, c, a, child);
      else
        survey_source(l, c, child);
  } else if (!c->element) {
    c->element = t;
  }
}

static bool gives_default(const ast *a) {
  return a->list == LIST_defaultp;
}

static void survey_assignment(lowering *l, container *c, const ast *a) {
  const ast *source = ast_child(a, LIST_rhsp);
  const variable *v = collection_owner(l, ast_child(a, LIST_lhsp));
  survey_source(l, c, source);
  c->rebuilt |= !queue_is_literal(source);
  c->has_default |= v->type->kind == TYPE_ASSOCIATIVE && ast_any(source, gives_default);
  c->tagged |=
      source->kind != AST_CRESET || strstr(ast_text(v->declaration, FIELD_lifetime), "AUTO");
}

static void survey_output(lowering *l, const ast *reference) {
  container *c = surveyed(l, reference);
  if (!c)
    return;
  c->listed = c->walked = true;
  c->key = collection_owner(l, reference)->type->key ?: c->key;
}

void container_survey(lowering *l, const ast *a) {
  survey_output(l, container_output_source(a));
  bool assigns = (a->kind == AST_ASSIGN || a->kind == AST_ASSIGNDLY) && ast_child(a, LIST_rhsp);
  container *c = surveyed(l, ast_child(a, assigns ? LIST_lhsp : LIST_fromp));
  ast *pin = ast_child(a, LIST_pinsp);
  if (a->kind == AST_ASSIGNDLY && ast_child(a, LIST_lhsp))
    note_deferred(l, ast_child(a, LIST_lhsp));
  if (!c || (a->kind == AST_ARRAYSEL && type_is_container(lowering_type(l, a))))
    return;
  if (assigns) {
    survey_assignment(l, c, a);
    return;
  }
  if (container_is_element(a) || method_begins(a, "pop_"))
    c->element = lowering_type(l, a);
  else if ((method_begins(a, "push_") || is_method(a, "insert")) && pin && !c->element)
    c->element = lowering_type(l, ast_next(pin) ? ast_next(pin) : pin);
  note_key(l, c, a, is_method(a, "exists erase " KEY_WALKS) ? pin : ast_child(a, LIST_bitp));
  c->walked |= is_method(a, KEY_WALKS);
  c->listed |= is_method(a, KEY_WALKS " " METHOD_KEY_AT);
  if (is_method(a, METHOD_KEY_AT) && !c->key)
    c->key = lowering_type(l, a);
  c->tagged |= a->kind == AST_CMETHODHARD && !container_is_element(a);
  c->rebuilt |= is_method(a, "renew_copy");
  uint64_t size;
  if (method_begins(a, "renew") && constant_as_u64(l, pin, &size) && size > c->largest_new &&
      size <= room_limit(ROOM_QUEUE))
    c->largest_new = size;
}

static void add_storage(lowering *l, variable *v, container *c) {
  bool is_ring = v->type->kind == TYPE_QUEUE;
  uint64_t depth = UINT64_C(1) << (c->address_width + (is_ring ? c->which_width : 0));
  c->data = variable_add_memory(l, v, "", v->width, depth);
  c->head = collection_add_field(l, v, "$head", is_ring ? c->address_width : 1);
  c->size = collection_add_field(l, v, "$size", 32);
  c->fallback = c->has_default ? collection_add_field(l, v, "$default", v->width) : NULL;
  c->created = c->walked && !is_ring ? collection_add_field(l, v, "$created", 32) : NULL;
  if (c->listed) {
    c->tags = variable_add_memory(l, v, "$positions", 32, depth);
    c->list = variable_add_memory(l, v, "$list", c->address_width,
                                  (depth < MOST_KEYS ? depth : MOST_KEYS) << c->which_width);
  } else if (c->tagged) {
    c->tags = variable_add_memory(l, v, "$generations", 32, depth);
    c->generation = collection_add_field(l, v, "$generation", 32);
  }
  if (!is_ring && c->key->width + c->which_width > ADDRESS_WIDTH) {
    c->index = key_index_create(l, v, (uint32_t)c->key->width + c->which_width, c->listed);
    c->ids = variable_create(l, "$slots", 32, v->declaration);
    c->owned = c->which_width ? collection_add_field(l, v, "$owned", 32) : NULL;
  }
  if (container_plain_memory(v) == NO_INDEX)
    l->draft->memories[c->data].origin = ORIGIN_CONTAINER;
}

/* Queues that are copied to each other grow together, or each would be outgrown in its turn. */
static void shape_ring(lowering *l, const type *t, container *c) {
  uint64_t size = USUAL_CAPACITY;
  const container *peer = c;
  do
    size = room_find(l, ROOM_QUEUE, peer->name, MAX(size, peer->largest_new)).size;
  while ((peer = peer->peer) != c);
  c->capacity = t->count ?: size;
  c->address_width = width_for(c->capacity - 1) + c->rebuilt;
  c->tagged &= t->is_dynamic_array;
  c->listed = false;
}

static void shape_table(lowering *l, const type *t, container *c) {
  static const type usual = {.kind = TYPE_BITS, .width = ADDRESS_WIDTH};
  static const type copy = {.kind = TYPE_BITS, .width = 16};
  if (c->of_processes)
    c->key = &copy;
  if (t->is_wildcard) { /* an address in a $readmem file may have 64 bits */
    type widest = {.kind = TYPE_BITS, .width = c->wildcard_width > 64 ? c->wildcard_width : 64};
    c->key = arena_copy(&l->arena, &widest, sizeof widest);
  }
  if (!c->key)
    c->key = &usual;
  c->refused |= c->key->width > NETLIST_MAX_WIDTH;
  c->refused |= c->key->kind != TYPE_BITS && c->key->kind != TYPE_STRING;
  uint64_t width = c->key->width + c->which_width;
  if (width > ADDRESS_WIDTH)
    c->listed = !c->deferred;
  c->address_width = width < ADDRESS_WIDTH ? (uint32_t)width : ADDRESS_WIDTH;
  c->tagged &= !c->listed;
}

void container_allocate_copy(lowering *l, variable *v, const variable *original) {
  container *c = arena_copy(&l->arena, original->container, sizeof *c);
  v->container = c;
  v->width = original->width;
  if (c->size)
    add_storage(l, v, c);
}

void container_allocate(lowering *l, variable *v) {
  container *c = container_of(l, v);
  const container *like = c;
  for (int i = 0; i < MOST_LIKES && !like->element && like->like; i++)
    like = like->like;
  const type *t = c->element = v->type->element ? v->type->element : like->element;
  c->refused =
      t && (type_is_container(t) || t->kind == TYPE_UNSUPPORTED || t->width > NETLIST_MAX_WIDTH);
  c->which_width = v->type->copies > 1 ? width_for(v->type->copies - 1) : 0;
  c->of_processes = strstr(v->name, "__VassertsActive");
  if (v->type->kind == TYPE_QUEUE)
    shape_ring(l, v->type, c);
  else
    shape_table(l, v->type, c);
  v->width = t && !c->refused ? (uint32_t)t->width : 32;
  if (!ast_child(v->declaration, LIST_valuep) && !c->refused &&
      (t || v->usage.read || v->usage.writers))
    add_storage(l, v, c);
}

place container_element(lowering *l, ast *a) {
  ast *from = ast_child(a, LIST_fromp);
  const variable *table = variable_named(l, from);
  ast *constant = table ? ast_child(table->declaration, LIST_valuep) : NULL;
  if (constant && constant->kind == AST_INITARRAY && a->kind == AST_ASSOCSEL)
    return place_of_value(
        l, aggregate_look_up(l, constant, evaluate_child(l, a, LIST_bitp), lowering_type(l, a)));
  collection x = collection_find(l, from, NULL);
  if (!x.variable)
    return place_nowhere(l, width_of(l, a));
  bool written = ast_has(ast_root(from), FLAG_WRITTEN);
  return (a->kind == AST_CMETHODHARD ? queue_element : keyed_element)(l, a, &x, written);
}

node_id container_call(lowering *l, ast *a) {
  collection x = collection_find(l, ast_child(a, LIST_fromp), NULL);
  if (!x.variable)
    return l->zero;
  if (is_method(a, "clear"))
    collection_clear(l, &x);
  if (is_method(a, "size clear"))
    return collection_get(l, &x, x.c->size);
  return (x.variable->type->kind == TYPE_QUEUE ? queue_call : keyed_call)(l, a, &x);
}

void container_assign(lowering *l, ast *target, ast *source, layer which) {
  const variable *array = target->kind == AST_VARREF ? collection_owner(l, target) : NULL;
  if (which == LAYER_NONBLOCKING)
    lowering_refuse(
        l, target,
        "a non-blocking assignment to a whole queue, dynamic array or associative array");
  if (array && array->type->copies && array->container->size && source->kind == AST_CRESET) {
    const container *c = array->container;
    for (uint32_t i = 0; i < array->type->copies; i++)
      collection_clear(
          l,
          &(collection){array, c, c->which_width ? number(l, c->which_width, i) : NO_NODE, l->one});
    return;
  }
  collection x = collection_find(l, target, NULL);
  if (x.variable)
    (x.variable->type->kind == TYPE_QUEUE ? queue_assign : keyed_assign)(l, &x, source);
}

uint32_t container_plain_memory(const variable *v) {
  const container *c = v->container;
  bool plain = v->type->kind == TYPE_ASSOCIATIVE && !v->type->copies && c->size && !c->tagged &&
               !c->listed && !c->index;
  return plain ? c->data : NO_INDEX;
}
