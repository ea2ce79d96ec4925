/* Associative arrays. One with long keys, or whose keys are walked, is *listed*: its keys lie
 * together in no order, and each address holds the position of its key. A key exists if that
 * position is in use and holds it, so nothing needs clearing. */
#include "sim/frontend/assign.h"
#include "sim/frontend/collection.h"

static uint32_t key_width(const collection *x) {
  return (uint32_t)x->c->key->width;
}

/* `wildcard[k]` arrives with its key made into a string. */
static node_id evaluate_key(lowering *l, const collection *x, ast *a) {
  if (x->c->of_processes)
    return number(l, key_width(x), variable_frame_number(l));
  if (x->variable->type->is_wildcard && a && a->kind == AST_CVTPACKSTRING)
    a = ast_child(a, SLOT_lhsp);
  node_id key = evaluate(l, a);
  if (bits(l, key) > key_width(x))
    fail_if(l, any(l, apply_number(l, OP_SHR, key, key_width(x))), a,
            arena_printf(&l->scratch, "a key of %s is too long", x->variable->name));
  return resize(l, key, key_width(x));
}

/* The upper limbs of a key only displace it, so that neighbours share a page. */
static node_id address_of(lowering *l, node_id key) {
  if (bits(l, key) <= ADDRESS_WIDTH)
    return key;
  key = resize(l, key, 32 * limb_count(bits(l, key)));
  node_id hash = number(l, 32, 0);
  for (uint32_t lsb = bits(l, key) - 32; lsb > 0; lsb -= 32) {
    hash = apply_number(l, OP_MUL, apply(l, OP_XOR, hash, slice(l, key, lsb, 32)), 0x9e3779b1);
    hash = apply(l, OP_XOR, hash, apply_number(l, OP_SHR, hash, 15));
  }
  return apply(l, OP_ADD, hash, slice(l, key, 0, 32));
}

typedef struct {
  node_id key, address, exists;
  node_id position, taken; /* of a listed array; `taken`: by this key or another */
} entry;

static entry look_up(lowering *l, const collection *x, node_id key) {
  entry e = {.key = key, .address = address_of(l, key)};
  if (!x->c->listed) {
    e.exists = collection_holds(l, x, e.address);
    return e;
  }
  e.position = read_word(l, x->c->tags, e.address);
  node_id holder = read_word(l, x->c->keys, e.position);
  node_id used = apply(l, OP_LTU, e.position, read_variable(l, x->c->size));
  e.exists = both(l, used, apply(l, OP_EQ, holder, key));
  e.taken = both(l, used, apply(l, OP_EQ, address_of(l, holder), e.address));
  return e;
}

/* Gives the entry this value, if it does not exist. */
static void create(lowering *l, const collection *x, const entry *e, node_id value, const ast *at) {
  node_id absent = invert(l, e->exists);
  if (x->c->listed) {
    node_id size = read_variable(l, x->c->size);
    const char *name = x->variable->name;
    fail_if(l, both(l, absent, e->taken), at,
            arena_printf(&l->scratch, "two keys of %s have the same 32-bit hash", name));
    fail_if(l, both(l, absent, apply_number(l, OP_EQ, size, MOST_KEYS)), at,
            arena_printf(&l->scratch, "%s would have more than %d keys", name, MOST_KEYS));
    put_word_if(l, absent, x->c->keys, size, e->key);
    put_word_if(l, absent, x->c->tags, e->address, size);
  }
  collection_write(l, x, absent, e->address, value);
  collection_add(l, x, x->c->size, absent, false);
}

void keyed_put(lowering *l, const collection *x, node_id key, node_id value, const ast *at) {
  entry e = look_up(l, x, resize(l, key, key_width(x)));
  create(l, x, &e, value, at);
  put_word_if(l, e.exists, x->c->data, e.address, value);
}

