/* What all containers have in common. A queue or a dynamic array is a ring in a memory, with a head
 * and a size. An associative array is a memory that its key addresses. `a.delete()` cannot clear a
 * memory in one step, so it counts up a *generation*: a second memory holds the generation in which
 * each element was written, and those of an older one do not exist. */
#include "sim/frontend/builtin/collection.h"
#include "sim/frontend/builtin/container_output.h"
#include "sim/frontend/builtin/text.h"
#include "sim/frontend/builtin/wildcard_key.h"
#include "sim/frontend/draft/room.h"

enum { USUAL_CAPACITY = 4096, MOST_LIKES = 64 };

bool container_is_element(const ast *a) {
  return a->kind == AST_ASSOCSEL || a->kind == AST_WILDCARDSEL || method_begins(a, "at");
}

/* The variable that is the container, or the array in which it lies. */
static variable *owner(lowering *l, const ast *reference) {
  if (reference && reference->kind == AST_ARRAYSEL)
    reference = ast_child(reference, LIST_fromp);
  variable *v = variable_named(l, reference);
  return v && type_is_container(v->type) ? v : NULL;
}

static container *container_of(lowering *l, variable *v) {
  if (!v->container) {
    v->container = arena_new(&l->arena, container, 1);
    *v->container = (container){.peer = v->container, .name = v->name};
  }
  return v->container;
}

