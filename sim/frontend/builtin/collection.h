/* What the files that lower containers share. */
#ifndef TARO_FRONTEND_BUILTIN_COLLECTION_H
#define TARO_FRONTEND_BUILTIN_COLLECTION_H

#include <string.h>

#include "sim/base/text.h"
#include "sim/frontend/builtin/builtin_loop.h"
#include "sim/frontend/builtin/container.h"
#include "sim/frontend/builtin/key_index.h"

enum { ADDRESS_WIDTH = 32, MOST_KEYS = 1 << 24 };

/* What each container of a fixed array has for itself, such as its size. */
typedef struct {
  uint32_t width;
  variable *packed; /* has them side by side; NULL if there are many, and so a memory has them */
  uint32_t memory;
} container_field;

typedef struct container {
  const type *element, *key;
  const struct container *like; /* one that is copied to or from it */
  struct container *peer;       /* the next in a ring of all that copies link it to */
  const char *name;
  uint64_t capacity, largest_new;
  uint32_t address_width;
  uint32_t which_width; /* of collection.which; 0 unless it is one of several */
  bool tagged;          /* it can be cleared or resized, so `tags` says which elements exist */
  bool listed; /* of an associative array: `list` holds its addresses, and `tags` their positions */
  bool walked; /* something goes through its keys in order */
  bool deferred;     /* some `<=` writes an element */
  bool rebuilt;      /* of a queue: a copy needs room for the old contents and the new */
  bool of_processes; /* it is Verilator's set of an assertion's attempts, keyed by thread */
  bool has_default;  /* a pattern gives it one */
  bool refused;
  uint64_t wildcard_width; /* of the widest key */
  uint32_t data, tags, list;
  const key_index *index; /* NULL unless keys are longer than addresses */
  variable *ids;          /* how many IDs `index` has given out */
  container_field *head, *size, *generation;
  container_field *owned;    /* how many of those IDs are in its list, in use or not */
  container_field *created;  /* if it is walked: counts the keys that it has gained */
  container_field *fallback; /* NULL for zero */
} container;

/* One container, which may be one of a fixed array of them. */
typedef struct {
  const variable *variable; /* NULL after a refusal */
  const container *c;
  node_id which;  /* NO_NODE unless it is one of several */
  node_id exists; /* no index lies outside their array. If one does, it is empty and stays so */
} collection;

static inline uint32_t key_width(const collection *x) {
  return (uint32_t)x->c->key->width;
}

/* `names` is one or several, as in "min max". */
static inline bool is_method(const ast *a, const char *names) {
  return a->kind == AST_CMETHODHARD && is_among(a->name, names);
}

static inline bool method_begins(const ast *a, const char *start) {
  return a->kind == AST_CMETHODHARD && starts_with(a->name, start);
}

/* collection.c. The variable that is the container, or the array in which it lies; else NULL. */
variable *collection_owner(lowering *l, const ast *reference);

container_field *collection_add_field(lowering *l, variable *v, const char *role, uint32_t width);

/* `op` is the built-in loop that keeps the index into an array, or NULL. */
collection collection_find(lowering *l, ast *reference, builtin_loop *op);

node_id collection_get(lowering *l, const collection *x, const container_field *field);
void collection_set(lowering *l, const collection *x, const container_field *field, node_id value);
void collection_add(lowering *l, const collection *x, const container_field *field, node_id amount,
                    bool down);
void collection_clear(lowering *l, const collection *x);
node_id collection_default(lowering *l, const collection *x);
node_id collection_value(lowering *l, const collection *x, ast *a);

/* Whether the element at an address is of the present generation, and so exists. collection_read
 * gives its value, or else the default. */
node_id collection_holds(lowering *l, const collection *x, node_id address);
node_id collection_read(lowering *l, const collection *x, node_id address, node_id exists);
void collection_write(lowering *l, const collection *x, node_id condition, node_id address,
                      node_id value);

/* queue.c. Indices have 32 bits. */
node_id queue_size(lowering *l, const collection *x);
node_id queue_read(lowering *l, const collection *x, node_id index);
void queue_write(lowering *l, const collection *x, node_id condition, node_id index, node_id value);
void queue_resize(lowering *l, const collection *x, node_id size, const ast *at);
place queue_element(lowering *l, ast *a, const collection *x, bool written);
node_id queue_call(lowering *l, ast *a, const collection *x);
void queue_assign(lowering *l, const collection *x, ast *source);

/* Whether the source of an assignment holds only single values, and no other queue. */
bool queue_is_literal(const ast *source);

/* keyed.c */
place keyed_element(lowering *l, ast *a, const collection *x, bool written);
node_id keyed_call(lowering *l, ast *a, const collection *x);
void keyed_assign(lowering *l, const collection *x, ast *source);
void keyed_put(lowering *l, const collection *x, node_id key, node_id value, const ast *at);

/* The element's value, which is anything if it does not exist. */
node_id keyed_read(lowering *l, const collection *x, node_id key, node_id *exists);

/* What lies at a position in the list, or else among the IDs. */
typedef struct {
  node_id is_past, exists, address;
} listed_key;

listed_key keyed_at(lowering *l, const collection *x, node_id position);

/* For the address of an element, which may have been deleted. They hold until a key is created. */
node_id keyed_key(lowering *l, const collection *x, node_id address);
node_id keyed_still_holds(lowering *l, const collection *x, node_id address);

/* key_order.c */
typedef struct {
  node_id has_element, key, value;
  node_id is_over; /* there is no further element */
} ordered_element;

/* One round of a built-in loop over all elements, by rising keys as `order` compares them. */
ordered_element keyed_next_in_order(lowering *l, builtin_loop *op, const collection *x,
                                    const type *order);

/* The methods that step through the keys of an associative array. */
#define KEY_WALKS "first last next prev"

#endif
