#include <math.h>

#include "sim/netlist/known.h"
#include "sim/solve/device/ways.h"

/* Rules such as `x != a` double the ranges. Past so many, checking them is far cheaper. */
enum { FEW_RANGES = 4 };
enum { MOST_DEALT = 64 };

/* ---- The values that rules allow ---- */

typedef struct {
  range_set set;
  uint32_t count_bits; /* see sketch_toss_below */
} allowance;

static uint32_t width_of(const range_axis *axis) {
  return netlist_width(axis->sketch->logic, axis->leaf);
}

static bool narrow(const range_axis *axis, range_set *set, node_id holds, bool may_overlap) {
  range_set own;
  return ranges_of_condition(axis, holds, &own) && (may_overlap || !own.overlaps) &&
         ranges_intersect(axis, set, &own, max_u32(FEW_RANGES, max_u32(set->count, own.count)));
}

/* Enough for the count of any part of the set, if its ends tell. */
static uint32_t count_bits(const range_axis *axis, const range_set *set) {
  uint32_t width = width_of(axis);
  uint64_t total = 0, size = 0;
  for (uint32_t i = 0; i < set->count; i++) {
    if (!netlist_as_u64(axis->sketch->logic, range_size(axis, set->ranges[i], width + 1), &size) ||
        __builtin_add_overflow(total, size, &total))
      return UINT32_MAX;
  }
  return max_u32(bit_length(total), 1);
}

/* Rules without state go first, since their ranges fold. */
static allowance apply_hard(const range_axis *axis, const rule *rules, bool may_overlap,
                            rule **checked) {
  allowance a = {ranges_whole(axis), UINT32_MAX};
  for (int has_state = 0; has_state < 2; has_state++)
    array_each (r, rules) {
      if (r->strength != RULE_HARD || (sketch_state_bits(axis->sketch, r->holds) > 0) != has_state)
        continue;
      if (!narrow(axis, &a.set, r->holds, may_overlap))
        arrput(*checked, *r);
      if (!a.set.overlaps)
        a.count_bits = min_u32(a.count_bits, count_bits(axis, &a.set));
    }
  return a;
}

static void apply_preferences(const range_axis *axis, const rule *rules, range_set *set,
                              rule **checked) {
  netlist *n = axis->sketch->logic;
  const rule **preferences = rules_by_priority(axis->sketch->terms, rules);
  array_each (r, preferences) {
    range_set with = *set;
    if (!narrow(axis, &with, (*r)->holds, true)) {
      arrput(*checked, **r);
      continue;
    }
    node_id is_kept = ranges_have_any(axis, &with), one = netlist_add_const(n, 1, 1);
    for (uint32_t i = 0; i < max_u32(set->count, with.count); i++) {
      value_range *old = &set->ranges[i], *new = &with.ranges[i];
      value_range *missing = i >= set->count ? old : i >= with.count ? new : NULL;
      if (missing) {
        *missing = missing == old ? *new : *old;
        missing->is_void = one;
      }
      *old = range_choose(n, is_kept, *new, *old);
    }
    set->count = max_u32(set->count, with.count);
    set->overlaps = with.overlaps;
  }
}

/* ---- Numbering them ---- */

static node_id size_or_zero(const range_axis *axis, value_range r, uint32_t width) {
  netlist *n = axis->sketch->logic;
  node_id empty = range_is_empty(axis, r);
  return r.low == r.high ? netlist_add_resize(n, netlist_add_not(n, empty), width, false)
                         : netlist_add_mux(n, empty, netlist_add_const(n, width, 0),
                                           range_size(axis, r, width));
}

/* As wide as the variable, where that is enough for all but the whole. */
static node_id count_values(const range_axis *axis, allowance *a) {
  netlist *n = axis->sketch->logic;
  const range_set *set = &a->set;
  uint32_t width = width_of(axis) + (set->overlaps ? bit_length(set->count) : 0);
  a->count_bits = min_u32(set->overlaps ? count_bits(axis, set) : a->count_bits, width);
  if (set->count == 1)
    return range_size(axis, set->ranges[0], width);
  node_id total = netlist_add_const(n, width, 0);
  for (uint32_t i = 0; i < set->count; i++)
    total = netlist_add_binary(n, OP_ADD, total, size_or_zero(axis, set->ranges[i], width));
  return total;
}

