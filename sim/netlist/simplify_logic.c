/* Rules for bitwise operators and multiplexers. */
#include "sim/netlist/simplify.h"
#include "sim/netlist/table.h"

typedef enum { IS_FALSE, IS_TRUE, IS_UNKNOWN } truth;

/* One-bit nodes whose values follow from a condition. */
enum { MOST_FACTS = 16, SEARCH_DEPTH = 3 };
typedef struct {
  uint32_t count;
  node_id nodes[MOST_FACTS];
  bool values[MOST_FACTS];
} facts;

static void learn(facts *f, node_id id, bool value) {
  if (f->count < MOST_FACTS) {
    f->nodes[f->count] = id;
    f->values[f->count++] = value;
  }
}

static facts facts_from(const netlist *n, node_id condition, bool value) {
  facts f = {0};
  learn(&f, condition, value);
  for (uint32_t i = 0; i < f.count; i++) {
    const node *x = &n->nodes[f.nodes[i]];
    if (x->op == OP_NOT) {
      learn(&f, x->args[0], !f.values[i]);
    } else if (x->op == (f.values[i] ? OP_AND : OP_OR)) {
      learn(&f, x->args[0], f.values[i]);
      learn(&f, x->args[1], f.values[i]);
    }
  }
  return f;
}

/* Whether both compare one value with different constants. */
static bool exclude_each_other(const netlist *n, const node *a, const node *b) {
  return a->op == OP_EQ && b->op == OP_EQ && a->args[0] == b->args[0] && a->args[1] != b->args[1] &&
         netlist_constant(n, a->args[1]) && netlist_constant(n, b->args[1]);
}

static truth decide(const netlist *n, const facts *f, node_id id, int depth) {
  const node *x = &n->nodes[id];
  for (uint32_t i = 0; i < f->count; i++) {
    if (f->nodes[i] == id)
      return f->values[i] ? IS_TRUE : IS_FALSE;
    if (f->values[i] && exclude_each_other(n, x, &n->nodes[f->nodes[i]]))
      return IS_FALSE;
  }
  if (depth == 0 || (x->op != OP_NOT && x->op != OP_AND && x->op != OP_OR && x->op != OP_MUX))
    return IS_UNKNOWN;
  truth a = decide(n, f, x->args[0], depth - 1);
  if (x->op == OP_MUX)
    return a == IS_UNKNOWN ? a : decide(n, f, x->args[a == IS_TRUE ? 1 : 2], depth - 1);
  if (x->op == OP_NOT)
    return a == IS_UNKNOWN ? a : a == IS_TRUE ? IS_FALSE : IS_TRUE;
  truth decisive = x->op == OP_OR ? IS_TRUE : IS_FALSE;
  truth b = a == decisive ? a : decide(n, f, x->args[1], depth - 1);
  return b == decisive || a == b ? b : IS_UNKNOWN;
}

/* The argument that `x` equals under the facts, or NO_NODE. */
static node_id passed_through(const netlist *n, const facts *f, const node *x) {
  if (x->op == OP_MUX) {
    truth select = decide(n, f, x->args[0], SEARCH_DEPTH);
    return select == IS_UNKNOWN ? NO_NODE : x->args[select == IS_TRUE ? 1 : 2];
  }
  if (x->width == 1 && (x->op == OP_AND || x->op == OP_OR))
    for (int i = 0; i < 2; i++)
      if (decide(n, f, x->args[i], SEARCH_DEPTH) == (x->op == OP_AND ? IS_TRUE : IS_FALSE))
        return x->args[1 - i];
  return NO_NODE;
}

static truth look_through(const netlist *n, node_id *x, node_id condition, bool value) {
  facts f = facts_from(n, condition, value);
  for (node_id inner = *x; inner; inner = passed_through(n, &f, &n->nodes[*x]))
    *x = inner;
  return netlist_width(n, *x) == 1 ? decide(n, &f, *x, SEARCH_DEPTH + 1) : IS_UNKNOWN;
}

node_id simplify_given(netlist *n, node_id x, node_id condition, bool value) {
  truth t = look_through(n, &x, condition, value);
  return t == IS_UNKNOWN ? x : netlist_add_const(n, 1, t == IS_TRUE);
}

bool simplify_is_fixed_given(const netlist *n, node_id x, node_id condition, bool value) {
  return look_through(n, &x, condition, value) != IS_UNKNOWN || netlist_constant(n, x);
}

static bool is_not_of(const netlist *n, node_id a, node_id b) {
  return n->nodes[a].op == OP_NOT && n->nodes[a].args[0] == b;
}

/* One side of a one-bit `and` matters only while the other is set, and of an `or`, while it is
 * clear. A chain of the same operator stays as it is, which keeps it shared. */
