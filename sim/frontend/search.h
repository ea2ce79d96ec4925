/* Which files Verilator's search could find in place of those that it read.
 *
 * With `-Ia -Ib`, an import that read b/pkg/d.svh is out of date once a/pkg/d.svh appears, although
 * no file that it read has changed. */
#ifndef TARO_FRONTEND_SEARCH_H
#define TARO_FRONTEND_SEARCH_H

#include "sim/frontend/arguments.h"

/* The files that now answer to any name by which one of `read` may have been found: an stb_ds
 * array, in an order that depends on nothing else. `read` is an stb_ds array too. */
const char **search_candidates(arena *a, const import_words *words, const char **read);

#endif
