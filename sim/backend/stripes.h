/* Moves the bytes of a batch's lanes between a compiled back end and the host. */
#ifndef TARO_BACKEND_STRIPES_H
#define TARO_BACKEND_STRIPES_H

#include "sim/backend/paging.h"

/* Large amounts go through the host about this many bytes at a time. */
enum { STAGE_BYTES = 16 << 20 };

/* A strided copy: `count` runs of `bytes`, which lie `pitch` apart in the back end's memory and
 * side by side in the host's. */
typedef struct {
  char *stored;
  size_t pitch, bytes, count;
  void *host;
  bool writes; /* from the host */
} stripes;

/* The first member of a backend_batch. Its addresses may be a device's. */
typedef struct lane_store {
  paging paging;
  uint32_t tile_lanes; /* of the private rows */
  char *tiles, *pools;
  uint32_t *cramped; /* see kernel_window */
  bool (*transfer)(struct lane_store *store, const stripes *s, taro_error *error);
  /* Within the back end's memory. */
  bool (*copy)(struct lane_store *store, char *to, const char *from, size_t bytes,
               taro_error *error);
} lane_store;

static inline stripes stripes_single(void *stored, size_t bytes) {
  return (stripes){stored, bytes, bytes, .count = 1};
}

/* The start of each of these lanes' first pools. */
stripes stripes_of_pools(const lane_store *s, size_t first, size_t count, size_t bytes);

/* Some consecutive private rows of one lane. */
stripes stripes_of_rows(const lane_store *s, uint32_t lane, size_t first, size_t count);

/* How many of the `left` stripes of that size to move at once. */
size_t stripes_in_stage(size_t bytes, size_t left);

/* These two return memory from malloc, or NULL. */
void *stripes_allocate(size_t bytes, taro_error *error);
void *stripes_fetch(lane_store *s, stripes wanted, taro_error *error);

bool stripes_put(lane_store *s, stripes where, void *host, taro_error *error);

#endif
