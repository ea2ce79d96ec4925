/* Hashes that identify files and name cache entries: XXH3-128, in hex. */
#ifndef TARO_BASE_DIGEST_H
#define TARO_BASE_DIGEST_H

#include <inttypes.h>
#include <string.h>
#include <xxhash.h>

#include "sim/base/arena.h"

/* Of a list of strings. It starts at zero. */
typedef XXH128_hash_t digest;

static inline void digest_add_bytes(digest *sum, const void *bytes, size_t size) {
  digest pair[2] = {*sum, XXH3_128bits(bytes, size)};
  *sum = XXH3_128bits(pair, sizeof pair);
}

static inline void digest_add(digest *sum, const char *text) {
  digest_add_bytes(sum, text, strlen(text));
}

static inline const char *digest_text(arena *a, const digest *sum) {
  return arena_printf(a, "%016" PRIx64 "%016" PRIx64, sum->high64, sum->low64);
}

static inline const char *digest_of(arena *a, const void *bytes, size_t size) {
  digest sum = XXH3_128bits(bytes, size);
  return digest_text(a, &sum);
}

#endif