place keyed_element(lowering *l, ast *a, const collection *x, bool written) {
  entry e = look_up(l, x, evaluate_key(l, x, ast_child(a, SLOT_bitp)));
  if (!written)
    return place_of_value(l, collection_read(l, x, e.address, e.exists));
  create(l, x, &e, read_variable(l, x->c->fallback), a);
  return place_in_memory(l, x->c->data, e.address, l->one);
}

/* The last key of a list takes the place of the one that goes. */
static void erase(lowering *l, const collection *x, const entry *e) {
  collection_add(l, x, x->c->size, e->exists, true);
  if (!x->c->listed) {
    put_word(l, x->c->tags, e->address, number(l, 32, 0));
    return;
  }
  node_id last = read_word(l, x->c->keys, read_variable(l, x->c->size));
  put_word_if(l, e->exists, x->c->keys, e->position, last);
  put_word_if(l, e->exists, x->c->tags, address_of(l, last), e->position);
}

node_id keyed_call(lowering *l, ast *a, const collection *x) {
  if (!is_method(a, "exists") && !is_method(a, "erase"))
    return NO_NODE;
  entry e = look_up(l, x, evaluate_key(l, x, ast_child(a, SLOT_pinsp)));
  if (is_method(a, "erase"))
    erase(l, x, &e);
  return e.exists;
}

void keyed_assign(lowering *l, const collection *x, ast *source) {
  if (source->kind == AST_SETASSOC || source->kind == AST_SETWILDCARD) {
    node_id key = evaluate_key(l, x, ast_child(source, SLOT_keyp));
    node_id value = collection_value(l, x, ast_child(source, SLOT_valuep));
    keyed_assign(l, x, ast_child(source, SLOT_lhsp));
    keyed_put(l, x, key, value, source);
  } else if (source->kind == AST_CONSASSOC || source->kind == AST_CONSWILDCARD ||
             source->kind == AST_CRESET) {
    ast *fallback = ast_child(source, SLOT_defaultp);
    write_variable(l, x->c->fallback, fallback ? collection_value(l, x, fallback) : l->zero);
    collection_clear(l, x);
  } else {
    lowering_refuse(l, source, "a copy of a whole associative array");
  }
}

bool keyed_walks(const ast *a) {
  return is_method(a, "first") || is_method(a, "last") || is_method(a, "next") ||
         is_method(a, "prev");
}

/* Looks through all the keys for the nearest. */
node_id routine_walk_keys(lowering *l, routine *r, ast *a) {
  ast *pin = ast_child(a, SLOT_pinsp);
  collection x = collection_find(l, ast_child(a, SLOT_fromp), r);
  if (!x.variable)
    return l->one;
  const type *t = lowering_type(l, pin);
  bool bounded = is_method(a, "next") || is_method(a, "prev");
  bool falls = is_method(a, "last") || is_method(a, "prev");
  node_id from = routine_operand(l, r, pin, key_width(&x));
  variable *best = routine_variable(l, r, key_width(&x), l->zero);
  variable *found = routine_variable(l, r, 1, l->zero);
  if (r->begins)
    return NO_NODE;
  node_id ends = invert(l, apply(l, OP_LTU, r->round, read_variable(l, x.c->size)));
  node_id key = read_word(l, x.c->keys, r->round);
  node_id nearer = either(l, invert(l, read_variable(l, found)),
                          value_precedes(l, t, key, read_variable(l, best), falls));
  node_id takes = both(l, both(l, invert(l, ends), nearer),
                       bounded ? value_precedes(l, t, from, key, falls) : l->one);
  write_variable(l, best, choose(l, takes, key, read_variable(l, best)));
  write_variable(l, found, either(l, takes, read_variable(l, found)));
  write_variable(l, r->result, read_variable(l, found));
  branch b = branch_begin(l, both(l, ends, read_variable(l, found)));
  assign_value(l, pin, read_variable(l, best));
  branch_else(l, &b);
  branch_end(l, &b);
  return ends;
}
