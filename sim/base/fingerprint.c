#include "sim/base/fingerprint.h"

#include <stdio.h>
#include <sys/stat.h>

#include "sim/base/digest.h"

/* In pieces, since a recording may be larger than memory. */
const char *fingerprint_of(arena *a, const char *path) {
  struct stat status;
  FILE *file =
      path && stat(path, &status) == 0 && S_ISREG(status.st_mode) ? fopen(path, "rbe") : NULL;
  if (!file)
    return NULL;
  digest sum = {0};
  char piece[1 << 14];
  while (!feof(file) && !ferror(file))
    digest_add_bytes(&sum, piece, fread(piece, 1, sizeof piece, file));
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
