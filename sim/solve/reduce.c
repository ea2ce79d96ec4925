#include "sim/solve/reduce.h"

#include "sim/netlist/known.h"

/* A round takes every other link out of a chain such as `a[i] == a[i - 1] + 1`. */
enum { MOST_ROUNDS = 24 };

/* The definitions of a round do not use each other. */
enum { IS_DEFINED = 1, IS_USED = 2, IS_WEIGHTED = 4 };

typedef struct {
  term_store *terms;
  const rule *rules;
  uint8_t *marks; /* for each variable that the round began with */
  replacement *changes;
} reduction;

static uint8_t *mark_of(reduction *r, node_id leaf) {
  if (!r->marks) {
    r->marks = arena_new(&r->terms->logic->arena, uint8_t, array_count(r->terms->heights));
    array_each (dist, r->rules) {
      node_id *weighted = dist->items ? rules_variables(r->terms, dist, 1) : NULL;
      array_each (id, weighted)
        *mark_of(r, *id) |= IS_WEIGHTED;
    }
  }
  return &r->marks[r->terms->logic->nodes[leaf].index];
}

/* A variable that follows from others is in effect drawn last. */
static bool may_define(reduction *r, node_id leaf, node_id value) {
  uint8_t marks = *mark_of(r, leaf);
  if (marks & (IS_DEFINED | IS_USED))
    return false;
  if (!terms_is_open(r->terms, value))
    return true;
  if (marks & IS_WEIGHTED || terms_height(r->terms, leaf))
    return false;
  node_id *used = terms_variables(r->terms, &value, 1);
  array_each (id, used)
    if (*id == leaf || *mark_of(r, *id) & IS_DEFINED)
      return false;
  array_each (id, used)
    *mark_of(r, *id) |= IS_USED;
  return true;
}

/* A slice, or `x & 3`, which is how `x % 4` comes. */
static bool is_field(const netlist *n, const node *x, uint32_t *lsb, uint32_t *width) {
  uint64_t mask = 0;
  *lsb = x->index;
  *width = x->width;
  if (x->op != OP_AND || !netlist_as_u64(n, x->args[1], &mask))
    return x->op == OP_SLICE;
  *width = bit_length(mask);
  return mask && mask == low_mask(*width);
}

/* Only a variable's lowest or highest bits are defined, so that its rest still is one number. A
 * randc stays whole, since it is an index into the values that it has had. */
static bool define_field(reduction *r, node_id side, node_id value) {
  term_store *t = r->terms;
  netlist *n = t->logic;
  uint32_t lsb = 0, width = 0, inner = 0;
  if (n->nodes[side].op == OP_ZEXT)
    side = n->nodes[side].args[0];
  node x = n->nodes[side];
  node_id leaf =
      is_field(n, &x, &lsb, &width) ? terms_wired_variable(t, x.args[0], &inner) : NO_NODE;
  if (!leaf || inner || terms_height(t, leaf) == HEIGHT_CYCLIC)
    return false;
  uint32_t whole = netlist_width(n, leaf);
  if (width >= whole || (lsb && lsb + width != whole) || !may_define(r, leaf, value))
    return false;
  node_id rest = terms_add_variable(t, whole - width, terms_height(t, leaf));
  value = netlist_add_slice(n, value, 0, width);
  *mark_of(r, leaf) |= IS_DEFINED;
  arrput(r->changes, ((replacement){leaf, lsb ? netlist_add_concat(n, value, rest)
                                              : netlist_add_concat(n, rest, value)}));
  return true;
}

/* The rule stays, and says what more it needs: that `len + 1` fits into `size`. */
static bool define_whole(reduction *r, node_id side, node_id value) {
  netlist *n = r->terms->logic;
  uint32_t lsb = 0;
  node_id leaf = terms_wired_variable(r->terms, side, &lsb);
  if (!leaf || !may_define(r, leaf, value))
    return false;
  *mark_of(r, leaf) |= IS_DEFINED;
  arrput(r->changes,
         ((replacement){leaf, netlist_add_slice(n, value, lsb, netlist_width(n, leaf))}));
  return true;
}

static void find_definition(reduction *r, node_id holds) {
  netlist *n = r->terms->logic;
  bool is_negated = n->nodes[holds].op == OP_NOT;
  node_id id = is_negated ? n->nodes[holds].args[0] : holds;
  node x = n->nodes[id];
  node_id a = x.args[0], b = x.args[1];
  if (x.op == OP_STATE || x.op == OP_SLICE) {
    a = id;
    b = netlist_add_const(n, 1, !is_negated);
  } else if (x.op != (is_negated ? OP_XOR : OP_EQ)) {
    return;
  }
  if (!define_whole(r, a, b) && !define_whole(r, b, a) && !define_field(r, a, b))
    define_field(r, b, a);
}

rule *reduce_rules(term_store *t, const rule *rules, node_id *outputs) {
  rule *left = rules_split(t, rules);
  for (int round = 0; round < MOST_ROUNDS; round++) {
    reduction r = {t, .rules = left};
    array_each (each, left)
      if (each->strength == RULE_HARD && !each->items)
        find_definition(&r, each->holds);
    if (!r.changes)
      break;
    left = rules_split(t, rules_substitute(t, left, r.changes, arrlenu(r.changes), outputs));
    arrfree(r.changes);
  }
  return left;
}
