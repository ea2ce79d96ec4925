/* Verilator's text dumps hold what its JSON loses. They make it three times as slow, so they are
 * asked for only where the sources show a need. */
#ifndef TARO_FRONTEND_TREE_DUMP_H
#define TARO_FRONTEND_TREE_DUMP_H

#include "sim/frontend/tree/tree.h"

/* The unit of a place that stands in modules with different ones. */
enum { MIXED_UNITS = 100 };

/* Takes the true strings, and the types inside containers and consts, from the final tree's dump.
 */
bool dump_read_final(tree *t, const char *path, taro_error *error);

/* Takes the time units from the dump of an early tree, whose modules are still apart. */
bool dump_read_early(tree *t, const char *path, taro_error *error);

/* Whether the early dump has given the time unit at this node. */
bool dump_time_unit(const tree *t, const ast *a, int *unit);

/* Whether Verilator's prettifier of names changes the text at this point. */
bool dump_is_altered_at(const char *text);

#endif
