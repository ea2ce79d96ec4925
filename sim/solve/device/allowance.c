#include "sim/solve/device/allowance.h"

#include "sim/netlist/known.h"

/* Rules such as `x != a` double the ranges. Past so many, checking them is far cheaper. */
enum { FEW_RANGES = 4 };

bool allowance_narrow(const range_axis *axis, range_set *set, node_id holds, bool may_overlap) {
  range_set own;
  return ranges_of_condition(axis, holds, &own) && (may_overlap || !own.overlaps) &&
         ranges_intersect(axis, set, &own, max_u32(FEW_RANGES, max_u32(set->count, own.count)));
}

uint32_t ranges_count_bits(const range_axis *axis, const range_set *set) {
  uint32_t width = axis_width(axis);
  uint64_t total = 0, size = 0;
  for (uint32_t i = 0; i < set->count; i++) {
    if (!netlist_as_u64(axis->sketch->logic, range_size(axis, set->ranges[i], width + 1), &size) ||
        __builtin_add_overflow(total, size, &total))
      return UINT32_MAX;
  }
  return max_u32(bit_length(total), 1);
}

/* Rules without state go first, since their ranges fold. */
allowance allowance_find(const range_axis *axis, const rule *rules, bool may_overlap,
                         rule **checked) {
  allowance a = {ranges_whole(axis), UINT32_MAX};
  for (int has_state = 0; has_state < 2; has_state++)
    array_each (r, rules) {
      if (r->strength != RULE_HARD || (sketch_state_bits(axis->sketch, r->holds) > 0) != has_state)
        continue;
      if (!allowance_narrow(axis, &a.set, r->holds, may_overlap))
        arrput(*checked, *r);
      if (!a.set.overlaps)
        a.count_bits = min_u32(a.count_bits, ranges_count_bits(axis, &a.set));
    }
  return a;
}

node_id range_count(const range_axis *axis, value_range r, uint32_t width) {
  netlist *n = axis->sketch->logic;
  node_id empty = range_is_empty(axis, r);
  return r.low == r.high ? netlist_add_resize(n, netlist_add_not(n, empty), width, false)
                         : netlist_add_mux(n, empty, netlist_add_const(n, width, 0),
                                           range_size(axis, r, width));
}

/* As wide as the variable, where that is enough for all but the whole. */
node_id allowance_count(const range_axis *axis, allowance *a) {
  netlist *n = axis->sketch->logic;
  const range_set *set = &a->set;
  uint32_t width = axis_width(axis) + (set->overlaps ? bit_length(set->count) : 0);
  a->count_bits = min_u32(set->overlaps ? ranges_count_bits(axis, set) : a->count_bits, width);
  if (set->count == 1)
    return range_size(axis, set->ranges[0], width);
  node_id total = netlist_add_const(n, width, 0);
  for (uint32_t i = 0; i < set->count; i++)
    total = netlist_add_binary(n, OP_ADD, total, range_count(axis, set->ranges[i], width));
  return total;
}

node_id allowance_value(const range_axis *axis, const range_set *set, node_id index,
                        node_id *is_in) {
  netlist *n = axis->sketch->logic;
  uint32_t width = netlist_width(n, index);
  node_id values[MOST_RANGES], value = netlist_add_const(n, axis_width(axis), 0);
  for (uint32_t i = 0; i < set->count; i++) {
    value_range r = set->ranges[i];
    node_id last = netlist_add_binary(n, OP_SUB, r.high, r.low);
    node_id is_past =
        netlist_add_binary(n, OP_LTU, netlist_add_resize(n, last, width, false), index);
    is_in[i] = netlist_add_not(n, netlist_add_or(n, range_is_empty(axis, r), is_past));
    node_id offset = netlist_add_slice(n, index, 0, axis_width(axis));
    values[i] = r.low == r.high ? r.low : netlist_add_binary(n, OP_ADD, r.low, offset);
    index = netlist_add_binary(n, OP_SUB, index, range_count(axis, r, width));
  }
  for (uint32_t i = set->count; i-- > 0;)
    value = i + 1 == set->count ? values[i] : netlist_add_mux(n, is_in[i], values[i], value);
  return value;
}
