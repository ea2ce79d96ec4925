/* Associative arrays. An element's address is its key, or for a long key its ID in a key_index.
 *
 * An array on which the design calls first(), next() and so on is *listed*: `list` holds the
 * addresses in use, in no order, and `tags` has the position of each in it. An element exists if
 * that position is below the size and holds its address, so nothing needs clearing.
 *
 * An array with long keys is listed too. The IDs of deleted elements follow the others in the list,
 * and new keys reuse them. But after `m[a] <= 1; m.delete(a); m[b] = 2;` the NBA must not land on
 * m[b], so an array that `<=` writes has no list, and each ID stays with its key. */
#include "sim/frontend/builtin/collection.h"
#include "sim/frontend/builtin/text.h"
#include "sim/frontend/builtin/wildcard_key.h"

static node_id evaluate_key(lowering *l, const collection *x, ast *a) {
  if (x->c->of_processes)
    return number(l, key_width(x), variable_frame_number(l));
  node_id key = evaluate_to_keep(l, x->variable->type->is_wildcard ? wildcard_key(a) : a);
  if (bits(l, key) > key_width(x))
    fail_if(l, any(l, apply_number(l, OP_SHR, key, key_width(x))), a,
            arena_printf(&l->scratch, "a key of %s is too long", x->variable->name));
  return resize(l, key, key_width(x));
}

typedef struct {
  node_id address, exists;
  node_id position;  /* in a listed array */
  key_search search; /* for a long key */
} entry;

static node_id list_address(lowering *l, const collection *x, node_id position) {
  return join(l, position, x->which);
}

static node_id listed_at(lowering *l, const collection *x, node_id position) {
  return read_word(l, x->c->list, list_address(l, x, position));
}

static entry look_up(lowering *l, const collection *x, node_id key) {
  key = x->which ? join(l, x->which, key) : key;
  entry e = {.address = key};
  if (x->c->index) {
    e.search = key_index_search(l, x->c->index, key);
    e.address = e.search.id;
  }
  if (x->c->listed) {
    e.position = read_word(l, x->c->tags, e.address);
    e.exists = apply(l, OP_LTU, e.position, collection_get(l, x, x->c->size));
  } else {
    e.exists = collection_holds(l, x, e.address);
  }
  if (x->c->index)
    e.exists = both(l, e.exists, any(l, e.address));
  else if (x->c->listed)
    e.exists = both(l, e.exists, apply(l, OP_EQ, listed_at(l, x, e.position), key));
  return e;
}

static void list_at(lowering *l, const collection *x, node_id condition, node_id position,
                    node_id address) {
  condition = both(l, condition, x->exists);
  put_word_if(l, condition, x->c->list, list_address(l, x, position), address);
  put_word_if(l, condition, x->c->tags, address, position);
}

static void check_count(lowering *l, const collection *x, node_id grows, node_id count,
                        const ast *at) {
  fail_if(l, both(l, grows, apply_number(l, OP_EQ, count, MOST_KEYS)), at,
          arena_printf(&l->scratch, "%s would have more than %d keys%s", x->variable->name,
                       MOST_KEYS, x->c->listed ? "" : ", counting those that were deleted"));
}

/* Finds an ID for an element that does not exist, and clears the way for it at the list's end. */
static void claim_id(lowering *l, const collection *x, entry *e, const ast *at) {
  node_id size = collection_get(l, x, x->c->size);
  node_id ids = read_variable(l, x->c->ids);
  node_id spare = x->c->listed ? listed_at(l, x, size) : size;
  node_id owned = x->c->owned ? collection_get(l, x, x->c->owned) : ids;
  node_id reuses = x->c->listed ? apply(l, OP_LTU, size, owned) : l->zero;
  node_id known = any(l, e->address);
  node_id is_new = both(l, x->exists, invert(l, known));
  node_id grows = both(l, is_new, invert(l, reuses));
  check_count(l, x, grows, ids, at);
  fail_if(l, both(l, is_new, invert(l, e->search.has_room)), at,
          arena_printf(&l->scratch, "the hash tables of %s have no room for this key",
                       x->variable->name));
  node_id fresh = apply_number(l, OP_ADD, ids, 1);
  e->address = choose(l, known, e->address, choose(l, reuses, spare, fresh));
  key_index_assign(l, x->c->index, is_new, &e->search, e->address);
  write_variable(l, x->c->ids, choose(l, grows, fresh, ids));
  if (x->c->owned)
    collection_add(l, x, x->c->owned, grows, false);
  if (x->c->listed)
    list_at(l, x, both(l, known, invert(l, e->exists)), e->position, spare);
}

