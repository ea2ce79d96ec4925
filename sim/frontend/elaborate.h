/* From sources to the tree that the lowering reads. */
#ifndef TARO_FRONTEND_ELABORATE_H
#define TARO_FRONTEND_ELABORATE_H

#include "sim/frontend/tree.h"
#include "sim/frontend/verilator.h"

/* Runs Verilator into the empty folder `scratch`, and once more if it turns out that its dumps are
 * needed. The caller frees the tree, also after an error. */
bool elaborate_sources(arena *a, const frontend_request *request, const char **words,
                       const char *scratch, verilator_output *output, tree *t, taro_error *error);

#endif
