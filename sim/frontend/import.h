/* What the import and its cache share. */
#ifndef TARO_FRONTEND_IMPORT_H
#define TARO_FRONTEND_IMPORT_H

#include "sim/frontend/arguments.h"
#include "sim/frontend/tree/tree.h"

/* What an import depended on besides its words, and what it said. Strings lie in the caller's
 * arena. */
typedef struct {
  const char **read; /* stb_ds: each file that the tree names; some need not exist */
  const char *state; /* import_state of those, while Verilator read them */
  const char *notes; /* Verilator's warnings and ours, also after an error */
} import_record;

/* Runs Verilator and lowers its tree, and starts again if a source is saved meanwhile. The design
 * has no copies of data files yet. The caller frees `record->read`, also after an error. */
design *import_sources(arena *a, const frontend_request *request, const import_words *words,
                       import_record *record, taro_error *error);

/* A hash of the files' bytes, and of which files could be found in their place. */
const char *import_state(arena *a, const import_words *words, const char **read);

/* elaborate.c. Works in the empty folder `scratch`, and writes Verilator's warnings to
 * request.notes. The caller frees the tree, also after an error. */
bool elaborate_sources(arena *a, const frontend_request *request, const char **words,
                       const char *scratch, tree *t, taro_error *error);

/* data_copies.c. Fills design.files, which is empty, from the files as they are now. */
void data_copies_take(design *d);

/* The file from which the copy of `name` would be taken now, or NULL: it lies where the import
 * ran, or else beside a source that reads it. */
const char *data_copies_original(arena *a, const design *d, const char *name);

/* search.c. The files that now answer to any name by which one of `read` may have been found: an
 * stb_ds array, in an order that depends on nothing else. `read` is an stb_ds array too. */
const char **search_candidates(arena *a, const import_words *words, const char **read);

#endif
