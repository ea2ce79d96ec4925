/* Lays out the types of Verilator's type table. */
#include "sim/frontend/tree/type.h"

#include <stdlib.h>
#include <string.h>

#include "sim/netlist/variation/room.h"

enum { MOST_CONTAINERS = 1 << 30, FIRST_ADDED_ID = 1 << 30 };

static const type *find(type_table *table, const ast *d);

static uint64_t product(uint64_t a, uint64_t b) {
  uint64_t result;
  return __builtin_mul_overflow(a, b, &result) || result > TYPE_HUGE_WIDTH ? TYPE_HUGE_WIDTH
                                                                           : result;
}

static type unsupported(const char *what) {
  return (type){.kind = TYPE_UNSUPPORTED, .width = 1, .what = what};
}

/* Returns the number of indices. */
static uint64_t read_range(type *t, const ast *d, ast_field field) {
  index_bounds bounds = ast_bounds(d, field);
  t->left = bounds.left;
  t->right = bounds.right;
  t->has_range = bounds.is_range;
  return (uint64_t)llabs((long long)t->left - t->right) + 1;
}

const type *type_add(type_table *table, type t) {
  t.id = FIRST_ADDED_ID + table->added++;
  type *added = arena_copy(&table->arena, &t, sizeof t);
  hmput(table->known, t.id, added);
  return added;
}

static type handle(const type_table *table, handle_kind kind, const char *what) {
  type t = {.kind = TYPE_BITS, .width = HANDLE_WIDTH, .two_state = true, .handle = kind};
  t.has_handles = true;
  return table->has_objects ? t : unsupported(what);
}

static type box(const type_table *table, const type *contents) {
  type t = handle(table, HANDLE_BOX, "a container in a struct or in another, in a .tree.json");
  t.inner = contents;
  t.has_boxes = contents->kind != TYPE_EVENT;
  return t;
}

/* `t` has the range. */
static type array_of(type t, const type *element) {
  uint64_t count = (uint64_t)llabs((long long)t.left - t.right) + 1;
  if (type_is_container(element)) {
    type family = *element;
    count = product(count, element->copies ?: 1);
    family.left = t.left;
    family.right = t.right;
    family.copies = (uint32_t)count;
    family.inner = element;
    return count <= MOST_CONTAINERS ? family : unsupported("an array of so many containers");
  }
  return (type){.kind = TYPE_ARRAY,
                .width = product(count, element->width),
                .has_defaults = element->has_defaults,
                .two_state = element->two_state,
                .has_range = t.has_range,
                .left = t.left,
                .right = t.right,
                .element = element,
                .count = count,
                .has_handles = element->has_handles,
                .has_boxes = element->has_boxes};
}

const type *type_add_array(type_table *table, const type *element, uint32_t count) {
  return type_add(table, array_of((type){.has_range = true, .right = (int32_t)count - 1}, element));
}

const type *type_stored(type_table *table, const type *t) {
  if (!type_is_container(t))
    return t;
  return type_add(table, t->copies ? array_of(*t, type_stored(table, t->inner)) : box(table, t));
}

static type container_of(type_table *table, type t, const type *element) {
  t.width = 1;
  t.element = element ? type_stored(table, element) : NULL;
  t.has_handles = (element && t.element->has_handles) || (t.key && t.key->has_handles);
  t.has_boxes = element && t.element->has_boxes;
  return t;
}

const type *type_add_queue(type_table *table, const type *element) {
  return type_add(table, container_of(table, (type){.kind = TYPE_QUEUE}, element));
}

static type basic(type_table *table, const ast *d) {
  const char *keyword = ast_text(d, FIELD_keyword);
  if (!strcmp(keyword, "real"))
    return (type){.kind = TYPE_REAL, .width = 64, .two_state = true};
  if (!strcmp(keyword, "string"))
    return (type){.kind = TYPE_STRING,
                  .width = table->string_width ?: 8 * USUAL_STRING_ROOM,
                  .two_state = true};
  if (!strcmp(keyword, "event"))
    return table->boxes_events ? box(table, type_add(table, type_event())) : type_event();
  if (!strcmp(keyword, "chandle"))
    return (type){.kind = TYPE_BITS, .width = 64, .two_state = true, .keyword = keyword};
  if (!strncmp(keyword, "Vl", 2))
    return unsupported("a value of this type");
  type t = {.kind = TYPE_BITS, .is_signed = ast_has(d, FLAG_signed), .keyword = keyword};
  t.width = read_range(&t, d, FIELD_range);
  t.two_state = strcmp(keyword, "logic") != 0 && strcmp(keyword, "integer") != 0 &&
                strcmp(keyword, "time") != 0;
  return t;
}

static void set_plain_range(type *t) {
  t->has_range = true;
  t->left = (int32_t)(t->width - 1);
  t->right = 0;
}

static type array(type_table *table, const ast *d) {
  const type *element = find(table, tree_follow(table->tree, d, FIELD_refDTypep));
  if (element->kind == TYPE_UNSUPPORTED)
    return *element;
  type range = {0};
  read_range(&range, d, FIELD_declRange);
  type t = array_of(range, element);
  if (d->kind == AST_PACKARRAYDTYPE) {
    t.kind = TYPE_BITS;
    t.element_left = t.left;
    t.element_right = t.right;
    t.is_signed = ast_has(d, FLAG_signed);
    if (element->width > 1)
      set_plain_range(&t);
  }
  return t;
}

