/* The GPU's tilings of random netlists, which can be checked where there is no GPU. The planner
 * itself verifies each partition. */
#include "sim/fusion/source.h"
#include "sim/partition/sliced/tiling.h"
#include "tests/netlist/dice.h"
#include "tests/netlist/random_netlist.h"
#include "tests/netlist/support.h"

/* When a gate runs, in levels from the start of its block's step. */
typedef struct {
  const gate *gate;
  uint32_t block, level, end;
} timed_gate;

static timed_gate *list_gates(const tiled_variant *variant) {
  timed_gate *all = NULL;
  uint32_t levels[MOST_BLOCKS] = {0};
  array_each (p, variant->partitions) {
    uint32_t first = levels[p->block];
    array_each (row, p->rows)
      for (uint32_t i = 0; i < row->count; i++)
        if (!gate_has_lut(&p->logic.gates[p->order[row->first + i]]))
          arrput(all, ((timed_gate){&p->logic.gates[p->order[row->first + i]], p->block,
                                    first + row->level, first + row->end}));
    levels[p->block] += p->levels;
  }
  return all;
}

static bool is_gate(const timed_gate *x, gate_kind kind, uint32_t index) {
  return x->gate->kind == kind && x->gate->index == index;
}

static uint32_t count_gates(const timed_gate *all, gate_kind kind, uint32_t index) {
  uint32_t count = 0;
  array_each (x, all)
    count += is_gate(x, kind, index);
  return count;
}

static timed_gate find_flag(const timed_gate *all, uint32_t block, uint32_t flag) {
  array_each (x, all)
    if (x->block == block && is_gate(x, GATE_RAISE, flag))
      return *x;
  fail_msg("block %u lacks flag %u", block, flag);
  return (timed_gate){0};
}

/* Returns how many of the tasks before it run in other blocks. */
static uint32_t check_write(const tiling *t, const timed_gate *all, const timed_gate *write) {
  uint32_t foreign = 0;
  array_each (before, t->sliced->tasks[write->gate->index].after)
    array_each (x, all) {
      if (!is_gate(x, GATE_WORD_TASK, *before))
        continue;
      if (x->block == write->block) {
        assert_true(x->end <= write->level);
        continue;
      }
      assert_null(t->sliced->tasks[*before].writes);
      assert_true(x->end <= find_flag(all, x->block, FLAG_HAS_READ).level);
      assert_true(find_flag(all, write->block, FLAG_AWAITS_READS).end <= write->level);
      for (uint32_t block = 0; block < t->limits.blocks; block++)
        find_flag(all, block, FLAG_HAS_READ);
      foreign++;
    }
  return foreign;
}

/* Each update and each write is made once, and after the reads of its memory. */
static uint32_t check_variant(const tiling *t, uint32_t variant) {
  timed_gate *all = list_gates(&t->variants[variant]);
  uint32_t foreign = 0;
  array_each (g, t->sliced->variants[variant].gates) {
    if (g->kind == GATE_WORD_TASK && g->is_sink)
      assert_int_equal(count_gates(all, GATE_WORD_TASK, g->index), 1);
    if (g->kind == GATE_UPDATE && t->variants[variant].home == HOME_CELLS)
      assert_int_equal(count_gates(all, GATE_SPILL,
                                   t->homes[HOME_CELLS].places[g->index] - PLACE_CELL + CELL_TURN),
                       1);
  }
  array_each (x, all)
    foreign += x->gate->kind == GATE_WORD_TASK ? check_write(t, all, x) : 0;
  arrfree(all);
  return foreign;
}

static void tilings_keep_the_order_of_reads_and_writes(void **unused) {
  (void)unused;
  seed_range seeds = dice_seeds(200);
  uint32_t foreign = 0;
  for (uint64_t seed = seeds.first; seed < seeds.first + seeds.count; seed++) {
    netlist *n = netlist_create();
    binding b = random_netlist(n, seed);
    backend_request request = {n,
                               &b,
                               seed % 2 ? 0 : 200,
                               .form = FORM_SLICED,
                               .tile_lanes = 32U << seed % 3,
                               .tile_spread = seed % 7 < 3 ? 1 : 1 + seed % MOST_BLOCKS,
                               .small_size = seed % 5 * 4};
    taro_error error;
    plan *p = source_plan(&request, TARGET_GPU, &error);
    assert_non_null(p);
    assert_int_equal(p->tiling->limits.parts, 1U << seed % 3);
    assert_int_equal(p->tiling->limits.blocks, request.tile_spread);
    for (uint32_t variant = 0; variant < p->tiling->variant_count; variant++)
      foreign += check_variant(p->tiling, variant);
    plan_destroy(p);
    random_binding_free(&b);
    netlist_destroy(n);
  }
  assert_true(foreign || seeds.count < 20);
}

int main(void) {
  const struct CMUnitTest tests[] = {cmocka_unit_test(tilings_keep_the_order_of_reads_and_writes)};
  return cmocka_run_group_tests(tests, NULL, NULL);
}
