/* Remarks and warnings for the user, which the library keeps since it never prints. */
#ifndef TARO_BASE_NOTES_H
#define TARO_BASE_NOTES_H

#include "sim/base/arena.h"

typedef struct {
  arena arena;
  const char **lines;        /* an stb_ds array that ends with NULL */
  const char *const **shown; /* kept pointing at them, since they move as they grow */
} note_list;

void notes_begin(note_list *notes, const char *const **shown);
void notes_end(note_list *notes);

/* Does nothing if the note is there already. */
void notes_add(note_list *notes, const char *format, ...) __attribute__((format(printf, 2, 3)));

#endif
