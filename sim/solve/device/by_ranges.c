/* `x >= low; x <= high` is `low` plus a number below their distance. */
#include "sim/solve/device/allowance.h"
#include "sim/solve/device/ways.h"

static void apply_preferences(const range_axis *axis, const rule *rules, range_set *set,
                              rule **checked) {
  netlist *n = axis->sketch->logic;
  const rule **preferences = rules_by_priority(axis->sketch->terms, rules);
  array_each (r, preferences) {
    range_set with = *set;
    if (!allowance_narrow(axis, &with, (*r)->holds, true)) {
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
  allowance a = allowance_find(axis, rules, true, &checked);
  apply_preferences(axis, rules, &a.set, &checked);
  node_id count = allowance_count(axis, &a), succeeds = ranges_have_any(axis, &a.set);
  node_id value = allowance_value(axis, &a.set, sketch_toss_below(s, count, a.count_bits), is_in);
  if (a.set.overlaps && a.set.count)
    succeeds = netlist_add_and(s->logic, succeeds, is_from_first(axis, &a.set, value, is_in));
  return attempt_check(s, attempt_of_one(s, value, succeeds, !a.set.overlaps),
                       terms_variables(s->terms, &axis->leaf, 1), checked);
}
