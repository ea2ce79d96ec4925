/* Memory that lives as long as one phase, and is freed at once. */
#ifndef TARO_BASE_ARENA_H
#define TARO_BASE_ARENA_H

#include <stddef.h>
#include <stdio.h>

/* A zeroed arena is empty and ready. One thread uses it at a time. */
typedef struct {
  struct arena_block *last;
} arena;

/* Prints "out of memory" on standard error, and aborts. */
_Noreturn void memory_exhausted(void);

/* Returns its argument, or calls memory_exhausted if that is NULL. */
void *memory_checked(void *allocated) __attribute__((returns_nonnull));

/* Zeroed and aligned to 16 bytes. Aborts if the machine has no memory left, so allocate whatever
 * grows with the lanes or with a memory's depth by calloc, and check it. */
void *arena_alloc(arena *a, size_t bytes) __attribute__((returns_nonnull));
#define arena_new(a, type, count) ((type *)arena_alloc((a), sizeof(type) * (size_t)(count)))

/* The copy is followed by a zero byte. */
void *arena_copy(arena *a, const void *data, size_t bytes);
char *arena_strdup(arena *a, const char *text);
char *arena_printf(arena *a, const char *format, ...) __attribute__((format(printf, 2, 3)));

/* Closes a stream from open_memstream, and moves its text into the arena. */
char *arena_take_stream(arena *a, FILE *stream, char **text);

/* Leaves the arena empty and ready. `a` may itself lie in the memory that is freed. */
void arena_free(arena *a);

#endif
