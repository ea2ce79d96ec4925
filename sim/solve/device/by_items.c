/* `x dist {0 := w, [1:n] :/ 5}` picks an item by its mass, and then one of its values. */
#include "sim/netlist/known.h"
#include "sim/solve/device/allowance.h"
#include "sim/solve/device/ways.h"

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
  share made = {r, item->weight, range_count(axis, r, r.low == r.high ? 1 : width + 1), 1};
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
  uint32_t width = axis_width(axis), bits = 1;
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
    bits = max_u32(bits, ranges_count_bits(axis, &(range_set){{r}, .count = 1}));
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
  allowance a = allowance_find(axis, others, false, &checked);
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
  a.values[0] = netlist_add_slice(s->logic, a.values[0], lsb, axis_width(axis));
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
