/* A kernel's source in pieces of bounded size, and compiling them side by side. */
#ifndef TARO_BACKEND_PIECES_H
#define TARO_BACKEND_PIECES_H

#include <stdint.h>

#include "sim/base/arena.h"
#include "sim/base/error.h"

/* The whole text compiles as one unit. So does its head, the text before starts[0], followed by any
 * one piece. */
typedef struct {
  char *text;
  size_t *starts; /* of the pieces, in an stb_ds array; NULL if the text has none */
} kernel_source;

void pieces_free(kernel_source *source);

/* At least 1. */
uint32_t pieces_count(const kernel_source *source);

/* Told each time a piece is compiled, on any thread but on one at a time. */
typedef void pieces_progress(void *context, unsigned done, unsigned count, double seconds);

/* Zero is the default of every field. */
typedef struct {
  unsigned threads;
  pieces_progress *progress;
  void *context;
} pieces_options;

/* Compiles one unit. The arena lasts for the call. */
typedef bool pieces_compiler(void *context, arena *a, uint32_t index, const char *unit,
                             taro_error *error);

/* Compiles every piece, on a task graph. After a failure no further piece starts. */
bool pieces_compile(const kernel_source *source, pieces_options options, pieces_compiler *compile,
                    void *context, taro_error *error);

#endif
