/* The values that hard rules allow one variable, numbered so that one can be drawn. */
#ifndef TARO_SOLVE_DEVICE_ALLOWANCE_H
#define TARO_SOLVE_DEVICE_ALLOWANCE_H

#include "sim/solve/device/ranges.h"

typedef struct {
  range_set set;
  uint32_t count_bits; /* see sketch_toss_below */
} allowance;

static inline uint32_t axis_width(const range_axis *axis) {
  return netlist_width(axis->sketch->logic, axis->leaf);
}

/* Appends to `checked` the hard rules that it has left out. */
allowance allowance_find(const range_axis *axis, const rule *rules, bool may_overlap,
                         rule **checked);

/* Returns false, and leaves the set, if the condition has no ranges or makes too many. */
bool allowance_narrow(const range_axis *axis, range_set *set, node_id holds, bool may_overlap);

/* Enough bits for the count of any part of the set, or UINT32_MAX if its ends do not tell. */
uint32_t ranges_count_bits(const range_axis *axis, const range_set *set);

/* As range_size, but 0 for an empty one. */
node_id range_count(const range_axis *axis, value_range r, uint32_t width);

/* For sketch_toss_below, with the `count_bits` that this leaves. */
node_id allowance_count(const range_axis *axis, allowance *a);

/* The value that has this number. `is_in` gets, for each range, whether it has that number, given
 * that no earlier one has. */
node_id allowance_value(const range_axis *axis, const range_set *set, node_id index,
                        node_id *is_in);

#endif