static node_id absorb(netlist *n, node x) {
  for (int i = 0; i < 2; i++) {
    node_id other = simplify_given(n, x.args[1 - i], x.args[i], x.op == OP_AND);
    if (netlist_constant(n, other) ||
        (other != x.args[1 - i] && n->nodes[x.args[1 - i]].op != x.op))
      return netlist_add_binary(n, x.op, x.args[i], other);
  }
  return NO_NODE;
}

static node_id simplify_and_or(netlist *n, node x) {
  node_id a = x.args[0];
  node_id b = x.args[1];
  bool is_and = x.op == OP_AND;
  if (netlist_is_zero(n, b))
    return is_and ? b : a;
  if (netlist_is_ones(n, b))
    return is_and ? a : b;
  if (a == b)
    return a;
  if (is_not_of(n, a, b) || is_not_of(n, b, a))
    return is_and ? netlist_add_const(n, x.width, 0) : netlist_add_ones(n, x.width);
  if (x.width == 1)
    return absorb(n, x);
  for (int i = 0; i < 2 && x.width <= 64; i++)
    if (!(n->table->known[x.args[i]].may & ~n->table->known[x.args[1 - i]].must))
      return x.args[is_and ? i : 1 - i];
  for (int i = 0; i < 2 && is_and; i++) {
    node mask = n->nodes[x.args[i]];
    if (mask.op == OP_SEXT && netlist_width(n, mask.args[0]) == 1)
      return netlist_add_mux(n, mask.args[0], x.args[1 - i], netlist_add_const(n, x.width, 0));
  }
  return NO_NODE;
}

static node_id simplify_xor(netlist *n, node x) {
  if (netlist_is_zero(n, x.args[1]))
    return x.args[0];
  if (netlist_is_ones(n, x.args[1]))
    return netlist_add_not(n, x.args[0]);
  if (x.args[0] == x.args[1])
    return netlist_add_const(n, x.width, 0);
  for (int i = 0; i < 2; i++) {
    node side = n->nodes[x.args[i]];
    if (side.op == OP_NOT)
      return netlist_add_not(n, netlist_add_binary(n, OP_XOR, side.args[0], x.args[1 - i]));
  }
  return NO_NODE;
}

static node_id mux_as_logic(netlist *n, node x) {
  node_id select = x.args[0];
  node_id yes = x.args[1];
  node_id no = x.args[2];
  if (x.width > 1)
    return netlist_is_zero(n, no) && netlist_is_ones(n, yes)
               ? netlist_add_resize(n, select, x.width, true)
               : NO_NODE;
  if (netlist_is_ones(n, yes))
    return netlist_add_or(n, select, no);
  if (netlist_is_zero(n, no))
    return netlist_add_and(n, select, yes);
  if (netlist_is_zero(n, yes))
    return netlist_add_and(n, netlist_add_not(n, select), no);
  if (netlist_is_ones(n, no))
    return netlist_add_or(n, netlist_add_not(n, select), yes);
  return NO_NODE;
}

/* Two nested multiplexers with an arm in common become one. Its select is often shared by many. */
static node_id merge_muxes(netlist *n, node x) {
  for (int outer = 1; outer <= 2; outer++) {
    node inner = n->nodes[x.args[outer]];
    node_id common = x.args[3 - outer];
    for (int arm = 1; inner.op == OP_MUX && arm <= 2; arm++) {
      if (inner.args[3 - arm] != common)
        continue;
      node_id enter = outer == 1 ? x.args[0] : netlist_add_not(n, x.args[0]);
      node_id take = arm == 1 ? inner.args[0] : netlist_add_not(n, inner.args[0]);
      return netlist_add_mux(n, netlist_add_and(n, enter, take), inner.args[arm], common);
    }
  }
  return NO_NODE;
}

static node_id simplify_mux(netlist *n, node x) {
  node_id select = x.args[0];
  if (netlist_constant(n, select))
    return x.args[netlist_is_zero(n, select) ? 2 : 1];
  if (x.args[1] == x.args[2])
    return x.args[1];
  if (n->nodes[select].op == OP_NOT)
    return netlist_add_mux(n, n->nodes[select].args[0], x.args[2], x.args[1]);
  node_id yes = simplify_given(n, x.args[1], select, true);
  node_id no = simplify_given(n, x.args[2], select, false);
  if (yes != x.args[1] || no != x.args[2])
    return netlist_add_mux(n, select, yes, no);
  node_id logic = mux_as_logic(n, x);
  return logic ? logic : merge_muxes(n, x);
}

node_id simplify_logic(netlist *n, node x) {
  node a = n->nodes[x.args[0]];
  if (x.op == OP_NOT)
    return a.op == OP_NOT ? a.args[0] : NO_NODE;
  if (x.op == OP_MUX)
    return simplify_mux(n, x);
  if (a.op == x.op && netlist_constant(n, a.args[1]) && netlist_constant(n, x.args[1]))
    return netlist_add_binary(n, x.op, a.args[0],
                              netlist_add_binary(n, x.op, a.args[1], x.args[1]));
  return x.op == OP_XOR ? simplify_xor(n, x) : simplify_and_or(n, x);
}
