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

/* Of lane_store.stage, and the most words in one move. */
enum { STAGE_MOVES = 1 << 13, STAGE_WORDS = 1 << 17, MOVE_WORDS = 1 << 10 };

/* Work for many lanes, which the host gathers and the back end does at once. A device can copy from
 * all of it. */
typedef struct {
  union {
    kernel_move moves[STAGE_MOVES];
    kernel_growth growths[STAGE_MOVES];
    kernel_start starts[2 * STAGE_MOVES];
    kernel_lane lanes[2 * STAGE_MOVES];
  };
  union {
    uint32_t words[STAGE_WORDS];
    uint64_t sums[STAGE_WORDS / 2];
  };
} lane_stage;

typedef struct lane_store lane_store;

/* All but the first take so many items from the stage, and block the thread if the task is NULL. */
typedef struct {
  bool (*transfer)(lane_store *s, const stripes *what, taro_error *error);
  bool (*start)(lane_store *s, uint32_t count, kernel_base base, struct taro_task *task,
                taro_error *error);
  /* So many of the stage's words go to `stored_words` first, or come from there afterwards. */
  bool (*move)(lane_store *s, uint32_t count, uint32_t words, bool to_host, struct taro_task *task,
               taro_error *error);
  bool (*grow)(lane_store *s, uint32_t count, struct taro_task *task, taro_error *error);
  /* Fills the stage's sums. */
  bool (*digest)(lane_store *s, uint32_t count, kernel_digest wanted, struct taro_task *task,
                 taro_error *error);
} store_ops;

/* The first member of a backend_batch. Its addresses may be a device's, but for `stage`. */
struct lane_store {
  const store_ops *ops;
  paging paging;
  uint32_t tile_lanes; /* of the private rows */
  char *tiles, *pools;
  uint32_t *shared, *cramped; /* see kernel_window */
  uint32_t *base_rows;        /* room for one lane's */
  lane_stage *stage;
  uint32_t *stored_words;     /* as many as the stage has */
  struct lane_loader *loader; /* see lane_load.c */
  uint32_t *digest_masks;     /* from the keeper, once a digest has been taken */
};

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