/* `is_in` gets, for each range, whether the index lies in it, given that no earlier one has it. */
static node_id value_at(const range_axis *axis, const range_set *set, node_id index,
                        node_id *is_in) {
  netlist *n = axis->sketch->logic;
  uint32_t width = netlist_width(n, index);
  node_id values[MOST_RANGES], value = netlist_add_const(n, width_of(axis), 0);
  for (uint32_t i = 0; i < set->count; i++) {
    value_range r = set->ranges[i];
    node_id last = netlist_add_binary(n, OP_SUB, r.high, r.low);
    node_id is_past =
        netlist_add_binary(n, OP_LTU, netlist_add_resize(n, last, width, false), index);
    is_in[i] = netlist_add_not(n, netlist_add_or(n, range_is_empty(axis, r), is_past));
    node_id offset = netlist_add_slice(n, index, 0, width_of(axis));
    values[i] = r.low == r.high ? r.low : netlist_add_binary(n, OP_ADD, r.low, offset);
    index = netlist_add_binary(n, OP_SUB, index, size_or_zero(axis, r, width));
  }
  for (uint32_t i = set->count; i-- > 0;)
    value = i + 1 == set->count ? values[i] : netlist_add_mux(n, is_in[i], values[i], value);
  return value;
}

/* A value that several ranges have counts only if it was taken from the first of them. */
static node_id is_from_first(const range_axis *axis, const range_set *set, node_id value,
                             const node_id *is_in) {
  netlist *n = axis->sketch->logic;
  node_id holds = netlist_add_const(n, 1, 1);
  for (uint32_t i = set->count - 1; i-- > 0;) {
    node_id lacks = netlist_add_not(n, range_contains(axis, set->ranges[i], value));
    holds = netlist_add_or(n, is_in[i], netlist_add_and(n, lacks, holds));
  }
  return holds;
}

attempt draw_by_ranges(const range_axis *axis, const rule *rules) {
  sketch *s = axis->sketch;
  rule *checked = NULL;
  node_id is_in[MOST_RANGES];
  allowance a = apply_hard(axis, rules, true, &checked);
  apply_preferences(axis, rules, &a.set, &checked);
  node_id count = count_values(axis, &a), succeeds = ranges_have_any(axis, &a.set);
  node_id value = value_at(axis, &a.set, sketch_toss_below(s, count, a.count_bits), is_in);
  if (a.set.overlaps && a.set.count)
    succeeds = netlist_add_and(s->logic, succeeds, is_from_first(axis, &a.set, value, is_in));
  return attempt_check(s, attempt_of_one(s, value, succeeds, !a.set.overlaps),
                       terms_variables(s->terms, &axis->leaf, 1), checked);
}

/* ---- Dists ---- */

/* A range of an item, whose mass is its weight times its size times its factor. */
typedef struct {
  value_range range;
  node_id weight, size;
  double factor;
} share;

/* Returns false if the mass would take a division in the lane. */
static bool add_share(const range_axis *axis, share **shares, const dist_item *item,
                      value_range r) {
  netlist *n = axis->sketch->logic;
  uint32_t width = netlist_width(n, r.low);
  share made = {r, item->weight, size_or_zero(axis, r, r.low == r.high ? 1 : width + 1), 1};
  value_range all = {item->low, item->high, netlist_add_const(n, 1, 0)};
  uint64_t size = 0, own = 0;
  bool has_size = netlist_as_u64(n, range_size(axis, all, netlist_width(n, all.low) + 1), &size);
  bool is_whole = (r.low == all.low && r.high == all.high) ||
                  (has_size && netlist_as_u64(n, made.size, &own) && own == size);
  if (item->is_shared && is_whole)
    made.size = netlist_add_not(n, range_is_empty(axis, r));
  else if (item->is_shared)
    made.factor = has_size ? 1 / (double)size : 0;
  if (!netlist_is_zero(n, item->weight))
    arrput(*shares, made);
  return made.factor > 0;
}

static bool pick_at_import(sketch *s, const share *shares, node_id *is_up_to) {
  double *masses = NULL;
  uint64_t weight = 0, size = 0;
  array_each (each, shares)
    if (netlist_as_u64(s->logic, each->weight, &weight) &&
        netlist_as_u64(s->logic, each->size, &size) && size)
      arrput(masses, (double)weight * (double)size * each->factor);
  bool are_known = arrlenu(masses) == arrlenu(shares);
  if (are_known)
    sketch_toss_weighted(s, masses, is_up_to);
  arrfree(masses);
  return are_known;
}

