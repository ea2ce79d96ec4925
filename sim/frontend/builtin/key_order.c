/* The keys of an associative array in order, for first, last, next, prev, %p and $writemem.
 *
 * A search *scans*: it looks at one key in each round, and keeps the nearest. After a few scans of
 * a long array that has gained no key, the search sorts a copy of its addresses. It then goes on in
 * the copy from where it last stopped, and passes over deleted keys. So a `foreach` takes n log n
 * rounds, and sorting never costs much more than the scans before it did.
 *
 * Each search in the source has its own copy, since other processes run between rounds. */
#include <sys/param.h>

#include "sim/frontend/builtin/collection.h"
#include "sim/frontend/execute/assign.h"

enum { FEW_KEYS = 16, SCANS_BEFORE_SORTING = 8 };

typedef struct {
  const collection *x;
  const type *order;
  bool falls;
  bool rewinds;                      /* it may have a bound, which may lie before its last result */
  variable *position, *found, *best; /* of a scan */
  variable *moves_back;              /* in the copy */
  /* The rest last from one search to the next. */
  variable *stamp, *size; /* of the array, in the last round */
  variable *scans;
  uint32_t copy; /* a memory with two interleaved halves, between which the runs are merged */
  variable *half, *count;
  variable *run;  /* the length of the sorted runs */
  variable *left; /* while sorting, the next of a left run; after that, where to go on */
  variable *out;
} search;

typedef struct {
  node_id ends, found, key;
} outcome;

static search search_create(lowering *l, builtin_loop *op, const collection *x, const type *order) {
  search s = {.x = x, .order = order};
  s.position = builtin_variable(l, op, 32, l->zero);
  s.found = builtin_variable(l, op, 1, l->zero);
  s.best = builtin_variable(l, op, key_width(x), l->zero);
  s.moves_back = builtin_variable(l, op, 1, l->one);
  s.stamp = builtin_variable(l, op, 32 + x->c->which_width, NO_NODE);
  s.size = builtin_variable(l, op, 32, NO_NODE);
  s.scans = builtin_variable(l, op, width_for(SCANS_BEFORE_SORTING), NO_NODE);
  s.half = builtin_variable(l, op, 1, NO_NODE);
  s.count = builtin_variable(l, op, 32, NO_NODE);
  s.run = builtin_variable(l, op, 32, NO_NODE);
  s.left = builtin_variable(l, op, 32, NO_NODE);
  s.out = builtin_variable(l, op, 32, NO_NODE);
  void **known = lowering_memo(l, MEMO_SORTED_KEYS, (uintptr_t)s.scans);
  if (!*known) {
    uint64_t keys = MIN(UINT64_C(1) << MIN(key_width(x), ADDRESS_WIDTH), MOST_KEYS);
    uint32_t copy = variable_add_memory(l, s.scans, "$sorted", x->c->address_width, 2 * keys);
    l->draft->memories[copy].origin = ORIGIN_CONTAINER;
    *known = arena_copy(&l->arena, &copy, sizeof copy);
  }
  s.copy = *(const uint32_t *)*known;
  return s;
}

static node_id is_below(lowering *l, node_id a, variable *b) {
  return apply(l, OP_LTU, a, read_variable(l, b));
}

static void set_if(lowering *l, node_id condition, variable *v, node_id value) {
  write_variable(l, v, choose(l, condition, resize(l, value, v->width), read_variable(l, v)));
}

static void count_if(lowering *l, node_id condition, variable *v) {
  write_variable(l, v, apply(l, OP_ADD, read_variable(l, v), resize(l, condition, v->width)));
}

static node_id has_copy(lowering *l, const search *s) {
  return apply_number(l, OP_EQ, read_variable(l, s->scans), SCANS_BEFORE_SORTING);
}

static node_id copied_at(lowering *l, const search *s, node_id index) {
  return read_word(l, s->copy, join(l, index, read_variable(l, s->half)));
}

/* Drops the copy if the array has gained a key, or lost most of them. A scan starts again if
 * another process has changed the array, since that moves keys in the list. */
