/* What a back end passes to a kernel. This text also opens every kernel.
 *
 * A batch's private rows lie in tiles: tiles[(tile * rows + row) * TILE_LANES + lane in the tile].
 * So one pointer and a constant reach any row, and a warp's or a vector's lanes lie together. */
#ifndef TARO_BACKEND_ABI_H
#define TARO_BACKEND_ABI_H

#ifndef TARO_BACKEND_PAGES_H
#include "sim/backend/pages.h"
#endif

enum { GPU_TILE_LANES = 32, GPU_BLOCK_LANES = 128, GPU_GROWTH_THREADS = 512, GPU_SENT_ROWS = 32 };

/* What the blocks of one launch share, in a GPU's kernel with a deadline. It starts as zeros. */
typedef struct {
  unsigned long long deadline; /* the first lane with work to do sets it, atomically */
  unsigned unfinished;         /* any lane that the deadline stopped sets it to 1 */
} kernel_launch;

/* What a kernel that is scheduled by trigger counts, for a profile. */
typedef struct {
  unsigned long long steps[12];  /* of each variant, over all tiles */
  unsigned long long causes[64]; /* of small events, in a sample of the lanes: see ROLE_CAUSES */
} kernel_tally;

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
  unsigned first_tile;  /* of a launch of spread tiles */
  /* See gpu_deadline.inc. */
  kernel_launch *launch;
  unsigned long long launch_nanoseconds;
  unsigned continues;  /* whether it continues a launch that a deadline or a full pool stopped */
  kernel_tally *tally; /* is added to, on the GPU atomically */
  const unsigned *replies;
  unsigned reply_rows;
  unsigned *cursors; /* these two are of cursors.h. The first may be null */
  const unsigned *sites;
  unsigned
      *sent_records; /* if not null, a GPU copies the first GPU_SENT_ROWS of the records here */
} kernel_window;

/* A lane to start. */
typedef struct {
  unsigned lane;
  unsigned head[4]; /* replaces the base's first rows: the seed, then the limit */
} kernel_start;

/* The bits of a private row that --init random fills. */
typedef struct {
  unsigned mask, site, limb;
} kernel_draw;

/* What some lanes start from. */
typedef struct {
  const unsigned *rows;
  const kernel_draw *draws; /* one for each row; may be null */
  page_pool pool;           /* the header of an empty first pool */
} kernel_base;

/* Copies `count` words, which lie so many words apart at either end. */
typedef struct {
  unsigned *to;
  const unsigned *from;
  unsigned count, to_step, from_step;
  page_pool *pool; /* if not null, a lane's first pool: the words come from `at` and on instead */
  page_word at;
} kernel_move;

/* Moves a lane's pages to a larger pool. */
typedef struct {
  page_pool *first, *from, *to;
  unsigned entries, capacity; /* of `to` */
} kernel_growth;

PAGE_FUNCTION unsigned kernel_mix(unsigned x) {
  x = (x ^ x >> 16) * 0x7feb352dU;
  x = (x ^ x >> 15) * 0x846ca68bU;
  return x ^ x >> 16;
}

/* A row with the lane's draw in it. This is mix_power_up, which a kernel cannot include. */
PAGE_FUNCTION unsigned kernel_draw_row(const kernel_start *start, kernel_draw draw, unsigned row) {
  unsigned first = kernel_mix(start->head[0] + 0x9e3779b9U);
  unsigned second = kernel_mix(first ^ start->head[1]);
  unsigned x = kernel_mix(draw.limb * 0x9e3779b9U + (first ^ draw.site));
  return row ^ ((row ^ kernel_mix(x + second + draw.site + (1U << 30))) & draw.mask);
}

/* In these, several threads may share the work, each taking every `parts`th word. */
PAGE_FUNCTION void kernel_do_move(kernel_move m, unsigned part, unsigned parts) {
  page_pool *pool = m.pool && m.pool->moved ? m.pool->moved : m.pool;
  for (unsigned long long i = part; i < m.count; i += parts) {
    page_word at = {m.at.memory, m.at.size, m.at.address + i};
    m.to[i * m.to_step] = pool ? page_read(pool, at) : m.from[i * m.from_step];
  }
}

/* All threads must have finished the first before any begins the second. */
PAGE_FUNCTION void kernel_begin_growth(kernel_growth g, unsigned part, unsigned parts) {
  page_pool larger = {g.from->image, 0, g.entries, g.capacity, g.from->used, g.from->reserve};
  page_start(g.to, larger, part, parts);
}

PAGE_FUNCTION void kernel_end_growth(kernel_growth g, unsigned part, unsigned parts) {
  page_move(g.to, g.from, part, parts);
  if (part == 0)
    g.first->moved = g.to;
}

/* One lane's words, of which a digest is wanted. */
typedef struct {
  const unsigned *rows;
  page_pool *pool; /* its first; may be null */
} kernel_lane;

/* What the digests of some lanes take in. */
typedef struct {
  const unsigned *masks; /* of each row */
  unsigned long long rows;
  unsigned step; /* from one of a lane's rows to the next */
} kernel_digest;

/* A digest is the sum of those of all parts, plus that of the lane's image of pages. */
PAGE_FUNCTION unsigned long long kernel_do_digest(kernel_digest d, kernel_lane lane, unsigned part,
                                                  unsigned parts) {
  unsigned long long sum = 0;
  for (unsigned long long row = part; row < d.rows; row += parts)
    sum += page_digest_word(row, lane.rows[row * d.step] & d.masks[row]);
  if (lane.pool)
    sum += page_digest(lane.pool->moved ? lane.pool->moved : lane.pool, part, parts);
  return sum;
}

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
