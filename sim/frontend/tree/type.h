/* Verilog's types, as layouts of bits.
 *
 * Every fixed-size value is one vector. An unpacked array has its lowest index at bit 0, an
 * unpacked struct has its first member at the top, a real is a double, and a string holds its
 * characters at the bottom, with zeros above.
 *
 * A container that lies in a struct or in another container is a *box* there: the handle of an
 * object whose one member is the container. */
#ifndef TARO_FRONTEND_TREE_TYPE_H
#define TARO_FRONTEND_TREE_TYPE_H

#include "sim/frontend/tree/tree.h"

#define TYPE_HUGE_WIDTH (UINT64_C(1) << 62)

enum { HANDLE_WIDTH = 32 };

/* An event is a count of its firings, and above that the time of the last, plus one. */
enum { EVENT_COUNT_WIDTH = 16, EVENT_WIDTH = EVENT_COUNT_WIDTH + 64 };

typedef enum {
  TYPE_BITS,
  TYPE_REAL,
  TYPE_STRING,
  TYPE_EVENT,
  TYPE_ARRAY,
  TYPE_STRUCT,
  TYPE_QUEUE, /* or a dynamic array */
  TYPE_ASSOCIATIVE,
  TYPE_UNSUPPORTED,
} type_kind;

typedef struct {
  const char *name;
  const struct type *type;
  uint32_t lsb;
  ast *fallback; /* its declared default, or NULL */
  bool is_rand;
} type_member;

typedef enum { HANDLE_NONE, HANDLE_OBJECT, HANDLE_INTERFACE, HANDLE_BOX } handle_kind;

typedef struct type {
  uint32_t id; /* for ast.type_id */
  type_kind kind;
  uint64_t width;    /* at least 1; it stops growing at TYPE_HUGE_WIDTH */
  bool has_defaults; /* some struct member inside it has a default value */
  bool is_signed, two_state, has_range, is_dynamic_array, is_wildcard;
  int32_t left, right;
  int32_t element_left, element_right; /* the indices of a packed array */
  const struct type *element;  /* of an array; of a queue or an associative array, if it is known */
  const struct type *key;      /* of an associative array, likewise */
  uint64_t count;              /* of elements or members; of a queue, its bound or 0 */
  uint32_t copies;             /* of a fixed array of containers, which has their kind; else 0 */
  const struct type *inner;    /* of that: what one index gives. Of a box: what it holds */
  handle_kind handle;          /* a handle is a vector, in which null is 0 */
  bool has_handles, has_boxes; /* it is one, or one lies inside it. Events count as handles */
  const ast *definition;       /* the CLASS of a handle, or an ENUMDTYPE; else NULL */
  type_member *members;
  const char *keyword; /* of a basic type, such as "int"; else NULL */
  const char *what;    /* names what is unsupported */
} type;

typedef struct {
  const tree *tree;
  uint32_t string_width; /* 0 for the usual one */
  arena arena;
  bool has_objects;  /* if not, handles and boxes are unsupported */
  bool boxes_events; /* the design assigns events, so each is a box */
  uint32_t added;
  struct {
    uint32_t key;
    type *value;
  } * known;
} type_table;

/* The type of an expression or a variable. */
const type *type_of(type_table *table, const ast *a);
void type_table_free(type_table *table);

/* Types that the tree lacks. */
const type *type_add(type_table *table, type t);
const type *type_add_array(type_table *table, const type *element, uint32_t count);
const type *type_add_queue(type_table *table, const type *element);

/* What stands for a value of this type in a struct or a container. */
const type *type_stored(type_table *table, const type *t);

static inline type type_event(void) {
  return (type){.kind = TYPE_EVENT, .width = EVENT_WIDTH, .two_state = true};
}

/* The innermost element of an array of any rank, and how many it has. */
const type *type_leaf(const type *t);
uint64_t type_leaf_count(const type *t);

/* NULL if it has no member of that name. */
const type_member *type_find_member(const type *t, const char *name);

/* Member or element `i`. An element has no name. */
static inline type_member type_part(const type *t, uint32_t i) {
  return t->members ? t->members[i]
                    : (type_member){.type = t->element, .lsb = i * (uint32_t)t->element->width};
}

static inline bool type_ascends(const type *t) {
  return t->left < t->right;
}

static inline int32_t type_low(const type *t) {
  return type_ascends(t) ? t->left : t->right;
}

static inline bool type_is_container(const type *t) {
  return t->kind == TYPE_QUEUE || t->kind == TYPE_ASSOCIATIVE;
}

static inline bool type_is_fixed_array(const type *t) {
  return t->kind == TYPE_ARRAY || t->copies;
}

/* Of a fixed array: how many indices its first dimension has. */
static inline uint32_t type_length(const type *t) {
  return (uint32_t)(t->left < t->right ? t->right - t->left : t->left - t->right) + 1;
}

/* Of any array or container: what one index gives. */
static inline const type *type_item(const type *t) {
  return t->copies ? t->inner : t->element;
}

/* In a random struct. As in Verilator, one none of whose members is `rand` has only random ones. */
static inline bool type_member_is_random(const type *t, const type_member *member) {
  bool has_rand = false;
  for (uint32_t i = 0; i < t->count; i++)
    has_rand |= t->members[i].is_rand;
  return member->is_rand || !has_rand;
}

/* The index of the element that lies `i` places from bit 0. */
static inline long long type_element_index(const type *t, uint32_t i) {
  if (t->kind == TYPE_ARRAY)
    return (long long)type_low(t) + i;
  return (long long)t->element_right + (t->element_left < t->element_right ? -(long long)i : i);
}

#endif