/* Gives the entry this value, if it does not exist. */
static void create(lowering *l, const collection *x, entry *e, node_id value, const ast *at) {
  node_id absent = invert(l, e->exists);
  if (x->c->index)
    claim_id(l, x, e, at);
  if (x->c->listed) {
    node_id size = collection_get(l, x, x->c->size);
    if (!x->c->index)
      check_count(l, x, absent, size, at);
    list_at(l, x, absent, size, e->address);
  }
  collection_write(l, x, absent, e->address, value);
  collection_add(l, x, x->c->size, absent, false);
  if (x->c->created)
    collection_add(l, x, x->c->created, absent, false);
}

void keyed_put(lowering *l, const collection *x, node_id key, node_id value, const ast *at) {
  entry e = look_up(l, x, resize(l, key, key_width(x)));
  create(l, x, &e, value, at);
  put_word_if(l, e.exists, x->c->data, e.address, value);
}

place keyed_element(lowering *l, ast *a, const collection *x, bool written) {
  entry e = look_up(l, x, evaluate_key(l, x, ast_child(a, LIST_bitp)));
  if (!written)
    return place_of_value(l, collection_read(l, x, e.address, e.exists));
  create(l, x, &e, collection_default(l, x), a);
  return place_in_memory(l, x->c->data, e.address, x->exists);
}

/* In a list, the last address moves into the gap. */
static void erase(lowering *l, const collection *x, const entry *e) {
  collection_add(l, x, x->c->size, e->exists, true);
  if (!x->c->listed) {
    put_word_if(l, x->exists, x->c->tags, e->address, number(l, 32, 0));
    return;
  }
  node_id size = collection_get(l, x, x->c->size);
  list_at(l, x, e->exists, e->position, listed_at(l, x, size));
  if (x->c->index)
    list_at(l, x, e->exists, size, e->address);
}

void keyed_assign(lowering *l, const collection *x, ast *source) {
  if (source->kind == AST_SETASSOC || source->kind == AST_SETWILDCARD) {
    node_id key = evaluate_key(l, x, ast_child(source, LIST_keyp));
    node_id value = collection_value(l, x, ast_child(source, LIST_valuep));
    keyed_assign(l, x, ast_child(source, LIST_lhsp));
    keyed_put(l, x, key, value, source);
  } else if (source->kind == AST_CONSASSOC || source->kind == AST_CONSWILDCARD ||
             source->kind == AST_CRESET) {
    ast *fallback = ast_child(source, LIST_defaultp);
    if (x->c->fallback)
      collection_set(l, x, x->c->fallback, fallback ? collection_value(l, x, fallback) : l->zero);
    collection_clear(l, x);
  } else {
    lowering_refuse(l, source, "a copy of a whole associative array");
  }
}

static node_id key_of(lowering *l, const collection *x, node_id address) {
  return x->c->index ? read_word(l, x->c->index->keys, address) : address;
}

listed_key keyed_at(lowering *l, const collection *x, node_id position) {
  node_id count = x->c->listed ? collection_get(l, x, x->c->size) : read_variable(l, x->c->ids);
  listed_key k = {.is_past = invert(l, apply(l, OP_LTU, position, count))};
  k.address = x->c->listed ? listed_at(l, x, position) : apply_number(l, OP_ADD, position, 1);
  k.exists = both(l, invert(l, k.is_past), collection_holds(l, x, k.address));
  if (x->which && !x->c->listed) {
    node_id owner = slice(l, key_of(l, x, k.address), key_width(x), bits(l, x->which));
    k.exists = both(l, k.exists, apply(l, OP_EQ, owner, x->which));
  }
  return k;
}

node_id keyed_key(lowering *l, const collection *x, node_id address) {
  return resize(l, key_of(l, x, address), key_width(x));
}

node_id keyed_still_holds(lowering *l, const collection *x, node_id address) {
  if (!x->c->listed)
    return collection_holds(l, x, address);
  listed_key k = keyed_at(l, x, read_word(l, x->c->tags, address));
  return both(l, k.exists, apply(l, OP_EQ, k.address, address));
}

node_id keyed_read(lowering *l, const collection *x, node_id key, node_id *exists) {
  entry e = look_up(l, x, key);
  *exists = e.exists;
  return read_word(l, x->c->data, e.address);
}

node_id keyed_call(lowering *l, ast *a, const collection *x) {
  if (is_method(a, METHOD_KEY_AT) && x->c->listed)
    return keyed_key(l, x, keyed_at(l, x, resize(l, evaluate_child(l, a, LIST_pinsp), 32)).address);
  if (!is_method(a, "exists erase"))
    return NO_NODE;
  entry e = look_up(l, x, evaluate_key(l, x, ast_child(a, LIST_pinsp)));
  if (is_method(a, "erase"))
    erase(l, x, &e);
  return e.exists;
}
