/* Unpacked arrays and structs as values: patterns, conversions and streaming. */
#include <stdlib.h>
#include <string.h>

#include "sim/frontend/execute/place.h"

bool aggregate_same_order(const type *a, const type *b) {
  if (a->kind != TYPE_ARRAY || b->kind != TYPE_ARRAY || a->width != b->width ||
      a->count != b->count)
    return true;
  return (a->count == 1 || type_ascends(a) == type_ascends(b)) &&
         aggregate_same_order(a->element, b->element);
}

node_id aggregate_convert(lowering *l, node_id value, const type *from, const type *to) {
  if (aggregate_same_order(from, to) || bits(l, value) != to->width)
    return value;
  uint32_t width = (uint32_t)to->element->width;
  node_id *parts = arena_new(&l->scratch, node_id, to->count);
  for (uint32_t i = 0; i < to->count; i++) {
    uint32_t source = type_ascends(from) == type_ascends(to) ? i : (uint32_t)to->count - 1 - i;
    parts[i] =
        aggregate_convert(l, slice(l, value, source * width, width), from->element, to->element);
  }
  return join_all(l, parts, to->count);
}

#define UNLISTED UINT64_MAX

/* The tree lists a constant array's items in the order in which they were made, and gives the
 * indices of only the lowest six. Fills those in, and returns how many there are. */
static uint32_t read_listed(const ast *a, ast **items, uint64_t *indices) {
  uint32_t listed = 0;
  for (uint32_t i = 0; i < array_count(items); i++)
    indices[i] = UNLISTED;
  for (const char *at = strchr(ast_text(a, FIELD_initList), '['); at; at = strchr(at + 1, '[')) {
    char *end;
    uint64_t index = strtoull(at + 1, &end, 10);
    const char *address = end + strspn(end, "]=");
    uint32_t id = tree_parse_id(address, strcspn(address, " "));
    for (uint32_t i = 0; i < array_count(items); i++)
      if (items[i]->id == id) {
        indices[i] = index;
        listed++;
      }
  }
  return listed;
}

/* Takes the guess if it agrees with every index that is known. */
static bool adopt(uint64_t *indices, const uint64_t *guess, uint32_t count) {
  for (uint32_t i = 0; i < count; i++)
    if (indices[i] != UNLISTED && indices[i] != guess[i])
      return false;
  memcpy(indices, guess, count * sizeof *guess);
  return true;
}

/* Verilator's table for an enum's methods has an item for each of its values, from the least. Of
 * the enums that fit, all must agree. */
static bool adopt_enum(lowering *l, const ast *a, uint64_t *indices, uint32_t count) {
  uint64_t *guess = arena_new(&l->scratch, uint64_t, count);
  uint64_t *listed = arena_copy(&l->scratch, indices, count * sizeof *indices);
  bool found = false;
  ast_each (types, l->tree->root, LIST_miscsp)
    ast_each_child (d, types) {
      if (d->kind != AST_ENUMDTYPE || ast_count(d, LIST_itemsp) != count || d->file != a->file ||
          d->line != a->line)
        continue;
      uint32_t i = 0;
      ast_each (item, d, LIST_itemsp)
        if (!netlist_as_u64(l->draft, evaluate_child(l, item, LIST_valuep), &guess[i++]))
          return false;
      qsort(guess, count, sizeof *guess, array_compare_64);
      if (!adopt(arena_copy(&l->scratch, listed, count * sizeof *listed), guess, count))
        continue;
      if (!adopt(indices, guess, count))
        return false;
      found = true;
    }
  return found;
}

