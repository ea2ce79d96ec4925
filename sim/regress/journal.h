/* A journal: a file of entries that survives being cut off anywhere. */
#ifndef TARO_REGRESS_JOURNAL_H
#define TARO_REGRESS_JOURNAL_H

#include <stddef.h>

#include "sim/base/error.h"

/* A zeroed one is closed. */
typedef struct {
  const char *path;
  int descriptor;
} journal;

/* Whether the report is a plain file, or will be. It may be NULL. */
bool journal_can_lie_beside(const char *report);

/* Opens or makes the file, and holds it against other processes. The path must outlive it. */
bool journal_open(journal *j, const char *path, taro_error *error);

/* Gives each whole entry to `take`, and drops whatever follows them. With NULL, drops them all. */
typedef bool journal_taker(void *context, const char *bytes, size_t size, taro_error *error);
bool journal_read(journal *j, journal_taker *take, void *context, taro_error *error);

bool journal_append(journal *j, const void *bytes, size_t size, taro_error *error);

/* Removes the file unless it is to be kept. */
void journal_close(journal *j, bool keep);

#endif
