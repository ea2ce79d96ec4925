/* A word operator as gates. */
#ifndef TARO_SLICE_ARITHMETIC_H
#define TARO_SLICE_ARITHMETIC_H

#include "sim/slice/network.h"

/* The bits of a value, from the lowest, with zeros above its width. */
typedef struct {
  literal bit[32];
} bits;

/* Any operator that needs no word task, other than a leaf or a read. `widths` are those of its
 * arguments. With `is_urgent`, for a node on the critical path, carries take more gates and fewer
 * levels. */
bits arithmetic_gates(network *w, const node *x, const bits args[3], const uint32_t widths[3],
                      bool is_urgent);

/* About how many levels of LUTs the gates of that node take. */
uint32_t arithmetic_depth(const netlist *n, const node *x, bool is_urgent);

#endif
