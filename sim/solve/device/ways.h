/* The ways to draw a component in one go. Each returns a zeroed attempt if it does not suit the
 * rules, and checks those that it cannot build in. `variables` is a sorted stb_ds array. */
#ifndef TARO_SOLVE_DEVICE_WAYS_H
#define TARO_SOLVE_DEVICE_WAYS_H

#include "sim/solve/device/ranges.h"

/* One variable and no dist: counts the values of its ranges, and takes one. */
attempt draw_by_ranges(const range_axis *axis, const rule *rules);

/* One variable, with a dist that has no guard: takes an item, and then one of its values. */
attempt draw_by_items(const range_axis *axis, const rule *rules, const rule *dist);

/* Variables that have the same ranges, must all differ, and have no order: deals values out. */
attempt draw_by_dealing(sketch *s, const rule *rules, const node_id *variables, bool is_signed);

/* Likewise for variables that each lie above another, in one row. */
attempt draw_by_sorting(sketch *s, const rule *rules, const node_id *variables, bool is_signed);

/* One narrow variable and no dist: makes a bit for each value, and takes one that is set. */
attempt draw_by_mask(sketch *s, const rule *rules, node_id leaf);

/* Any rules with few bits of state: follows their decision diagram through tables, if it takes no
 * more steps than these to make. */
attempt draw_by_tables(sketch *s, const rule *rules, const node_id *variables, int64_t steps);

#endif
