/* The values that a rule leaves to one variable, as ranges whose ends are state.
 *
 *     addr >= base; addr + len <= last;
 *
 * allows [base : last - len], and a second range, mostly empty, where the sum wraps. */
#ifndef TARO_SOLVE_DEVICE_RANGES_H
#define TARO_SOLVE_DEVICE_RANGES_H

#include "sim/solve/device/sketch.h"

enum { MOST_RANGES = 32 };

/* It has both ends. It is also empty if `high` is below `low`. */
typedef struct {
  node_id low, high;
  node_id is_void;
} value_range;

typedef struct {
  value_range ranges[MOST_RANGES];
  uint32_t count;
  bool overlaps; /* two of them may have a value in common */
} range_set;

/* The variable, and how its values are ordered. */
typedef struct {
  sketch *sketch;
  node_id leaf;
  bool is_signed;
} range_axis;

range_set ranges_whole(const range_axis *axis);

/* Each of these three returns false if the result has no such form, or too many ranges. */

/* Where a term of one bit is set. */
bool ranges_of_condition(const range_axis *axis, node_id holds, range_set *set);

/* Where a dist's value is in the item. */
bool ranges_of_item(const range_axis *axis, const rule *dist, const dist_item *item,
                    range_set *set);

/* `*set` changes only if this returns true. */
bool ranges_intersect(const range_axis *axis, range_set *set, const range_set *other,
                      uint32_t most);

/* One bit each. */
node_id range_is_empty(const range_axis *axis, value_range r);
node_id range_contains(const range_axis *axis, value_range r, node_id value);
node_id ranges_have_any(const range_axis *axis, const range_set *set);

/* The number of its values, at this width. It means nothing for an empty range. */
node_id range_size(const range_axis *axis, value_range r, uint32_t width);

value_range range_choose(netlist *n, node_id select, value_range if_true, value_range if_false);

#endif
