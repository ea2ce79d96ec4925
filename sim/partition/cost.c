#include "sim/partition/cost.h"

#include <math.h>

/* The figures are rough fits to RISC-V cores, on an H100 and an H200, and on a Xeon and an EPYC. */

/* Word form. An operation takes longer once the step outgrows the instruction cache and the
 * registers: from COST_CACHED_OPERATIONS on the CPU, and by degrees from there to
 * GPU_UNCACHED_OPERATIONS on the GPU. */
#define GPU_UNCACHED_OPERATIONS 10000

typedef struct {
  double cached, uncached;
} operation_cost;

static const operation_cost cpu_operation = {1.0, 3.5};
static const operation_cost gpu_operation_wait = {3.0, 12.0}; /* which even one lane pays */
static const operation_cost gpu_operation_warp = {0.65, 3.0};

/* A step with hundreds of memory ports, as a testbench with classes has, is cut up by their
 * branches. Its loads then wait for main memory one by one. */
#define GPU_WORD_PORT 5000.0
#define GPU_HIDDEN_PORTS 100

/* Sliced form. */
#define CPU_ACCESS 2.0
#define CPU_PORT 1200.0
#define CPU_TILE_LANES 512
#define GPU_PASS 0.7
#define GPU_ROW 10.6
#define GPU_LEVEL 220.0
#define GPU_PORT 18.0
#define GPU_MEETING 5300.0 /* of a spread tile's blocks, with the wait for its cells */

/* Whole runs, in seconds. */
#define CPU_CLOCK (1 / 3e9)
#define GPU_CLOCK (1 / 1.75e9)
#define GPU_START 0.5
#define GPU_ROUND_TRIP 4e-5

static bool is_gpu(cost_machine m) {
  return m.target == TARGET_GPU;
}

double cost_rounds(cost_machine m, double tile_lanes) {
  return ceil(ceil((double)m.lanes / tile_lanes) / m.processors);
}

static double blend(operation_cost c, double uncached_share) {
  return c.cached + (c.uncached - c.cached) * fmin(fmax(uncached_share, 0), 1);
}

double cost_of_words(cost_machine m, double operations, double ports) {
  double excess = operations - COST_CACHED_OPERATIONS;
  if (!is_gpu(m))
    return operations * blend(cpu_operation, excess) * cost_rounds(m, COST_VECTOR_LANES);
  double share = excess / (GPU_UNCACHED_OPERATIONS - COST_CACHED_OPERATIONS);
  share = fmax(share, 0); /* a full multiprocessor feels the first spills much more than one warp */
  double stalls = GPU_WORD_PORT * fmax(ports - GPU_HIDDEN_PORTS, 0) * fmin(share, 1);
  return stalls +
         operations * fmax(blend(gpu_operation_wait, share * share),
                           blend(gpu_operation_warp, pow(share, 0.6)) * cost_rounds(m, 32));
}

/* A multiprocessor is `busy` with one tile at a time. Its tiles wait together, and each is busy for
 * some of the time that the others wait. */
typedef struct {
  double busy, waits;
} tile_cost;

/* A tile of the CPU has no parts. */
static tile_cost cost_of_tile(tiling_counts c, uint32_t parts) {
  if (!parts)
    return (tile_cost){CPU_ACCESS * c.accesses + CPU_PORT * c.ports, 0};
  return (tile_cost){GPU_PASS * c.passes + GPU_ROW * c.rows + GPU_PORT * c.ports * parts,
                     GPU_LEVEL * c.levels};
}

/* That of the slowest block. */
static tile_cost cost_of_blocks(const tiling *t, uint32_t variant) {
  tile_cost most = {0};
  for (uint32_t block = 0; block < t->limits.blocks; block++) {
    tile_cost c =
        cost_of_tile(tiling_count_block(t, &t->variants[variant], block), t->limits.parts);
    most = c.busy + c.waits > most.busy + most.waits ? c : most;
  }
  most.waits += t->limits.blocks > 1 ? GPU_MEETING : 0;
  return most;
}

static double cost_of_tiles(cost_machine m, tile_cost c, uint32_t parts, uint32_t at_once) {
  double tiles = cost_rounds(m, parts ? 32 * parts : CPU_TILE_LANES);
  return c.busy * tiles + c.waits * ceil(tiles / at_once) / fmin(tiles, at_once);
}

double cost_of_slices(cost_machine m, const tiling *t) {
  return cost_of_tiles(m, cost_of_blocks(t, t->sliced->fastest), t->limits.parts,
                       is_gpu(m) ? tiling_tiles_at_once(t) : 1);
}

double cost_of_variant(const tiling *t, uint32_t variant) {
  tile_cost c = cost_of_blocks(t, variant);
  return c.busy + c.waits;
}

/* What a core of this size usually comes to, in a tile of one part. */
static tiling_counts usual_counts(double nodes) {
  return (tiling_counts){.accesses = (uint32_t)(7 * nodes),
                         .passes = (uint32_t)(nodes / 3),
                         .rows = (uint32_t)(nodes / 20),
                         .ports = (uint32_t)(20 + nodes / 200),
                         .levels = 100};
}

double cost_guess_seconds(cost_machine m, double nodes, double cycles, bool is_reactive) {
  double each = fmin(cost_of_words(m, nodes, 0),
                     cost_of_tiles(m, cost_of_tile(usual_counts(nodes), is_gpu(m)), is_gpu(m), 1));
  if (!is_gpu(m))
    return cycles * each * CPU_CLOCK;
  return GPU_START + cycles * (each * GPU_CLOCK + (is_reactive ? GPU_ROUND_TRIP : 0));
}
