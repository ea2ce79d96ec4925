/* `randc bit [2:0] x` with `x != 5` and `!used[x]` has the mask `8'b1101_1111 & ~used`. */
#include "sim/solve/device/ways.h"
#include "sim/solve/valuation.h"

enum { WIDEST = 10, WIDEST_TRIED_OUT = 5, MOST_VISITS = 512 };

typedef struct {
  sketch *sketch;
  node_id leaf;
  uint32_t width, size; /* of the variable, and of a mask */
  int visits_left;
} masker;

static node_id evaluate_mask(masker *m, node_id id) {
  uint32_t limbs[(1 << WIDEST) / 32] = {0};
  puzzle z = puzzle_of_terms(m->sketch->terms, &id, 1);
  valuation v = valuation_create(&z);
  for (uint32_t value = 0; value < m->size; value++) {
    *valuation_words(&v, 1) = value;
    limbs[value / 32] |= (uint32_t)valuation_satisfies(&v, z.hard) << value % 32;
  }
  valuation_destroy(&v);
  return netlist_add_limbs(m->sketch->logic, m->size, limbs);
}

static node_id try_each_value(masker *m, node_id id) {
  netlist *n = m->sketch->logic;
  node_id mask = NO_NODE;
  for (uint32_t value = 0; value < m->size; value++) {
    node_id bit =
        terms_replace(m->sketch->terms, id, m->leaf, netlist_add_const(n, m->width, value));
    mask = mask ? netlist_add_concat(n, bit, mask) : bit;
  }
  return mask;
}

static node_id mask_of_ranges(masker *m, const range_set *set) {
  netlist *n = m->sketch->logic;
  node_id mask = netlist_add_const(n, m->size, 0), ones = netlist_add_ones(n, m->size);
  for (const value_range *r = set->ranges; r < set->ranges + set->count; r++) {
    node_id is_there = netlist_add_not(n, r->is_void);
    node_id first = netlist_add_resize(n, is_there, m->size, r->low != r->high);
    node_id own = netlist_add_binary(n, OP_SHL, first, r->low);
    if (r->low != r->high)
      own =
          netlist_add_and(n, own, netlist_add_binary(n, OP_SHR, ones, netlist_add_not(n, r->high)));
    mask = netlist_add_or(n, mask, own);
  }
  return mask;
}

/* The state of which the term is the bit that the variable selects, or NO_NODE. */
static node_id selected_state(masker *m, const node *x) {
  const node *shift = &m->sketch->logic->nodes[x->args[0]];
  bool selects = x->op == OP_SLICE && !x->index && shift->op == OP_SHR && shift->args[1] == m->leaf;
  return selects && !terms_is_open(m->sketch->terms, shift->args[0]) ? shift->args[0] : NO_NODE;
}

/* NO_NODE if it would take too much logic. */
static node_id mask_of(masker *m, node_id id) {
  netlist *n = m->sketch->logic;
  node x = n->nodes[id];
  range_set set;
  if (!terms_is_open(m->sketch->terms, id))
    return netlist_add_resize(n, id, m->size, true);
  if (m->visits_left-- <= 0)
    return NO_NODE;
  if (!sketch_state_bits(m->sketch, id))
    return evaluate_mask(m, id);
  if (x.op == OP_NOT || x.op == OP_AND || x.op == OP_OR || x.op == OP_XOR) {
    x.width = m->size;
    for (uint32_t i = 0; i < op_table[x.op].arity; i++)
      if (!(x.args[i] = mask_of(m, x.args[i])))
        return NO_NODE;
    return netlist_add(n, x);
  }
  if (selected_state(m, &x))
    return netlist_add_resize(n, selected_state(m, &x), m->size, false);
  if (ranges_of_condition(&(range_axis){m->sketch, m->leaf, false}, id, &set))
    return mask_of_ranges(m, &set);
  return m->width <= WIDEST_TRIED_OUT ? try_each_value(m, id) : NO_NODE;
}

static node_id count_ones(netlist *n, node_id mask, uint32_t width) {
  uint32_t half = netlist_width(n, mask) / 2;
  if (half < 32)
    return netlist_add_resize(n, netlist_add_unary(n, OP_POPCOUNT, mask), width, false);
  return netlist_add_binary(n, OP_ADD, count_ones(n, netlist_add_slice(n, mask, 0, half), width),
                            count_ones(n, netlist_add_slice(n, mask, half, half), width));
}

/* The place of the set bit that has `index` others below it, found by halving. */
static node_id find_set_bit(netlist *n, node_id mask, node_id index) {
  node_id place = NO_NODE;
  for (uint32_t half = netlist_width(n, mask) / 2; half; half /= 2) {
    node_id low = netlist_add_slice(n, mask, 0, half);
    node_id below = count_ones(n, low, netlist_width(n, index));
    node_id is_high = netlist_add_not(n, netlist_add_binary(n, OP_LTU, index, below));
    index = netlist_add_mux(n, is_high, netlist_add_binary(n, OP_SUB, index, below), index);
    mask = netlist_add_mux(n, is_high, netlist_add_slice(n, mask, half, half), low);
    place = place ? netlist_add_concat(n, place, is_high) : is_high;
  }
  return place;
}

attempt draw_by_mask(sketch *s, const rule *rules, node_id leaf) {
  netlist *n = s->logic;
  uint32_t width = netlist_width(n, leaf);
  if (width > WIDEST)
    return (attempt){0};
  masker m = {s, leaf, width, 1U << width, MOST_VISITS};
  node_id mask = netlist_add_ones(n, m.size);
  rule *checked = NULL;
  array_each (r, rules) {
    node_id own = r->strength == RULE_HARD ? mask_of(&m, r->holds) : mask;
    if (own)
      mask = netlist_add_and(n, mask, own);
    else
      arrput(checked, *r);
  }
  node_id succeeds = netlist_add_any(n, mask);
  const rule **preferences = rules_by_priority(s->terms, rules);
  array_each (r, preferences) {
    node_id own = mask_of(&m, (*r)->holds), with = own ? netlist_add_and(n, mask, own) : mask;
    mask = netlist_add_mux(n, netlist_add_any(n, with), with, mask);
    if (!own)
      arrput(checked, **r);
  }
  node_id index = sketch_toss_below(s, count_ones(n, mask, 32), width + 1);
  return attempt_check(s, attempt_of_one(s, find_set_bit(n, mask, index), succeeds, true),
                       terms_variables(s->terms, &leaf, 1), checked);
}
