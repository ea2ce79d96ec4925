/* Which writes can reach standard output, and the netlist that `--keep failed` runs. */
#ifndef TARO_BIND_DESCRIPTORS_H
#define TARO_BIND_DESCRIPTORS_H

#include "sim/bind/bound.h"
#include "sim/netlist/build.h"

/* For each effect, whether it may print. A write does not, if its descriptor can only be one that
 * $fopen gave, or a constant that names no standard stream. */
const bool *descriptors_find_printing(arena *a, const bound_design *bound);

/* Sets bound->without_files, unless the kernel writes none. The netlist must be final. */
void descriptors_drop_files(bound_design *bound);

/* It keeps its index, and its descriptor if it has one. */
static inline void effect_disable(netlist *n, effect *e) {
  e->enable = netlist_add_const(n, 1, 0);
  e->argument_count = effect_takes_descriptor(e->kind);
  e->format = e->argument_count ? "%u" : "";
}

#endif