/* The index of each item of an array of `size` elements. NULL after a refusal. */
static const uint64_t *find_indices(lowering *l, const ast *a, ast **items, uint64_t size) {
  uint32_t count = array_count(items);
  uint64_t *indices = arena_new(&l->scratch, uint64_t, count + 1);
  uint64_t *guess = arena_new(&l->scratch, uint64_t, count + 1);
  bool found = read_listed(a, items, indices) == count || adopt_enum(l, a, indices, count);
  for (int falling = 0; falling < 2 && !found && count == size; falling++) {
    for (uint32_t i = 0; i < count; i++)
      guess[i] = falling ? count - 1 - i : i;
    found = adopt(indices, guess, count);
  }
  for (uint32_t i = 0; found && i < count; i++)
    found = indices[i] < size;
  if (!found)
    lowering_refuse(l, a, "a constant array that a function fills in part or out of order");
  return found ? indices : NULL;
}

static ast **list_items(const ast *a) {
  ast **items = NULL;
  ast_each (item, a, LIST_initsp)
    arrput(items, item);
  return items;
}

const uint64_t *aggregate_indices(lowering *l, const ast *pattern, uint64_t size) {
  ast **items = list_items(pattern);
  const uint64_t *indices = find_indices(l, pattern, items, size);
  arrfree(items);
  return indices;
}

node_id aggregate_look_up(lowering *l, ast *table, node_id key, const type *t) {
  ast **items = list_items(table);
  const uint64_t *keys = find_indices(l, table, items, UNLISTED);
  ast *fallback = ast_child(table, LIST_defaultp);
  uint32_t width = t->width <= NETLIST_MAX_WIDTH ? (uint32_t)t->width : 1;
  node_id value = resize(l, fallback ? evaluate_as(l, fallback, t) : l->zero, width);
  for (uint32_t i = 0; keys && i < array_count(items); i++)
    value = choose(l, apply_number(l, OP_EQ, key, keys[i]),
                   resize(l, evaluate_as(l, ast_child(items[i], LIST_valuep), t), width), value);
  arrfree(items);
  return value;
}

/* An unpacked concatenation has fewer items than elements, since some items are arrays. They fill
 * it from the left. */
static void splice_items(lowering *l, ast **items, const type *t, node_id *elements) {
  uint64_t stride = type_leaf_count(t->element);
  uint64_t filled = 0;
  array_each (item, items) {
    ast *value = ast_child(*item, LIST_valuep);
    const type *inner = lowering_type(l, value);
    bool spliced = inner->kind == TYPE_ARRAY && type_leaf_count(inner) > stride;
    type part = {.kind = TYPE_ARRAY, .element = t->element, .left = t->left, .right = t->right};
    part.count = spliced ? inner->count : 1;
    part.width = part.count * t->element->width;
    node_id *leaves = NULL;
    aggregate_elements(l, value, spliced ? &part : t->element, &leaves);
    filled += part.count;
    if (filled <= t->count && leaves)
      memcpy(elements + stride * (type_ascends(t) ? filled - part.count : t->count - filled),
             leaves, arrlenu(leaves) * sizeof *leaves);
    arrfree(leaves);
  }
}

static void pattern_elements(lowering *l, ast *a, const type *t, node_id **elements) {
  uint64_t stride = type_leaf_count(t->element);
  ast *fallback = ast_child(a, LIST_defaultp);
  node_id *leaves = NULL;
  if (fallback)
    aggregate_elements(l, fallback, t->element, &leaves);
  uint64_t total = t->count * stride;
  node_id *result = arraddnptr(*elements, total);
  for (uint64_t i = 0; i < total; i++)
    result[i] = leaves ? leaves[i % stride] : number(l, (uint32_t)type_leaf(t)->width, 0);
  ast **items = list_items(a);
  bool spliced = !fallback && array_count(items) < t->count;
  const uint64_t *indices = spliced ? NULL : find_indices(l, a, items, t->count);
  if (spliced)
    splice_items(l, items, t, result);
  for (uint32_t i = 0; indices && i < array_count(items); i++) {
    arrfree(leaves);
    aggregate_elements(l, ast_child(items[i], LIST_valuep), t->element, &leaves);
    for (uint64_t j = 0; j < stride; j++)
      result[indices[i] * stride + j] = leaves[j];
  }
  arrfree(items);
  arrfree(leaves);
}