static container *surveyed(lowering *l, const ast *reference) {
  variable *v = owner(l, reference);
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

static void survey_assignment(lowering *l, container *c, const ast *a) {
  const ast *source = ast_child(a, LIST_rhsp);
  const variable *v = owner(l, ast_child(a, LIST_lhsp));
  survey_source(l, c, source);
  c->rebuilt |= !queue_is_literal(source);
  c->tagged |=
      source->kind != AST_CRESET || strstr(ast_text(v->declaration, FIELD_lifetime), "AUTO");
}

static void survey_output(lowering *l, const ast *reference) {
  container *c = surveyed(l, reference);
  if (!c)
    return;
  c->listed = true;
  c->key = owner(l, reference)->type->key ?: c->key;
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
  c->listed |= is_method(a, KEY_WALKS);
  c->tagged |= a->kind == AST_CMETHODHARD && !container_is_element(a);
  c->rebuilt |= is_method(a, "renew_copy");
  uint64_t size;
  if (method_begins(a, "renew") && constant_as_u64(l, pin, &size) && size > c->capacity &&
      size <= room_limit(ROOM_QUEUE))
    c->capacity = size;
}

static void add_storage(lowering *l, variable *v, container *c) {
  uint32_t copies = v->type->copies ? v->type->copies : 1;
  uint64_t depth = (uint64_t)copies << c->address_width;
  c->data = variable_add_memory(l, v, "", v->width, depth);
  c->head = variable_create(l, "$head", copies * c->address_width, v->declaration);
  c->size = variable_create(l, "$size", copies * 32, v->declaration);
  c->fallback = variable_create(l, "$default", v->width, v->declaration);
  if (c->listed) {
    c->tags = variable_add_memory(l, v, "$positions", 32, depth);
    c->list =
        variable_add_memory(l, v, "$list", c->address_width, depth < MOST_KEYS ? depth : MOST_KEYS);
  } else if (c->tagged) {
    c->tags = variable_add_memory(l, v, "$generations", 32, depth);
    c->generation = variable_create(l, "$generation", copies * 32, v->declaration);
    for (uint32_t i = 0; i < copies; i++)
      variable_set_start(l, c->generation, 32 * i, number(l, 32, 1), true);
  }
  if (v->type->kind == TYPE_ASSOCIATIVE && c->key->width > ADDRESS_WIDTH) {
    c->index = key_index_create(l, v, (uint32_t)c->key->width, c->listed);
    c->ids = variable_create(l, "$slots", 32, v->declaration);
  }
  if (container_plain_memory(v) == NO_INDEX)
    l->draft->memories[c->data].origin = ORIGIN_CONTAINER;
}

/* Queues that are copied to each other grow together, or each would be outgrown in its turn. */
static void shape_ring(lowering *l, const type *t, container *c) {
  uint64_t size = c->like && c->like->capacity > c->capacity ? c->like->capacity : c->capacity;
  size = size > USUAL_CAPACITY ? size : USUAL_CAPACITY;
  const container *peer = c;
  do
    size = room_find(l, ROOM_QUEUE, peer->name, size).size;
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
  if (c->key->width > ADDRESS_WIDTH)
    c->listed = !c->deferred;
  c->address_width = c->key->width < ADDRESS_WIDTH ? (uint32_t)c->key->width : ADDRESS_WIDTH;
  c->tagged &= !c->listed;
}

void container_allocate(lowering *l, variable *v) {
  container *c = container_of(l, v);
  const container *like = c;
  for (int i = 0; i < MOST_LIKES && !like->element && like->like; i++)
    like = like->like;
  const type *t = c->element = v->type->element ? v->type->element : like->element;
  c->refused =
      t && (type_is_container(t) || t->kind == TYPE_UNSUPPORTED || t->width > NETLIST_MAX_WIDTH);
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

collection collection_find(lowering *l, ast *reference, builtin_loop *op) {
  const variable *v = owner(l, reference);
  bool indexed = v && reference->kind == AST_ARRAYSEL;
  if (v && v->container && v->container->size && indexed == (v->type->copies != 0)) {
    ast *index = ast_child(reference, LIST_bitp);
    node_id which = !indexed ? NO_NODE
                    : op     ? builtin_operand(l, op, index, 32)
                             : resize(l, evaluate(l, index), 32);
    return (collection){v, v->container, which};
  }
  if (v && v->container && v->container->refused)
    lowering_refuse(l, reference, "%s, whose keys or elements have no fixed size", v->name);
  else if (v || !reference || reference->kind != AST_VARREF || variable_of(l, reference))
    lowering_refuse(l, reference, "this use of a queue, a dynamic array or an associative array");
  return (collection){0};
}

static uint32_t field_width(const collection *x, const variable *field) {
  return x->which ? field->width / x->variable->type->copies : field->width;
}

node_id collection_get(lowering *l, const collection *x, variable *field) {
  node_id all = read_variable(l, field);
  if (!x->which)
    return all;
  uint32_t width = field_width(x, field);
  node_id value = number(l, width, 0);
  for (uint32_t i = 0; i * width < field->width; i++)
    value = choose(l, apply_number(l, OP_EQ, x->which, i), slice(l, all, i * width, width), value);
  return value;
}

void collection_set(lowering *l, const collection *x, variable *field, node_id value) {
  uint32_t width = field_width(x, field);
  const store **assigned = &l->run->flow.store;
  for (uint32_t i = 0; i * width < field->width; i++)
    *assigned = store_write(l, *assigned, field, LAYER_BLOCKING, i * width, resize(l, value, width),
                            x->which ? apply_number(l, OP_EQ, x->which, i) : l->one);
}

void collection_add(lowering *l, const collection *x, variable *field, node_id amount, bool down) {
  node_id old = collection_get(l, x, field);
  collection_set(l, x, field,
                 apply(l, down ? OP_SUB : OP_ADD, old, resize(l, amount, bits(l, old))));
}

void collection_clear(lowering *l, const collection *x) {
  collection_set(l, x, x->c->size, l->zero);
  if (x->c->tagged)
    collection_add(l, x, x->c->generation, l->one, false);
}

node_id collection_value(lowering *l, const collection *x, ast *a) {
  return resize(l, x->c->element ? evaluate_as(l, a, x->c->element) : evaluate_to_keep(l, a),
                x->variable->width);
}

node_id collection_holds(lowering *l, const collection *x, node_id address) {
  return x->c->tagged ? apply(l, OP_EQ, read_word(l, x->c->tags, address),
                              collection_get(l, x, x->c->generation))
                      : l->one;
}

node_id collection_read(lowering *l, const collection *x, node_id address, node_id exists) {
  return choose(l, exists, read_word(l, x->c->data, address), read_variable(l, x->c->fallback));
}

void collection_write(lowering *l, const collection *x, node_id condition, node_id address,
                      node_id value) {
  put_word_if(l, condition, x->c->data, address, resize(l, value, x->variable->width));
  if (x->c->tagged)
    put_word_if(l, condition, x->c->tags, address, collection_get(l, x, x->c->generation));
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
  bool written = ast_has(x.which ? ast_child(from, LIST_fromp) : from, FLAG_WRITTEN);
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
  const variable *array = target->kind == AST_VARREF ? owner(l, target) : NULL;
  if (which == LAYER_NONBLOCKING)
    lowering_refuse(
        l, target,
        "a non-blocking assignment to a whole queue, dynamic array or associative array");
  if (array && array->type->copies && array->container->size && source->kind == AST_CRESET) {
    for (uint32_t i = 0; i < array->type->copies; i++)
      collection_clear(l, &(collection){array, array->container, number(l, 32, i)});
    return;
  }
  collection x = collection_find(l, target, NULL);
  if (x.variable)
    (x.variable->type->kind == TYPE_QUEUE ? queue_assign : keyed_assign)(l, &x, source);
}

uint32_t container_plain_memory(const variable *v) {
  const container *c = v->container;
  bool plain =
      v->type->kind == TYPE_ASSOCIATIVE && c->size && !c->tagged && !c->listed && !c->index;
  return plain ? c->data : NO_INDEX;
}