static void notice_changes(lowering *l, const search *s) {
  const collection *x = s->x;
  node_id size = collection_get(l, x, x->c->size), stamp = collection_get(l, x, x->c->created);
  stamp = x->which ? join(l, stamp, x->which) : stamp;
  node_id is_thin = apply(l, OP_LTU, size, apply_number(l, OP_SHR, read_variable(l, s->count), 2));
  node_id drops =
      either(l, differs(l, stamp, read_variable(l, s->stamp)), both(l, has_copy(l, s), is_thin));
  node_id restarts = either(l, drops, differs(l, size, read_variable(l, s->size)));
  set_if(l, drops, s->scans, l->zero);
  set_if(l, restarts, s->position, l->zero);
  set_if(l, restarts, s->found, l->zero);
  write_variable(l, s->stamp, stamp);
  write_variable(l, s->size, size);
}

/* The last scan before sorting also makes the copy. */
static void scan(lowering *l, const search *s, listed_key k, node_id key, node_id takes) {
  node_id position = read_variable(l, s->position);
  set_if(l, takes, s->best, key);
  set_if(l, takes, s->found, l->one);
  set_if(l, invert(l, any(l, position)), s->count, l->zero);
  node_id is_last = apply_number(l, OP_EQ, read_variable(l, s->scans), SCANS_BEFORE_SORTING - 1);
  put_word_if(l, both(l, is_last, k.exists), s->copy, join(l, read_variable(l, s->count), l->zero),
              resize(l, k.address, s->x->c->address_width));
  count_if(l, k.exists, s->count);
  count_if(l, both(l, k.is_past, apply(l, OP_LTU, number(l, 32, FEW_KEYS), position)), s->scans);
  count_if(l, l->one, s->position);
  write_variable(l, s->run, l->one);
  write_variable(l, s->half, l->zero);
  write_variable(l, s->left, l->zero);
  write_variable(l, s->out, l->zero);
}

/* The two runs that are being merged. */
typedef struct {
  node_id right; /* as search.left */
  node_id has_left, has_right;
  node_id last; /* the position of the last element, if both are whole */
} run_pair;

static run_pair find_runs(lowering *l, const search *s) {
  node_id run = read_variable(l, s->run), out = read_variable(l, s->out);
  node_id left = read_variable(l, s->left);
  node_id last = apply(l, OP_OR, out, apply_number(l, OP_SUB, apply(l, OP_ADD, run, run), 1));
  node_id middle = apply(l, OP_SUB, apply_number(l, OP_ADD, last, 1), run);
  node_id right = apply(l, OP_ADD, middle, apply(l, OP_SUB, out, left));
  return (run_pair){right, apply(l, OP_LTU, left, middle),
                    both(l, invert(l, apply(l, OP_LTU, last, right)), is_below(l, right, s->count)),
                    last};
}

static void merge(lowering *l, const search *s, run_pair runs, node_id address, node_id is_left) {
  node_id out = read_variable(l, s->out), other = invert(l, read_variable(l, s->half));
  node_id next = apply_number(l, OP_ADD, out, 1);
  put_word_if(l, l->one, s->copy, join(l, out, other), address);
  write_variable(l, s->out, next);
  count_if(l, is_left, s->left);
  set_if(l, apply(l, OP_EQ, out, runs.last), s->left, next);
  node_id ends_pass = invert(l, is_below(l, next, s->count));
  set_if(l, ends_pass, s->run, apply_number(l, OP_SHL, read_variable(l, s->run), 1));
  set_if(l, ends_pass, s->half, other);
  set_if(l, ends_pass, s->left, l->zero);
  set_if(l, ends_pass, s->out, l->zero);
}

/* Moves back while the key before lies beyond the bound, then forward to one that does and exists.
 */
static outcome move(lowering *l, const search *s, node_id back, node_id address, node_id beyond) {
  node_id at = read_variable(l, s->left);
  node_id forward = both(l, invert(l, back), is_below(l, at, s->count));
  node_id found = both(l, forward, both(l, beyond, keyed_still_holds(l, s->x, address)));
  count_if(l, s->rewinds ? forward : both(l, forward, invert(l, found)), s->left);
  set_if(l, both(l, back, beyond), s->left, apply_number(l, OP_SUB, at, 1));
  write_variable(l, s->moves_back, both(l, back, beyond));
  return (outcome){.ends = either(l, found, invert(l, either(l, back, forward))), .found = found};
}

/* One round of the search for the first key beyond `bound`, or the first of all unless `bounded`. A
 * key may be a long string, so the three kinds of round share their two comparisons. */
