/* Compiled kernels on disk, by the hash of their source and of what compiled them.
 *
 * An entry appears by a rename, so processes may share the cache without locks. It ends with a
 * checksum, which a loader ignores, and one that fails it counts as missing. */
#ifndef TARO_FUSION_CACHE_H
#define TARO_FUSION_CACHE_H

#include "sim/base/arena.h"
#include "sim/base/error.h"

typedef struct {
  const char *folder, *path;
  const char *code; /* NULL if the entry is missing or damaged */
  size_t size;
} cache_entry;

/* `compiler` is any text that tells apart compilers, their options and their targets. */
bool cache_find(arena *a, const char *compiler, const char *source, cache_entry *entry,
                taro_error *error);
bool cache_store(cache_entry *entry, const char *code, size_t size, taro_error *error);

#endif
