#include "sim/base/arena.h"

#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

enum { BLOCK_BYTES = 1 << 16, ALIGNMENT = 16 };

struct arena_block {
  struct arena_block *previous;
  size_t used, size;
  _Alignas(ALIGNMENT) char data[];
};

void memory_exhausted(void) {
  fputs("taro-sim: out of memory\n", stderr);
  abort();
}

void *memory_checked(void *allocated) {
  if (!allocated)
    memory_exhausted();
  return allocated;
}

void *arena_alloc(arena *a, size_t bytes) {
  bytes = (bytes + ALIGNMENT - 1) & ~(size_t)(ALIGNMENT - 1);
  if (!a->last || a->last->size - a->last->used < bytes) {
    size_t size = bytes > BLOCK_BYTES ? bytes : BLOCK_BYTES;
    struct arena_block *block = memory_checked(calloc(1, sizeof *block + size));
    block->previous = a->last;
    block->size = size;
    a->last = block;
  }
  void *start = a->last->data + a->last->used;
  a->last->used += bytes;
  return start;
}

void *arena_copy(arena *a, const void *data, size_t bytes) {
  void *copy = arena_alloc(a, bytes + 1);
  return bytes ? memcpy(copy, data, bytes) : copy;
}

char *arena_strdup(arena *a, const char *text) {
  return arena_copy(a, text, strlen(text));
}

char *arena_take_stream(arena *a, FILE *stream, char **text) {
  if (fclose(stream) != 0)
    memory_exhausted();
  char *copy = arena_strdup(a, *text);
  free(*text);
  return copy;
}

char *arena_printf(arena *a, const char *format, ...) {
  va_list arguments;
  va_start(arguments, format);
  size_t size = (size_t)vsnprintf(NULL, 0, format, arguments) + 1;
  va_end(arguments);
  char *text = arena_alloc(a, size);
  va_start(arguments, format);
  vsnprintf(text, size, format, arguments);
  va_end(arguments);
  return text;
}

void arena_free(arena *a) {
  struct arena_block *block = a->last;
  a->last = NULL;
  for (struct arena_block *previous; block; block = previous) {
    previous = block->previous;
    free(block);
  }
}
