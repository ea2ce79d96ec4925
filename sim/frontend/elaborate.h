/* From sources to the tree that the lowering reads. */
#ifndef TARO_FRONTEND_ELABORATE_H
#define TARO_FRONTEND_ELABORATE_H

#include "sim/frontend/tree/tree.h"
#include "sim/frontend/verilator.h"

/* Works in the empty folder `scratch`, and writes Verilator's warnings to request.notes. `*top` is
 * the top module's name. The caller frees the tree, also after an error. */
bool elaborate_sources(arena *a, const frontend_request *request, const char **words,
                       const char *scratch, const char **top, tree *t, taro_error *error);

#endif