/* Returns whether there is anything to pick, or NO_NODE if a factor is not 1. */
static node_id pick_in_lane(sketch *s, const share *shares, node_id *is_up_to) {
  netlist *n = s->logic;
  uint32_t bits = 0, count = array_count(shares);
  array_each (each, shares) {
    uint32_t size_bits = sketch_used_bits(s, each->size);
    bits = max_u32(bits, sketch_used_bits(s, each->weight) + (size_bits > 1 ? size_bits : 0));
    if (each->factor != 1)
      return NO_NODE;
  }
  bits += bit_length(count - 1);
  node_id total = netlist_add_const(n, bits + 1, 0);
  for (uint32_t i = 0; i < count; i++) {
    node_id weight = netlist_add_resize(n, shares[i].weight, bits + 1, false);
    node_id size = netlist_add_resize(n, shares[i].size, bits + 1, false);
    is_up_to[i] = total =
        netlist_add_binary(n, OP_ADD, total, netlist_add_binary(n, OP_MUL, weight, size));
  }
  node_id pick = sketch_toss_below(s, total, bits);
  for (uint32_t i = 0; i < count; i++)
    is_up_to[i] = netlist_add_binary(n, OP_LTU, pick, is_up_to[i]);
  return netlist_add_any(n, total);
}

/* Frees the shares. */
static attempt draw_share(const range_axis *axis, share *shares) {
  sketch *s = axis->sketch;
  netlist *n = s->logic;
  uint32_t width = width_of(axis), bits = 1;
  node_id *is_up_to = arena_new(&n->arena, node_id, arrlenu(shares) + 1);
  node_id succeeds = !arrlenu(shares)                      ? netlist_add_const(n, 1, 0)
                     : pick_at_import(s, shares, is_up_to) ? netlist_add_const(n, 1, 1)
                                                           : pick_in_lane(s, shares, is_up_to);
  node_id low = netlist_add_const(n, width, 0), size = netlist_add_const(n, width, 1);
  for (size_t i = succeeds ? arrlenu(shares) : 0; i-- > 0;) {
    value_range r = shares[i].range;
    node_id is_picked = i + 1 == arrlenu(shares) ? netlist_add_const(n, 1, 1) : is_up_to[i];
    low = netlist_add_mux(n, is_picked, r.low, low);
    size = netlist_add_mux(n, is_picked, range_size(axis, r, width), size);
    bits = max_u32(bits, count_bits(axis, &(range_set){{r}, .count = 1}));
  }
  arrfree(shares);
  node_id value =
      netlist_add_binary(n, OP_ADD, low, sketch_toss_below(s, size, min_u32(bits, width)));
  return attempt_of_one(s, value, succeeds, true);
}

/* Each item is cut down to the values that the other rules allow. */
static attempt draw_cut_items(const range_axis *axis, const rule *others, const rule *dist) {
  rule *checked = NULL;
  share *shares = NULL;
  allowance a = apply_hard(axis, others, false, &checked);
  bool fits = true;
  array_each (item, dist->items) {
    range_set own;
    fits = fits && ranges_of_item(axis, dist, item, &own) &&
           ranges_intersect(axis, &own, &a.set, MOST_RANGES);
    for (uint32_t i = 0; fits && i < own.count; i++)
      fits = add_share(axis, &shares, item, own.ranges[i]);
  }
  if (!fits)
    arrfree(shares);
  return attempt_check(axis->sketch, fits ? draw_share(axis, shares) : (attempt){0},
                       terms_variables(axis->sketch->terms, &axis->leaf, 1), checked);
}

/* The value of the dist is drawn as if it had no other rule, and the variable cut out of that. */
static attempt draw_whole_items(const range_axis *axis, const rule *others, const rule *dist,
                                uint32_t lsb) {
  sketch *s = axis->sketch;
  range_axis of_value = {s, dist->value, dist->is_signed};
  share *shares = NULL;
  array_each (item, dist->items) {
    value_range r = {item->low, item->high, netlist_add_const(s->logic, 1, 0)};
    if (!netlist_is_ones(s->logic, range_is_empty(&of_value, r)))
      add_share(&of_value, &shares, item, r);
  }
  attempt a = draw_share(&of_value, shares);
  rule *checked = NULL;
  array_each (r, others)
    arrput(checked, *r);
  arrput(checked, ((rule){.holds = netlist_add_eq(s->logic, dist->value, a.values[0])}));
  a.values[0] = netlist_add_slice(s->logic, a.values[0], lsb, width_of(axis));
  return attempt_check(s, a, terms_variables(s->terms, &axis->leaf, 1), checked);
}

attempt draw_by_items(const range_axis *axis, const rule *rules, const rule *dist) {
  term_store *t = axis->sketch->terms;
  uint32_t lsb = 0;
  if (!terms_wired_variable(t, dist->value, &lsb) || arrlenu(dist->items) > 4 * MOST_RANGES)
    return (attempt){0};
  array_each (item, dist->items)
    if (terms_is_open(t, item->low) || terms_is_open(t, item->high) ||
        terms_is_open(t, item->weight))
      return (attempt){0};
  rule *others = NULL;
  bool has_preference = false;
  array_each (r, rules) {
    has_preference |= r->strength != RULE_HARD;
    if (r != dist)
      arrput(others, ((rule){.holds = r->holds}));
  }
  attempt a = draw_cut_items(axis, others, dist);
  a = a.succeeds ? a : draw_whole_items(axis, others, dist, lsb);
  a.is_exact &= !has_preference;
  arrfree(others);
  return a;
}

