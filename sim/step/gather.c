/* The arms of nested branches are conjunctions that start alike. They are put back into a tree, in
 * which each condition chooses between the words of the arms below it. The arms' own conditions are
 * then never computed, and the two arms of an innermost branch take one operation together. */
#include "sim/step/gather.h"

#include "sim/netlist/build.h"

/* This bounds the time taken on a long chain of else-ifs. */
enum { MOST_TERMS = 64 };

/* One bit, and the terms of its conjunction that the tree has not yet tested. */
typedef struct {
  uint32_t count;
  node_id terms[MOST_TERMS];
} arm;

/* Stands for `constant ^ rest`. Constants are kept apart, since they combine at compile time. */
typedef struct {
  uint32_t constant;
  node_id rest; /* may be NO_NODE */
} sum;

static void list_terms(const netlist *n, node_id id, arm *a) {
  a->terms[a->count++] = id;
  for (uint32_t i = 0; i < a->count && a->count < MOST_TERMS;) {
    const node *x = &n->nodes[a->terms[i]];
    if (x->op != OP_AND) {
      i++;
      continue;
    }
    a->terms[i] = x->args[0];
    a->terms[a->count++] = x->args[1];
  }
}

static node_id condition_of(const netlist *n, node_id term) {
  return n->nodes[term].op == OP_NOT ? n->nodes[term].args[0] : term;
}

static uint32_t find_term(const netlist *n, const arm *a, node_id condition) {
  uint32_t at = 0;
  while (at < a->count && condition_of(n, a->terms[at]) != condition)
    at++;
  return at;
}

/* The condition that most of the arms in the set test. */
static node_id commonest(const netlist *n, const arm *arms, uint32_t set, uint32_t *most) {
  node_id best = NO_NODE;
  *most = 0;
  for (uint32_t rest = set; (uint32_t)__builtin_popcount(rest) > *most; rest &= rest - 1) {
    const arm *a = &arms[__builtin_ctz(rest)];
    for (uint32_t i = 0; i < a->count; i++) {
      uint32_t users = 0;
      for (uint32_t others = rest; others; others &= others - 1) {
        const arm *other = &arms[__builtin_ctz(others)];
        users += find_term(n, other, condition_of(n, a->terms[i])) < other->count;
      }
      best = users > *most ? condition_of(n, a->terms[i]) : best;
      *most = users > *most ? users : *most;
    }
  }
  return best;
}

static node_id xor_with(netlist *n, node_id a, node_id b) {
  return a && b ? netlist_add_binary(n, OP_XOR, a, b) : a ? a : b;
}

static node_id value_of(netlist *n, sum s) {
  return xor_with(n, s.rest, netlist_add_const(n, 32, s.constant));
}

/* `c ? K1 : K2` becomes `K2 ^ (c ? K1 ^ K2 : 0)`, and K2 joins the total's constant. */
static void add_choice(netlist *n, sum *total, node_id condition, sum yes, sum no) {
  uint32_t outside = no.rest ? yes.constant : no.constant;
  yes.constant ^= outside;
  no.constant ^= outside;
  total->constant ^= outside;
  total->rest =
      xor_with(n, total->rest, netlist_add_mux(n, condition, value_of(n, yes), value_of(n, no)));
}

static sum gather(netlist *n, arm *arms, uint32_t set) { // NOLINT(misc-no-recursion)
  sum total = {0};
  for (uint32_t rest = set; rest; rest &= rest - 1)
    total.constant |= arms[__builtin_ctz(rest)].count ? 0 : rest & -rest;
  for (set &= ~total.constant; set;) {
    uint32_t users;
    uint32_t sides[2] = {0, 0};
    node_id condition = commonest(n, arms, set, &users);
    for (uint32_t rest = set; rest; rest &= rest - 1) {
      arm *a = &arms[__builtin_ctz(rest)];
      uint32_t at = find_term(n, a, condition);
      if (at == a->count)
        continue;
      sides[a->terms[at] == condition] |= rest & -rest;
      a->terms[at] = a->terms[--a->count];
    }
    sum yes = gather(n, arms, sides[1]);
    add_choice(n, &total, condition, yes, gather(n, arms, sides[0]));
    set &= ~(sides[0] | sides[1]);
  }
  return total;
}

node_id gather_bits(netlist *n, const node_id bits[32]) {
  arm arms[32];
  uint32_t set = 0;
  for (uint32_t i = 0; i < 32; i++) {
    arms[i].count = 0;
    if (bits[i])
      list_terms(n, bits[i], &arms[i]);
    set |= (uint32_t)(bits[i] != NO_NODE) << i;
  }
  return value_of(n, gather(n, arms, set));
}
