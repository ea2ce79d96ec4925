/* What a back end passes to a kernel. This text also opens every kernel.
 *
 * A batch's private rows lie in tiles: tiles[(tile * rows + row) * TILE_LANES + lane in the tile].
 * So one pointer and a constant reach any row, and a warp's or a vector's lanes lie together. */
#ifndef TARO_BACKEND_ABI_H
#define TARO_BACKEND_ABI_H

#ifndef TARO_BACKEND_PAGES_H
#include "sim/backend/pages.h"
#endif

enum { GPU_TILE_LANES = 32, GPU_BLOCK_LANES = 128 };

/* What the blocks of one launch share, in a GPU's kernel with a deadline. It starts as zeros. */
typedef struct {
  unsigned long long deadline; /* the first lane with work to do sets it, atomically */
  unsigned unfinished;         /* any lane that the deadline stopped sets it to 1 */
} kernel_launch;

/* The buffers are laid out as in window.h. */
typedef struct {
  unsigned *tiles;
  const unsigned *shared;
  const unsigned *stimulus;
  unsigned *trace, *report, *records;
  unsigned lanes, cycles, record_rows, resume;
  char *pools; /* a page_pool for each lane */
  unsigned long long pool_bytes;
  /* A lane pauses after a write that leaves its pool without room for another step. Its word of
   * `cramped` is then one more than that memory's index, and `any_cramped` is 1. */
  unsigned *cramped, *any_cramped;
  const void *bytecode; /* of a sliced kernel: see bytecode.h */
  void *cells;          /* its scratch memory: see bytecode_scratch */
  /* See gpu_deadline.inc. */
  kernel_launch *launch;
  unsigned long long launch_nanoseconds;
  unsigned continues; /* whether it continues a launch that a deadline or a full pool stopped */
} kernel_window;

/* A lane to start. */
typedef struct {
  unsigned lane;
  unsigned image;   /* which of the images that come with it holds its rows */
  unsigned head[4]; /* replaces the image's first rows: the seed, then the limit */
  page_pool *pages; /* of its image */
} kernel_start;

PAGE_FUNCTION page_pool *kernel_pool(const kernel_window *w, unsigned lane) {
  return (page_pool *)(w->pools + lane * w->pool_bytes);
}

PAGE_FUNCTION page_pool *kernel_current_pool(const kernel_window *w, unsigned lane) {
  page_pool *first = kernel_pool(w, lane);
  return first->moved ? first->moved : first;
}

PAGE_FUNCTION unsigned kernel_read_paged(const kernel_window *w, unsigned lane,
                                         unsigned memory_index, unsigned size, unsigned low,
                                         unsigned high) {
  page_word at = {memory_index, size, (unsigned long long)high << 32 | low};
  return page_read(kernel_current_pool(w, lane), at);
}

PAGE_FUNCTION void kernel_write_paged(const kernel_window *w, unsigned lane, unsigned memory_index,
                                      unsigned size, unsigned low, unsigned high, unsigned data,
                                      unsigned mask) {
  page_word at = {memory_index, size, (unsigned long long)high << 32 | low};
  page_pool *pool = kernel_current_pool(w, lane);
  page_write(pool, at, data, mask);
  if (!page_has_room(pool)) {
    w->cramped[lane] = memory_index + 1;
    *w->any_cramped = 1;
  }
}

#endif
