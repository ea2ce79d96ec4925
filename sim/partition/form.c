#include "sim/partition/form.h"

#include <sys/param.h>

#include "sim/step/guard.h"

/* Slices have costs of their own at each launch and each event, which the model leaves out. So a
 * small step stays in words, and one that runs at full speed there does unless slices gain clearly.
 * A larger one takes several times as long to compile as slices do, so there it is words that must
 * gain. */
enum { SMALL_OPERATIONS = 2000 };
#define CLEAR_GAIN 1.25
#define SMALL_LOSS 0.92

enum { LEAST_LANES = 128 }; /* whose parked words a multiprocessor must hold */
/* A block with fewer gates only waits, and a design with more for each slot is cut anyway. */
enum { BLOCK_GATES = 9000, GATES_FOR_A_RESIDENT_SLOT = 6 };
enum { MOST_PARTS = 4, MOST_TASKS = 1 << 15 };

static bool is_gpu(const form_request *r) {
  return r->machine.target == TARGET_GPU;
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
  plan_limits limits = defaults[r->machine.target];
  limits.parked_words = is_gpu(r) ? r->slot_bytes / (4 * LEAST_LANES) : UINT32_MAX;
  if (r->partition_size)
    limits.fused_size = limits.partition_size = r->partition_size;
  return limits;
}

static uint32_t count_operations(const step *s, uint32_t *ports) {
  arena scratch = {0};
  guard_tree tree = guard_find(s, s->busiest, &scratch);
  uint32_t count = 0;
  for (node_id id = 1; id < array_count(s->logic->nodes); id++) {
    count += tree.of_node[id] != NO_INDEX && op_table[s->logic->nodes[id].op].arity > 0;
    *ports += tree.of_node[id] != NO_INDEX && s->logic->nodes[id].op == OP_READ;
  }
  array_each (w, s->logic->writes)
    *ports += w->variant == s->busiest && !role_is_buffer(s->memory_roles[w->memory]);
  arrfree(tree.guards);
  arena_free(&scratch);
  return count;
}

double form_step_cost(const plan *p, uint32_t variant) {
  if (!p->tiling)
    return array_count(plan_of_variant(p, variant)->actions);
  return cost_of_variant(p->tiling, variant == p->step->busiest ? p->sliced->fastest : variant);
}

static tiling *tile(const step *s, const sliced_step *sliced, const form_request *r, uint32_t parts,
                    uint32_t blocks, bool resident) {
  uint32_t slots = r->slot_bytes / (4 * (parts ?: 1));
  tiling_limits limits = {sliced,
                          slots < MOST_SLOTS ? slots : MOST_SLOTS,
                          r->partition_size,
                          parts,
                          blocks,
                          (uint32_t)cost_rounds(r->machine, 32.0 * (parts ?: 1))};
  return tiling_build(s, limits, resident);
}

/* A wider tile shares the cost of barriers among more lanes, but gains only while its flops fit the
 * shared memory. */
static tiling *widen(const step *s, tiling *best, const form_request *r) {
  for (uint32_t parts = 2; tiling_fastest(best)->home == HOME_SLOTS && parts <= MOST_PARTS;
       parts *= 2) {
    tiling *wider =
        cost_rounds(r->machine, 16 * parts) > 1 ? tile(s, best->sliced, r, parts, 1, true) : NULL;
    bool is_better = wider && cost_of_slices(r->machine, wider) < cost_of_slices(r->machine, best);
    tiling_destroy(is_better ? best : wider);
    best = is_better ? wider : best;
    if (!wider)
      break;
  }
  return best;
}

/* Spreading slows the small steps, so each that may come in every cycle counts. */
static double cost_of_cycle(const step *s, const tiling *t) {
  double cost = 0;
  for (uint32_t i = 0; i < t->variant_count; i++)
    cost += tiling_is_rare(t, s, i) ? 0 : cost_of_variant(t, i);
  return cost;
}

static tiling *try_spread(const step *s, tiling *alone, const form_request *r, uint32_t blocks) {
  tiling *spread = tile(s, alone->sliced, r, 1, blocks, false);
  bool is_better = spread && cost_of_cycle(s, spread) < cost_of_cycle(s, alone);
  tiling_destroy(is_better ? alone : spread);
  return is_better ? spread : alone;
}

static tiling *best_tiling(const step *s, const sliced_step *sliced, const form_request *r) {
  if (array_count(sliced->tasks) > MOST_TASKS)
    return NULL;
  if (!is_gpu(r))
    return tile(s, sliced, r, 0, 1, false);
  if (r->tile_lanes > 32 || r->tile_spread > 1)
    return tile(s, sliced, r, r->tile_lanes / 32 ?: 1, r->tile_spread ?: 1, false);
  uint32_t gates = array_count(sliced->variants[sliced->fastest].gates);
  uint32_t blocks = r->tile_spread ?: MIN(r->most_spread, gates / BLOCK_GATES);
  if (blocks > 1 && gates / GATES_FOR_A_RESIDENT_SLOT > r->slot_bytes / 4)
    return tile(s, sliced, r, 1, blocks, false);
  tiling *alone = tile(s, sliced, r, 1, 1, false);
  if (alone && blocks > 1)
    return try_spread(s, alone, r, blocks);
  return alone && !r->tile_lanes ? widen(s, alone, r) : alone;
}

static plan *explained(plan *p, const char *why) {
  p->why = why;
  return p;
}

static const char *describe_gain(arena *a, double gain, const char *loser) {
  return gain < 1.05 ? arena_printf(a, "%s are expected to be about as fast", loser)
                     : arena_printf(a, "expected to be %.1f times as fast as %s", gain, loser);
}

plan *form_plan(step *s, const form_request *r, taro_error *error) {
  arena *a = &s->logic->arena;
  plan_limits limits = word_limits(r);
  if (r->form == FORM_WORD || r->machine.target == TARGET_SCALAR)
    return explained(plan_build(s, limits),
                     r->machine.target == TARGET_SCALAR ? "there is one lane" : "chosen by --form");
  uint32_t ports = 0, operations = count_operations(s, &ports);
  if (r->form == FORM_AUTO && operations <= SMALL_OPERATIONS)
    return explained(plan_build(s, limits), "the step is small");
  if (r->form == FORM_AUTO && !is_gpu(r) && r->machine.lanes <= COST_VECTOR_LANES)
    return explained(plan_build(s, limits), "the lanes are few");

  sliced_step *sliced = arena_new(a, sliced_step, 1);
  *sliced = slice_step(s, is_gpu(r));
  tiling *t = best_tiling(s, sliced, r);
  double gain =
      t ? cost_of_words(r->machine, operations, ports) / cost_of_slices(r->machine, t) : 0;
  double enough = operations <= COST_CACHED_OPERATIONS ? CLEAR_GAIN : SMALL_LOSS;
  if (t && (r->form == FORM_SLICED || gain > enough))
    return explained(plan_build_sliced(s, sliced, t),
                     r->form == FORM_SLICED ? "chosen by --form" : describe_gain(a, gain, "words"));
  tiling_destroy(t);
  slice_destroy(sliced);
  const char *misfit = "its arithmetic or its memory ports are too many or too wide to slice";
  if (r->form == FORM_AUTO)
    return explained(plan_build(s, limits), gain ? describe_gain(a, 1 / gain, "slices") : misfit);
  error_set(error, TARO_BAD_INPUT, "--form sliced does not suit this design: %s", misfit);
  step_destroy(s);
  return NULL;
}