static type record(type_table *table, const ast *d) {
  type t = {.kind = ast_has(d, FLAG_packed) ? TYPE_BITS : TYPE_STRUCT,
            .is_signed = ast_has(d, FLAG_signed),
            .two_state = true};
  t.members = arena_new(&table->arena, type_member, ast_count(d, LIST_membersp));
  ast_each (member, d, LIST_membersp) {
    const type *inner = type_stored(table, find(table, member));
    if (inner->kind == TYPE_UNSUPPORTED)
      return *inner;
    t.members[t.count++] = (type_member){member->name, inner, 0, ast_child(member, LIST_valuep),
                                         ast_text_is(member, FIELD_rand, "RAND RANDC")};
    t.has_handles |= inner->has_handles;
    t.has_boxes |= inner->has_boxes;
    t.has_defaults |= inner->has_defaults || ast_child(member, LIST_valuep);
    t.two_state &= inner->two_state;
  }
  for (uint64_t i = t.count; i-- > 0;) {
    uint64_t lsb = d->kind == AST_UNIONDTYPE ? 0 : t.width;
    t.members[i].lsb = (uint32_t)lsb;
    if (lsb + t.members[i].type->width > t.width)
      t.width = product(lsb + t.members[i].type->width, 1);
  }
  t.width += t.width == 0;
  set_plain_range(&t);
  return t;
}

static type collection(type_table *table, const ast *d, type_kind kind) {
  const ast *element = tree_follow(table->tree, d, FIELD_refDTypep);
  const ast *key = tree_follow(table->tree, d, FIELD_keyDTypep);
  type t = {.kind = kind,
            .key = key ? find(table, key) : NULL,
            .is_dynamic_array = d->kind == AST_DYNARRAYDTYPE,
            .is_wildcard = d->kind == AST_WILDCARDARRAYDTYPE};
  const ast *bound = ast_child(d, LIST_boundp);
  const char *digits = bound && bound->kind == AST_CONST ? strchr(bound->name, 'h') : NULL;
  if (digits)
    t.count = strtoull(digits + 1, NULL, 16) + 1;
  return container_of(table, t, element ? find(table, element) : NULL);
}

static type describe(type_table *table, const ast *d) {
  switch (d->kind) {
  case AST_BASICDTYPE:
    return basic(table, d);
  case AST_PACKARRAYDTYPE:
  case AST_UNPACKARRAYDTYPE:
    return array(table, d);
  case AST_STRUCTDTYPE:
  case AST_UNIONDTYPE:
    return record(table, d);
  case AST_QUEUEDTYPE:
  case AST_DYNARRAYDTYPE:
    return collection(table, d, TYPE_QUEUE);
  case AST_ASSOCARRAYDTYPE:
  case AST_WILDCARDARRAYDTYPE:
    return collection(table, d, TYPE_ASSOCIATIVE);
  case AST_IFACEREFDTYPE:
    return handle(table, HANDLE_INTERFACE, "a virtual interface in a .tree.json");
  case AST_CLASSREFDTYPE: {
    type t = handle(table, HANDLE_OBJECT, "a class in a .tree.json");
    t.definition = tree_follow(table->tree, d, FIELD_classp);
    return t;
  }
  default: {
    const ast *inner = tree_follow(table->tree, d, FIELD_refDTypep);
    if (!inner)
      inner = tree_node(table->tree, d->type_id);
    if (inner && inner != d) {
      type t = *find(table, inner);
      t.definition = d->kind == AST_ENUMDTYPE ? d : t.definition;
      return t;
    }
    return unsupported(
        d->kind == AST_CONSTDTYPE
            ? "a const variable, whose type a .tree.json leaves out: import the sources instead"
            : "a value of this type");
  }
  }
}

static const type *find(type_table *table, const ast *d) {
  uint32_t id = d ? d->id : 0;
  type *t = hmget(table->known, id);
  if (!t) {
    /* A type that refers to itself finds this. */
    t = arena_new(&table->arena, type, 1);
    *t = unsupported("a value of this type");
    hmput(table->known, id, t);
    if (d)
      *t = describe(table, d);
    t->id = id;
  }
  return t;
}

const type *type_of(type_table *table, const ast *a) {
  const type *added = a && a->type_id >= FIRST_ADDED_ID ? hmget(table->known, a->type_id) : NULL;
  return added ?: find(table, a ? tree_node(table->tree, a->type_id) : NULL);
}

void type_table_free(type_table *table) {
  hmfree(table->known);
  arena_free(&table->arena);
}

const type *type_leaf(const type *t) {
  while (t->kind == TYPE_ARRAY)
    t = t->element;
  return t;
}

uint64_t type_leaf_count(const type *t) {
  return t->kind == TYPE_ARRAY ? product(t->count, type_leaf_count(t->element)) : 1;
}

const type_member *type_find_member(const type *t, const char *name) {
  for (uint64_t i = 0; t->members && i < t->count; i++)
    if (!strcmp(t->members[i].name, name))
      return &t->members[i];
  return NULL;
}
