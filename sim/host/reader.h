/* A file that a lane has open for reading, with the rules of a C stream. It holds no file
 * descriptor of ours, since there may be more lanes than those. */
#ifndef TARO_HOST_READER_H
#define TARO_HOST_READER_H

#include <stdbool.h>
#include <stdint.h>
#include <stdio.h>

#include "sim/base/array.h"

typedef struct reader {
  uint32_t descriptor;
  /* The bytes from `start` on, or all of a file that lanes share. */
  const char *bytes;
  uint64_t start, size;
  uint64_t position;
  char *pushed; /* stb_ds: by $ungetc */
  bool at_end;  /* a read has failed there */
  bool can_read;
  int error;        /* an errno, for the latest operation */
  bool is_lent;     /* a cursor has `position` and `at_end`: see lending.h */
  uint64_t address; /* of `bytes`, for the lane's back end; 0 until it has been lent */

  /* Gives `bytes` those at `position`, if there are any. NULL if it has them all. */
  void (*fill)(struct reader *r);
  void *context;   /* for `fill`, during one call */
  char *path;      /* from malloc: of a file of the lane's own; else NULL */
  char *buffer;    /* stb_ds */
  uint32_t writes; /* lane_files.writes, when `buffer` was filled */
} reader;

static inline reader reader_of_bytes(const char *bytes, size_t size) {
  return (reader){.bytes = bytes, .size = size, .can_read = true};
}

/* The next byte, or EOF. */
static inline int reader_peek(reader *r) {
  if (arrlenu(r->pushed))
    return (unsigned char)arrlast(r->pushed);
  if (r->position - r->start >= r->size && r->fill)
    r->fill(r);
  if (r->position - r->start < r->size)
    return (unsigned char)r->bytes[r->position - r->start];
  r->at_end = true;
  return EOF;
}

static inline int reader_get(reader *r) {
  int next = reader_peek(r);
  if (arrlenu(r->pushed))
    (void)arrpop(r->pushed);
  else
    r->position += next != EOF;
  return next;
}

/* Of the next byte that reader_get gives. */
static inline int64_t reader_tell(const reader *r) {
  return (int64_t)(r->position - arrlenu(r->pushed));
}

static inline void reader_seek(reader *r, uint64_t position) {
  array_clear(r->pushed);
  r->position = position;
  r->at_end = false;
}

/* Of one without a `path`. */
reader reader_copy(const reader *r);

void reader_close(reader *r);

#endif
