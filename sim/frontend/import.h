/* What the import and its cache share. */
#ifndef TARO_FRONTEND_IMPORT_H
#define TARO_FRONTEND_IMPORT_H

#include "sim/frontend/frontend.h"

/* As frontend_import, of words that are already expanded. */
design *import_expanded(const frontend_request *request, const char **words, taro_error *error);

/* XXH3-128 of the file's bytes, in hex. NULL if it cannot be read. */
const char *import_hash_file(arena *a, const char *path, taro_error *error);

/* Replaces design.files by fresh copies of those that set-up reads by a constant name. */
void import_copy_files(design *d);

#endif
