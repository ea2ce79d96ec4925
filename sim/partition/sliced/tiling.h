/* A tiling: how a tile of lanes runs a sliced step, with every bit that it works on in a *slot*.
 *
 * The slots are the GPU's shared memory, or what should stay in a CPU's cache. If they hold the
 * flops as well as the values in flight, a variant is one *resident* partition, which updates the
 * flops in place. Otherwise it is cut into partitions that run in turn. The flops, and the values
 * that pass between partitions, then live in *cells* in main memory, and each partition fetches and
 * spills them. A resident partition that is a little too large does so with some of its flops.
 *
 * Resident variants share one *home* for the flops, and the others another. A tile changes between
 * the variants of one home for nothing, and between homes by way of the lanes' rows. So only a rare
 * variant may be cut while the fastest is resident.
 *
 * Where the GPU has multiprocessors to spare, a tile may be *spread* over several blocks. Its flops
 * then live in cells, and each block has its own partitions of the variants that take turns. */
#ifndef TARO_PARTITION_SLICED_TILING_H
#define TARO_PARTITION_SLICED_TILING_H

#include <stdio.h>

#include "sim/slice/slice.h"

enum {
  ROW_GATES = 32,    /* a warp's threads */
  NARROW_LEAVES = 3, /* a row of gates with no more inputs may give each thread two */
  PINNED_SLOTS = 32, /* the first slots are the kernel's own; slot 0 holds zero */
  MOST_SLOTS = 1 << 16,
  MOST_SPAN = 16, /* of a row, in levels: a block has so many barriers */
  /* A flop has two cells, this far apart. They take turns as its present and its next value. */
  CELL_TURN = 32,
  PLACE_CELL = 1 << 30,
  MOST_BLOCKS = 32,
  MEETING_CELLS = 128, /* the last of a spread tile are the kernel's own */
};

typedef struct {
  const sliced_step *sliced;
  uint32_t slots;
  uint32_t partition_size; /* the most gates in a partition; 0 for as many as fit */
  uint32_t parts;          /* on the GPU, the words in a slot, each for 32 lanes; 0 on the CPU */
  uint32_t blocks;         /* over which the tile is spread, or 1 */
  uint32_t tiles;          /* that the run has for each multiprocessor */
} tiling_limits;

/* Gates that are evaluated together: those of one pattern, fetches, spills, or a single other. */
typedef struct {
  uint32_t first, count; /* of partition.order */
  uint32_t level, end;   /* it may start in the first, and must be done before the second */
} gate_row;

/* Arrays are stb_ds arrays. */
typedef struct {
  network logic;
  uint32_t *ranks; /* of each gate: its place in depth-first order, in which values die soon */
  uint32_t *order; /* the gates but for the flops and what word tasks give, row after row */
  gate_row *rows;  /* by level */
  uint32_t levels, luts;
  uint32_t block;  /* that runs it */
  uint32_t *slots; /* of each gate that has a value */
  uint32_t slot_count;
  uint32_t passes; /* accesses to shared memory, with the repeats for bank conflicts */
} partition;

typedef enum { HOME_SLOTS, HOME_CELLS, HOME_COUNT } home_kind;

typedef struct {
  /* Each flop's slot, or PLACE_CELL plus the first of its cells; NO_INDEX if it is unused. */
  uint32_t *places;
  uint32_t fresh[ROW_GATES]; /* of slots: in each bank, the first above the flops */
  uint32_t cells;            /* how many of the first hold flops */
} flop_home;

typedef struct {
  partition *partitions;
  home_kind home;
  /* In cells, it puts its flops' next values into their other cells, and then the turn changes.
   * Only the busiest does. Any other fills both cells, since it leaves most flops alone. */
  bool takes_turn;
  uint32_t cells; /* with those of the flops */
} tiled_variant;

typedef struct tiling {
  const sliced_step *sliced;
  tiling_limits limits;
  uint32_t variant_count;
  tiled_variant variants[MOST_VARIANTS + 1]; /* as in the sliced step */
  flop_home homes[HOME_COUNT];               /* `places` is NULL in one that has no variant */
  uint32_t slots, cells;                     /* the most that any variant needs */
  uint32_t warps;                            /* that share out the rows; 1 on the CPU */
} tiling;

/* NULL if one word task alone needs more than the slots, or with `resident` if the fastest variant
 * has to be cut. The sliced step must outlive it. */
tiling *tiling_build(const step *s, tiling_limits limits, bool resident);
void tiling_destroy(tiling *t);

static inline bool place_is_cell(uint32_t place) {
  return place != NO_INDEX && place >= PLACE_CELL;
}

static inline const tiled_variant *tiling_fastest(const tiling *t) {
  return &t->variants[t->sliced->fastest];
}

/* As step_is_rare, and the busiest variant is rare beside its out-of-reset version. */
bool tiling_is_rare(const tiling *t, const step *s, uint32_t variant);

/* How many tiles share a multiprocessor. */
uint32_t tiling_tiles_at_once(const tiling *t);

/* What one variant does in a step. The levels are those of the block with most. */
typedef struct {
  uint32_t luts, gates, accesses, rows, levels, passes;
  uint32_t tasks, ports;
  uint32_t fetches, spills;
} tiling_counts;

tiling_counts tiling_count(const tiling *t, const partition *partitions, uint32_t count);

static inline tiling_counts tiling_count_variant(const tiling *t, const tiled_variant *variant) {
  return tiling_count(t, variant->partitions, array_count(variant->partitions));
}

/* The same, for one block. */
tiling_counts tiling_count_block(const tiling *t, const tiled_variant *variant, uint32_t block);

void tiling_print_summary(const tiling *t, const step *s, FILE *stream);
void tiling_print(const tiling *t, uint32_t variant, FILE *stream);

/* The fastest variant, for Graphviz. */
void tiling_print_dot(const tiling *t, const step *s, FILE *stream);

/* The passes of tiling_build. */

/* The whole network, with each update made to wait until its flop has been read. */
partition partition_resident(const network *w, const flop_home *home);

/* For a resident partition that needs more slots than there are: gives cells to flops that it has
 * finished with by then. Returns false if there are too few. */
bool partition_evict(const partition *p, uint32_t slots, flop_home *home);

/* Gives cells to the network's flops that have none yet. */
void partition_add_cells(const network *w, flop_home *home);

/* Makes a swept network for each block. */
void partition_spread(const network *w, uint32_t blocks, network *shares);

/* Adds partitions that fit to `variant`. Returns false if one word task alone does not. */
bool partition_cut(const network *w, tiling_limits limits, const flop_home *home,
                   tiled_variant *variant);

/* Schedules the partition and gives it slots. Returns whether they suffice. `home` is NULL unless
 * it is resident. The first resident partition gives a slot to each flop whose place is
 * FLOP_UNPLACED. */
enum { FLOP_UNPLACED = 0 };
bool partition_fit(partition *p, tiling_limits limits, flop_home *home);
void partition_schedule(partition *p, tiling_limits limits);
void partition_place(partition *p, tiling_limits limits, flop_home *home);

/* Asserts that each gate finds its arguments in their slots, and that no level has a race. */
void partition_verify(const partition *p);
void partition_destroy(partition *p);

#endif
