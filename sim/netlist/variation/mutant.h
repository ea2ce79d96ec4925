/* A mutant: one edit of one source file. */
#ifndef TARO_NETLIST_VARIATION_MUTANT_H
#define TARO_NETLIST_VARIATION_MUTANT_H

#include "sim/netlist/netlist.h"

/* Both count from 1, and the column in bytes. */
typedef struct {
  uint32_t line, column;
} source_place;

typedef struct {
  uint32_t id;             /* from 1; it depends on the design's sources and options alone */
  const char *mutator;     /* the kind of edit, such as "ArithmeticOperator" */
  const char *file;        /* as design.sources has it */
  source_place start, end; /* of the text that is replaced; `end` lies just past it */
  const char *original, *replacement;
} mutant;

/* With its strings in the arena. */
mutant mutant_copy(arena *a, const mutant *m);

/* The edit as a unified diff, for `patch -p1` or `git apply` where the path of its file starts.
 * `source_text` is all of the mutant's file. NULL if that does not have the original text in its
 * place. */
const char *mutant_patch(arena *a, const mutant *m, const char *source_text);

#endif