/* Puts the elements of a value of type `from` in the order of type `to`. */
static void reorder(node_id *elements, const type *from, const type *to) {
  if (aggregate_same_order(from, to))
    return;
  uint64_t stride = type_leaf_count(to->element);
  for (uint64_t i = 0; type_ascends(from) != type_ascends(to) && i < to->count / 2 * stride; i++) {
    node_id *other = &elements[(to->count - 1 - i / stride) * stride + i % stride];
    node_id kept = elements[i];
    elements[i] = *other;
    *other = kept;
  }
  for (uint64_t i = 0; i < to->count; i++)
    reorder(elements + i * stride, from->element, to->element);
}

void aggregate_elements(lowering *l, ast *a, const type *t, node_id **elements) {
  if (t->kind != TYPE_ARRAY || !a) {
    node_id value = resize(l, evaluate_as(l, a, t), (uint32_t)type_leaf(t)->width);
    for (uint64_t i = 0; i < type_leaf_count(t); i++)
      arrput(*elements, value);
    return;
  }
  const type *own = lowering_type(l, a);
  uint32_t width = (uint32_t)type_leaf(t)->width;
  uint64_t count = type_leaf_count(t);
  size_t first = arrlenu(*elements);
  const variable *v = is_place(a) ? variable_under(l, a) : NULL;
  if (a->kind == AST_INITARRAY) {
    own = own->kind == TYPE_ARRAY && own->width == t->width && own->count == t->count ? own : t;
    pattern_elements(l, a, own, elements);
  } else if (v && v->memory != NO_INDEX && v->width == width) {
    place all = place_find(l, a);
    for (uint64_t i = 0; i < count; i++) {
      node_id address = apply_number(l, OP_ADD, resize(l, all.address, 64), i);
      place p = place_in_memory(l, v->memory, address, all.valid);
      arrput(*elements, place_read(l, &p));
    }
  } else if (a->kind == AST_CRESET) {
    node_id element = aggregate_default(l, type_leaf(t));
    for (uint64_t i = 0; i < count; i++)
      arrput(*elements, resize(l, element, width));
  } else {
    node_id whole = evaluate(l, a);
    for (uint64_t i = 0; i < count; i++)
      arrput(*elements, (i + 1) * width <= bits(l, whole)
                            ? slice(l, whole, (uint32_t)i * width, width)
                            : number(l, width, 0));
  }
  reorder(*elements + first, own, t);
}

static node_id evaluate_array(lowering *l, ast *a) {
  const type *t = lowering_type(l, a);
  if (t->kind != TYPE_ARRAY || t->width > NETLIST_MAX_WIDTH)
    return refused_value(l, a);
  node_id *elements = NULL;
  aggregate_elements(l, a, t, &elements);
  node_id value = join_all(l, elements, arrlenu(elements));
  arrfree(elements);
  return value;
}

node_id aggregate_default(lowering *l, const type *t) {
  uint32_t width = t->width <= NETLIST_MAX_WIDTH ? (uint32_t)t->width : 1;
  node_id value = number(l, width, 0);
  for (uint32_t i = 0; t->has_defaults && width == t->width && i < t->count; i++) {
    type_member m = type_part(t, i);
    node_id part = m.fallback ? evaluate_as(l, m.fallback, m.type) : aggregate_default(l, m.type);
    value = netlist_add_insert(l->draft, value, m.lsb, resize(l, part, (uint32_t)m.type->width));
  }
  return value;
}

