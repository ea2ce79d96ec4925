/* What the import and its cache share. */
#ifndef TARO_FRONTEND_IMPORT_H
#define TARO_FRONTEND_IMPORT_H

#include "sim/frontend/arguments.h"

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

#endif
