/* What a back end passes to a kernel. This text also opens every kernel.
 *
 * A batch's private rows lie in tiles: tiles[(tile * rows + row) * TILE_LANES + lane in the tile].
 * So one pointer and a constant reach any row, and a warp's or a vector's lanes lie together. */
#ifndef TARO_FUSION_KERNEL_ABI_H
#define TARO_FUSION_KERNEL_ABI_H

enum { GPU_TILE_LANES = 32, GPU_BLOCK_LANES = 128 };

/* The buffers are laid out as in window.h. */
typedef struct {
  unsigned *tiles;
  const unsigned *shared;
  const unsigned *stimulus;
  unsigned *trace, *report, *records;
  unsigned lanes, cycles, record_rows, resume;
} kernel_window;

/* A lane to start. */
typedef struct {
  unsigned lane;
  unsigned image;   /* which of the images that come with it holds its rows */
  unsigned head[4]; /* its first rows instead of the image's: the seed, then the limit */
} kernel_start;

#endif