/* ---- Variables that all differ ---- */

/* A bit for each of the two variables that the rule says to differ; or 0. */
static uint64_t find_pair(sketch *s, const rule *r, const node_id *variables) {
  const netlist *n = s->logic;
  if (r->strength != RULE_HARD || n->nodes[r->holds].op != OP_NOT)
    return 0;
  node x = n->nodes[n->nodes[r->holds].args[0]];
  uint32_t lsb = 0;
  node_id a = x.op == OP_EQ ? terms_wired_variable(s->terms, x.args[0], &lsb) : NO_NODE;
  node_id b = a ? terms_wired_variable(s->terms, x.args[1], &lsb) : NO_NODE;
  uint64_t pair = 0;
  array_each (leaf, b && terms_replace(s->terms, x.args[0], a, b) == x.args[1] ? variables : NULL)
    pair |= (uint64_t)(*leaf == a || *leaf == b) << (leaf - variables);
  return pair;
}

/* Appends the rules that are neither a pair's nor one variable's own. */
static bool have_all_pairs(sketch *s, const rule *rules, const node_id *variables, rule **checked) {
  uint64_t others[MOST_DEALT] = {0};
  uint32_t count = array_count(variables);
  array_each (r, rules) {
    uint64_t pair = find_pair(s, r, variables);
    for (uint32_t i = 0; i < count; i++)
      others[i] |= pair >> i & 1 ? pair : 0;
    if (!pair &&
        (r->strength != RULE_HARD || terms_variable(s->terms, r->holds) == SEVERAL_VARIABLES))
      arrput(*checked, *r);
  }
  for (uint32_t i = 0; i < count; i++)
    if (others[i] != low_mask(count))
      return false;
  return true;
}

static bool find_common_set(range_axis *axis, const rule *rules, const node_id *variables,
                            allowance *common, rule **checked) {
  bool are_equal = true;
  array_each (leaf, variables) {
    rule *own = NULL;
    array_each (r, rules)
      if (terms_variable(axis->sketch->terms, r->holds) == *leaf)
        arrput(own, *r);
    axis->leaf = *leaf;
    allowance a = apply_hard(axis, own, false, checked);
    *common = leaf == variables ? a : *common;
    are_equal &= a.set.count == common->set.count &&
                 !memcmp(a.set.ranges, common->set.ranges, a.set.count * sizeof(value_range));
    arrfree(own);
  }
  return are_equal;
}

/* Variable i takes one of the values that the earlier ones have left, by its index among those.
 * Going backwards, each index then steps over the earlier variable's. */
static attempt deal(const range_axis *axis, allowance *a, uint32_t count) {
  sketch *s = axis->sketch;
  netlist *n = s->logic;
  uint32_t width = width_of(axis);
  node_id total = count_values(axis, a), *values = NULL, is_in[MOST_RANGES];
  for (uint32_t i = 0; i < count; i++) {
    node_id left = netlist_add_binary(n, OP_SUB, total, netlist_add_const(n, width, i));
    arrput(values, sketch_toss_below(s, left, a->count_bits));
  }
  for (uint32_t i = count; i-- > 0;)
    for (uint32_t k = i + 1; k < count; k++) {
      node_id steps = netlist_add_not(n, netlist_add_binary(n, OP_LTU, values[k], values[i]));
      values[k] =
          netlist_add_binary(n, OP_ADD, values[k], netlist_add_resize(n, steps, width, false));
    }
  array_each (value, values)
    *value = value_at(axis, &a->set, *value, is_in);
  node_id last = netlist_add_binary(n, OP_SUB, total, netlist_add_const(n, width, 1));
  node_id suffice = netlist_add_not(n, netlist_add_below(n, last, count - 1));
  return (attempt){netlist_add_and(n, ranges_have_any(axis, &a->set), suffice),
                   terms_keep(s->terms, values), true};
}

attempt draw_by_dealing(sketch *s, const rule *rules, const node_id *variables, bool is_signed) {
  range_axis axis = {s, *variables, is_signed};
  bool suits = arrlenu(variables) <= MOST_DEALT;
  array_each (leaf, variables)
    suits &= netlist_width(s->logic, *leaf) == width_of(&axis);
  rule *checked = NULL;
  allowance common = {0};
  suits = suits && have_all_pairs(s, rules, variables, &checked) &&
          find_common_set(&axis, rules, variables, &common, &checked);
  return attempt_check(s, suits ? deal(&axis, &common, array_count(variables)) : (attempt){0},
                       variables, checked);
}
