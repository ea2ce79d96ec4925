/* Writes generated C and C++ into an arena. */
#ifndef TARO_DPI_WRITER_H
#define TARO_DPI_WRITER_H

#include <stdio.h>

#include "sim/netlist/file/design.h"

typedef struct {
  arena *arena;
  const design *design;
  const char *prefix; /* of a model's names, or NULL */
  FILE *stream;
  char *text;
  size_t size;
} writer;

#define say(w, ...) fprintf((w)->stream, __VA_ARGS__)

static inline void begin(writer *w, arena *a, const design *d, const char *prefix) {
  *w = (writer){a, d, .prefix = prefix};
  w->stream = memory_checked(open_memstream(&w->text, &w->size));
}

/* As a string literal, which no text of the user's can end. */
static inline const char *quote(const writer *w, const char *text) {
  char *quoted = arena_alloc(w->arena, 4 * strlen(text) + 3), *to = stpcpy(quoted, "\"");
  for (; *text; text++)
    to += sprintf(to, "\\%03o", (unsigned char)*text);
  *to = '"';
  return quoted;
}

static inline dpi_signature signature_of(const writer *w, const dpi_function *f) {
  dpi_signature signature;
  dpi_parse(w->arena, f, &signature);
  return signature;
}

#endif
