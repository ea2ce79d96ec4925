#include "sim/base/fingerprint.h"

#include <stdio.h>

#include "sim/base/digest.h"
#include "sim/base/file.h"

/* In chunks, since a recording may be larger than memory. */
const char *fingerprint_of(arena *a, const char *path) {
  FILE *file = path && file_is_plain(path) ? fopen(path, "rbe") : NULL;
  if (!file)
    return NULL;
  digest sum = {0};
  char chunk[1 << 14];
  while (!feof(file) && !ferror(file))
    digest_add_bytes(&sum, chunk, fread(chunk, 1, sizeof chunk, file));
  bool whole = !ferror(file);
  fclose(file);
  return whole ? digest_text(a, &sum) : NULL;
}

bool fingerprint_fits(const char *path, const char *hash) {
  arena scratch = {0};
  const char *now = fingerprint_of(&scratch, path);
  bool fits = now && hash && strcmp(now, hash) == 0;
  arena_free(&scratch);
  return fits;
}
