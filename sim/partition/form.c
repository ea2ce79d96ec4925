#include "sim/partition/form.h"

#include <math.h>

#include "sim/step/guard.h"

/* All costs are in clock cycles of one processor, from an H100 and a Xeon with AVX-512. */

/* Word form. A step that is not fused loads and stores, and waits for its instructions. */
#define CPU_OPERATION 3.5
#define CPU_VECTOR_LANES 16
#define GPU_OPERATION_WAIT 12.0 /* the latency, which even one lane pays */
#define GPU_OPERATION_WARP 3.0

/* Sliced form. */
#define CPU_ACCESS 2.0
#define CPU_PORT 1200.0
#define CPU_TILE_LANES 512
#define GPU_PASS 1.6
#define GPU_ROW 8.0
#define GPU_LEVEL 150.0
#define GPU_TASK_LEVEL 1500.0
#define GPU_PORT 20.0

enum { BLOCK_LANES = 128 }; /* of the GPU, in word form */
enum { MOST_PARTS = 4, MOST_TASKS = 1 << 15 };

static bool is_gpu(const form_request *r) {
  return r->target == TARGET_GPU;
}

static plan_limits word_limits(const form_request *r) {
  /* Above these sizes, the compilers' time grows much faster than the function does. On the GPU a
   * branch costs registers, and a warp of different stimuli can skip little of a whole cycle. */
  static const plan_limits defaults[] = {
      [TARGET_CPU] = {6000, 500, .branch_cost = 24, .cycle_branch_cost = 24},
      [TARGET_GPU] = {12000, 2000, .branch_cost = 48, .cycle_branch_cost = 1000,
                      .roomy_states = 144},
      [TARGET_SCALAR] = {500, 500, .branch_cost = 8, .cycle_branch_cost = 8,
                         .early_records = true}};
  plan_limits limits = defaults[r->target];
  limits.parked_words = is_gpu(r) ? r->slot_bytes / (4 * BLOCK_LANES) : UINT32_MAX;
  if (r->partition_size)
    limits.fused_size = limits.partition_size = r->partition_size;
  return limits;
}

/* How many tiles of this size the busiest processor has. */
static double rounds(const form_request *r, double tile_lanes) {
  return ceil(ceil((double)r->lanes / tile_lanes) / r->processors);
}

static uint32_t count_operations(const step *s) {
  arena scratch = {0};
  guard_tree tree = guard_find(s, s->busiest, &scratch);
  uint32_t count = 0;
  for (node_id id = 1; id < array_count(s->logic->nodes); id++)
    count += tree.of_node[id] != NO_INDEX && op_table[s->logic->nodes[id].op].arity > 0;
  arrfree(tree.guards);
  arena_free(&scratch);
  return count;
}

static double word_cost(const form_request *r, double operations) {
  if (is_gpu(r))
    return operations * fmax(GPU_OPERATION_WAIT, GPU_OPERATION_WARP * rounds(r, 32));
  return operations * CPU_OPERATION * rounds(r, CPU_VECTOR_LANES);
}

/* A multiprocessor is `busy` with one tile at a time, but its tiles wait together. */
typedef struct {
  double busy, waits;
} tile_cost;

static tile_cost cost_of_tile(const tiling *t, uint32_t variant) {
  tiling_counts c = tiling_count_variant(t, &t->variants[variant]);
  if (!t->limits.parts)
    return (tile_cost){CPU_ACCESS * c.accesses + CPU_PORT * c.ports, 0};
  return (tile_cost){GPU_PASS * c.passes + GPU_ROW * c.rows + GPU_PORT * c.ports * t->limits.parts,
                     GPU_LEVEL * c.levels + GPU_TASK_LEVEL * c.task_levels};
}

static double sliced_cost(const form_request *r, const tiling *t) {
  tile_cost c = cost_of_tile(t, t->sliced->fastest);
  double tiles = rounds(r, is_gpu(r) ? 32 * t->limits.parts : CPU_TILE_LANES);
  return c.busy * tiles + (is_gpu(r) ? c.waits * ceil(tiles / tiling_tiles_at_once(t)) : 0);
}

double form_step_cost(const plan *p, uint32_t variant) {
  if (!p->tiling)
    return array_count(plan_of_variant(p, variant)->actions);
  tile_cost c = cost_of_tile(p->tiling, variant == p->step->busiest ? p->sliced->fastest : variant);
  return c.busy + c.waits;
}

static tiling *tile(const step *s, const sliced_step *sliced, const form_request *r, uint32_t parts,
                    bool resident) {
  uint32_t slots = r->slot_bytes / (4 * (parts ?: 1));
  tiling_limits limits = {slots < MOST_SLOTS ? slots : MOST_SLOTS, r->partition_size, parts};
  return tiling_build(s, sliced, limits, resident);
}

/* A wider tile spreads the cost of barriers over more lanes, but gains only while its flops fit the
 * shared memory. */
static tiling *best_tiling(const step *s, const sliced_step *sliced, const form_request *r) {
  if (array_count(sliced->tasks) > MOST_TASKS)
    return NULL;
  if (!is_gpu(r) || r->tile_lanes)
    return tile(s, sliced, r, is_gpu(r) ? r->tile_lanes / 32 : 0, false);
  tiling *best = tile(s, sliced, r, 1, false);
  for (uint32_t parts = 2; best && tiling_fastest(best)->home == HOME_SLOTS && parts <= MOST_PARTS;
       parts *= 2) {
    tiling *wider = rounds(r, 16 * parts) > 1 ? tile(s, sliced, r, parts, true) : NULL;
    bool is_better = wider && sliced_cost(r, wider) < sliced_cost(r, best);
    tiling_destroy(is_better ? best : wider);
    best = is_better ? wider : best;
    if (!wider)
      break;
  }
  return best;
}

static plan *explained(plan *p, const char *why) {
  p->why = why;
  return p;
}

plan *form_plan(step *s, const form_request *r, taro_error *error) {
  arena *a = &s->logic->arena;
  plan_limits limits = word_limits(r);
  if (r->form == FORM_WORD || r->target == TARGET_SCALAR)
    return explained(plan_build(s, limits),
                     r->target == TARGET_SCALAR ? "there is one lane" : "chosen by --form");
  uint32_t operations = count_operations(s);
  if (r->form == FORM_AUTO &&
      operations <= word_limits(&(form_request){.target = r->target}).fused_size)
    return explained(plan_build(s, limits), "the step is small");
  if (r->form == FORM_AUTO && !is_gpu(r) && r->lanes <= CPU_VECTOR_LANES)
    return explained(plan_build(s, limits), "the lanes are few");

  sliced_step *sliced = arena_new(a, sliced_step, 1);
  *sliced = slice_step(s, is_gpu(r));
  tiling *t = best_tiling(s, sliced, r);
  double gain = t ? word_cost(r, operations) / sliced_cost(r, t) : 0;
  if (t && (r->form == FORM_SLICED || gain > 1))
    return explained(plan_build_sliced(s, sliced, t),
                     r->form == FORM_SLICED
                         ? "chosen by --form"
                         : arena_printf(a, "expected to be %.1f times as fast as words", gain));
  tiling_destroy(t);
  slice_destroy(sliced);
  const char *misfit = "its arithmetic or its memory ports are too many or too wide to slice";
  if (r->form == FORM_AUTO)
    return explained(plan_build(s, limits),
                     gain ? arena_printf(a, "expected to be %.1f times as fast as slices", 1 / gain)
                          : misfit);
  error_set(error, TARO_BAD_INPUT, "--form sliced does not suit this design: %s", misfit);
  step_destroy(s);
  return NULL;
}
