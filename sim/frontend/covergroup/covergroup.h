/* Covergroups, as a part of the objects' pass. Verilator makes each a class, whose methods test the
 * bins and call its C++ library. Those calls become plain statements here:
 *
 *     if (value == 3) cp.incrementBin(1);     if (value == 3) bin = 1;
 *     if (value == 7) cp.incrementBin(2);     if (value == 7) bin = 2;
 *                                             if (bin < 3) counts[bin]++;
 *
 * All objects of a group share those counts, which only the host reads: see netlist/cover.h. */
#ifndef TARO_FRONTEND_COVERGROUP_COVERGROUP_H
#define TARO_FRONTEND_COVERGROUP_COVERGROUP_H

#include "sim/frontend/objects/expansion.h"

/* Once the classes are collected, and before their code is prepared. */
void covergroups_declare(expansion *x);
void covergroups_free(expansion *x);

/* Replaces a CNEW, or returns false and leaves it to expand_new. */
bool covergroup_expand_new(expansion *x, ast *a);

/* Appends those that sample at an event, which are already visited, to an stb_ds array. */
void covergroups_add_processes(expansion *x, ast ***processes);

/* Once the variables have their storage. */
void covergroups_add_points(lowering *l);

/* Whether this is the handle of a group that reads the object around it. A copy of that object gets
 * null in its place (IEEE 1800, 8.12). */
bool covergroup_is_embedded(const expansion *x, const type *t);

#endif