static node_id evaluate_struct(lowering *l, ast *a) {
  const type *t = lowering_type(l, a);
  if (t->kind == TYPE_UNSUPPORTED)
    lowering_refuse(l, a, "%s", t->what);
  node_id value = number(l, width_of(l, a), 0);
  if (!t->members || t->width > NETLIST_MAX_WIDTH)
    return t->kind == TYPE_UNSUPPORTED ? value : refused_value(l, a);
  ast_each (member, a, LIST_membersp) {
    const ast *declared = tree_node(l->tree, member->type_id);
    const type_member *m = declared ? type_find_member(t, declared->name) : NULL;
    if (!m)
      return refused_value(l, a);
    node_id part = evaluate_as(l, ast_child(member, LIST_rhsp), m->type);
    value = netlist_add_insert(l->draft, value, m->lsb, resize(l, part, (uint32_t)m->type->width));
  }
  return value;
}

/* A stream has an array's leftmost element at the top. Applied twice, this changes nothing. */
static node_id stream_order(lowering *l, node_id value, const type *t) {
  if ((t->kind != TYPE_ARRAY && t->kind != TYPE_STRUCT) || bits(l, value) != t->width)
    return value;
  node_id *parts = arena_new(&l->scratch, node_id, t->count);
  for (uint32_t i = 0; i < t->count; i++) {
    type_member m = type_part(t, i);
    bool reversed = t->members || type_ascends(t);
    parts[reversed ? t->count - 1 - i : i] =
        stream_order(l, slice(l, value, m.lsb, (uint32_t)m.type->width), m.type);
  }
  return resize(l, join_all(l, parts, t->count), bits(l, value));
}

static node_id evaluate_packed(lowering *l, ast *a) {
  const type *t = lowering_type(l, a);
  bool converted =
      a && (a->kind == AST_CVTARRAYTOPACKED || a->kind == AST_STREAML || a->kind == AST_STREAMR);
  if (t->kind == TYPE_STRING && !converted)
    lowering_refuse(l, a, "streaming to or from a string");
  return converted ? evaluate(l, a) : stream_order(l, evaluate(l, a), t);
}

static node_id evaluate_stream(lowering *l, ast *a) {
  node_id value = evaluate_packed(l, ast_child(a, LIST_lhsp));
  uint64_t size;
  if (a->kind == AST_STREAMR)
    return value;
  if (!netlist_as_u64(l->draft, evaluate_child(l, a, LIST_rhsp), &size) || size == 0)
    return refused_value(l, a);
  uint32_t width = bits(l, value);
  uint32_t block = size < width ? (uint32_t)size : width;
  uint32_t count = (width + block - 1) / block;
  node_id *parts = arena_new(&l->scratch, node_id, count);
  for (uint32_t i = 0; i < count; i++)
    parts[count - 1 - i] = slice(l, value, i * block, min_u32(block, width - i * block));
  return join_all(l, parts, count);
}

static node_id evaluate_unpacking(lowering *l, ast *a) {
  const type *t = lowering_type(l, a);
  if (t->kind != TYPE_ARRAY || t->width > NETLIST_MAX_WIDTH)
    return refused_value(l, a);
  node_id value = evaluate_packed(l, ast_child(a, LIST_fromp));
  uint32_t width = (uint32_t)t->width;
  if (bits(l, value) < width)
    value = join(l, value, number(l, width - bits(l, value), 0));
  /* `{<<{array}} = value` takes the top of the value, which the reversal has moved down. */
  bool reversed = ast_child(a, LIST_fromp) && ast_child(a, LIST_fromp)->kind == AST_STREAML;
  return stream_order(l, slice(l, value, reversed ? 0 : bits(l, value) - width, width), t);
}

node_id evaluate_aggregate(lowering *l, ast *a) {
  switch (a->kind) {
  case AST_INITARRAY:
    return evaluate_array(l, a);
  case AST_CONSPACKUORSTRUCT:
    return evaluate_struct(l, a);
  case AST_CVTARRAYTOPACKED:
    return evaluate_packed(l, ast_child(a, LIST_fromp));
  case AST_CVTPACKEDTOARRAY:
    return evaluate_unpacking(l, a);
  default:
    return evaluate_stream(l, a);
  }
}
