/* The hash by which a report recognises a file. Unlike file_hash, it never holds a whole file. */
#ifndef TARO_BASE_FINGERPRINT_H
#define TARO_BASE_FINGERPRINT_H

#include <stdbool.h>

#include "sim/base/arena.h"

/* A file on which lanes depended, and which the hash of the run leaves out. */
typedef struct {
  const char *test; /* whose lanes read it by this name; NULL for a library, or what is no file */
  const char *name;
  const char *hash; /* "" if there was no such file, or if the input cannot be checked */
} report_file;

/* In hex. NULL if the path is NULL, or is no plain file that can be read. */
const char *fingerprint_of(arena *a, const char *path);

/* Whether the file still has that hash. A NULL hash fits none. */
bool fingerprint_fits(const char *path, const char *hash);

#endif
