/* The cache has a list for each set of sources, flags and functions, of the files that their last
 * build read. What it made is named by that set and by the state of those files. */
#ifndef TARO_DPI_CODE_CACHE_H
#define TARO_DPI_CODE_CACHE_H

#include "sim/base/digest.h"
#include "sim/base/error.h"

typedef struct {
  digest key;
  const char *suffix; /* of the entry's name */
  /* Works in an empty folder, and gives the path of what it has made there, or NULL and an error.
   * It adds the files that it has read to an stb_ds array. Only the absolute paths count. */
  const char *(*make)(void *context, const char *folder, const char ***inputs);
  void *context;
} code_recipe;

/* The path of the entry, which is made if need be. NULL after an error. */
const char *code_cache_get(arena *a, code_recipe recipe, taro_error *error);

#endif
