/* The values for which a bin's condition can hold. They tell which bins exclude each other, and
 * which are evenly spaced. */
#ifndef TARO_FRONTEND_COVERGROUP_VALUES_H
#define TARO_FRONTEND_COVERGROUP_VALUES_H

#include "sim/frontend/objects/make.h"

/* The unsigned values from `low` to `high` that have `bits` under `mask`. */
typedef struct {
  uint64_t low, high, mask, bits;
} value_span;

/* `bins b = (1 => 2)` is the box whose `before` is 1 and whose `now` is 2. */
typedef struct {
  value_span now, before;
  const ast *value; /* a reference to the coverpoint's value, if the condition has one */
  const ast *guard; /* likewise, to its `iff`, which must hold too */
  bool is_exact;    /* if not, the condition may also fail inside the box */
} value_box;

/* An stb_ds array of boxes outside which the condition fails. With NULL, one box of all values. */
value_box *values_of(lowering *l, const ast *condition);

/* Whether it tests the value of the sample before. */
bool values_look_back(lowering *l, const ast *condition);

bool values_overlap(const value_box *some, const value_box *others);

/* False unless it is certain. */
bool values_lie_within(const value_box *some, const value_box *others);

/* Whether the boxes say exactly that the value lies in one range, and perhaps that `iff` holds. */
bool values_are_range(const value_box *boxes);

/* Verilator compares a value with constants as they were written, whatever their widths. This gives
 * both sides one width, as the lowering expects. */
void values_fit_widths(maker *m, ast *condition);

#endif
