/* Giving Verilator's model the same $random and $urandom draws as taro-sim, by rewriting the calls
 * in a copy of the sources. A call's site comes from its file, line and column after
 * preprocessing, so the copy is Verilator's own preprocessed text. */
#ifndef TARO_VERILATOR_DRAWS_H
#define TARO_VERILATOR_DRAWS_H

#include <stdbool.h>

#include "sim/base/arena.h"

/* Whether the text may call one of them. */
bool draws_mentioned(const char *text);

/* `text` is the output of `verilator -E`. Every line keeps its number. */
const char *draws_rewrite(arena *a, const char *text);

#endif