static outcome search_round(lowering *l, const search *s, node_id bounded, node_id bound) {
  const collection *x = s->x;
  notice_changes(l, s);
  node_id scans = invert(l, has_copy(l, s));
  node_id sorts = both(l, has_copy(l, s), is_below(l, read_variable(l, s->run), s->count));
  node_id moves = invert(l, either(l, scans, sorts));
  node_id left = read_variable(l, s->left);
  node_id back =
      s->rewinds ? both(l, moves, both(l, read_variable(l, s->moves_back), any(l, left))) : l->zero;
  listed_key k = keyed_at(l, x, read_variable(l, s->position));
  run_pair runs = find_runs(l, s);
  node_id copied = copied_at(l, s, apply(l, OP_SUB, left, resize(l, back, 32)));
  node_id right = copied_at(l, s, runs.right);
  node_id key = keyed_key(l, x, choose(l, scans, resize(l, k.address, bits(l, copied)), copied));
  node_id rival = choose(l, scans, read_variable(l, s->best), keyed_key(l, x, right));
  node_id wins = value_precedes(l, s->order, key, rival, s->falls);
  node_id beyond = either(l, invert(l, bounded), value_precedes(l, s->order, bound, key, s->falls));

  branch b = branch_begin(l, scans);
  node_id nearer = either(l, invert(l, read_variable(l, s->found)), wins);
  scan(l, s, k, key, both(l, k.exists, both(l, nearer, beyond)));
  branch_end(l, &b);
  b = branch_begin(l, sorts);
  node_id is_left = both(l, runs.has_left, either(l, invert(l, runs.has_right), wins));
  merge(l, s, runs, choose(l, is_left, copied, right), is_left);
  branch_end(l, &b);
  b = branch_begin(l, moves);
  outcome moved = move(l, s, back, copied, beyond);
  branch_end(l, &b);
  return (outcome){either(l, both(l, scans, k.is_past), both(l, moves, moved.ends)),
                   choose(l, scans, read_variable(l, s->found), moved.found),
                   choose(l, scans, read_variable(l, s->best), key)};
}

/* A key that is one more than the last needs no search. */
ordered_element keyed_next_in_order(lowering *l, builtin_loop *op, const collection *x,
                                    const type *order) {
  search s = search_create(l, op, x, order);
  s.rewinds = true;
  variable *has_last = builtin_variable(l, op, 1, l->zero);
  variable *last = builtin_variable(l, op, key_width(x), l->zero);
  variable *guesses = builtin_variable(l, op, 1, l->zero);
  if (op->begins)
    return (ordered_element){0};
  node_id before = read_variable(l, last);
  node_id is_guess = order->kind == TYPE_BITS ? read_variable(l, guesses) : l->zero;
  branch b = branch_begin(l, invert(l, is_guess));
  outcome o = search_round(l, &s, read_variable(l, has_last), before);
  set_if(l, o.ends, s.position, l->zero);
  set_if(l, o.ends, s.found, l->zero);
  set_if(l, o.ends, s.moves_back, l->one);
  branch_end(l, &b);
  node_id key = choose(l, is_guess, apply_number(l, OP_ADD, before, 1), o.key);
  node_id exists;
  node_id value = keyed_read(l, x, key, &exists);
  node_id gives = choose(l, is_guess, both(l, exists, value_precedes(l, order, before, key, false)),
                         both(l, o.ends, o.found));
  set_if(l, gives, last, key);
  set_if(l, gives, has_last, l->one);
  write_variable(l, guesses, gives);
  return (ordered_element){gives, key, value,
                           .is_over =
                               both(l, invert(l, is_guess), both(l, o.ends, invert(l, o.found)))};
}

node_id loop_walk_keys(lowering *l, builtin_loop *op, ast *a) {
  ast *pin = ast_child(a, LIST_pinsp);
  collection x = collection_find(l, ast_child(a, LIST_fromp), op);
  if (!x.variable)
    return l->one;
  node_id from = builtin_operand(l, op, pin, key_width(&x));
  search s = search_create(l, op, &x, lowering_type(l, pin));
  if (op->begins)
    return NO_NODE;
  s.falls = is_method(a, "last prev");
  s.rewinds = is_method(a, "next prev");
  outcome o = search_round(l, &s, s.rewinds ? l->one : l->zero, from);
  write_variable(l, op->result, o.found);
  branch b = branch_begin(l, both(l, o.ends, o.found));
  assign_value(l, pin, o.key);
  branch_end(l, &b);
  return o.ends;
}
