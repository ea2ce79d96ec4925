/* Random whole netlists give the interpreter's reports, traces and records. A run of one seed
 * prints its netlist. */
#include <inttypes.h>

#include "sim/fusion/source.h"
#include "sim/netlist/print.h"
#include "tests/backends/lockstep.h"
#include "tests/netlist/dice.h"
#include "tests/netlist/random_netlist.h"
#include "tests/netlist/support.h"

static void print_trial(const trial *t) {
  static const char *const drives[] = {"random", "constant", "seed", "reset", "clock", "stream"};
  static const char *const cycles[] = {"clock", "signal", "point"};
  const binding *b = t->binding;
  netlist_print(t->netlist, stdout);
  for (uint32_t i = 0; i < array_count(t->netlist->inputs); i++)
    printf("%s is driven by %s, or %%%u if %%%u\n", t->netlist->inputs[i].name,
           drives[b->drives[i].kind], b->drives[i].override, b->drives[i].overridden);
  for (const waveform *c = b->clocks; c < b->clocks + b->clock_count; c++)
    printf("a clock starts %d, flips at %" PRIu64 ", high %" PRIu64 ", low %" PRIu64 "\n", c->level,
           c->first, c->high, c->low);
  for (uint32_t i = 0; i < b->probe_count; i++)
    printf("probe %%%u\n", b->probes[i]);
  printf("cycles by %s %%%u, %u lanes, partition_size %u, settle_limit %u\n", cycles[b->cycle],
         b->counted, t->lanes, t->partition_size, t->netlist->settle_limit);
  printf("stop %%%u, marks %d, recorded %d, checked %d, %u watched\n", b->stop, b->marks,
         b->recorded, b->checked, array_count(b->watched));
}

/* Somewhat less than the flops and the values in flight need, so that some flops go to cells. */
static uint32_t too_few_slot_bytes(const subject *tested, const trial *t, dice *d) {
  backend_request request = lockstep_request(tested, t);
  taro_error error;
  plan *p =
      source_plan(&request, tested->open == cpu_backend_open ? TARGET_CPU : TARGET_GPU, &error);
  assert_non_null(p);
  uint32_t slots = tiling_fastest(p->tiling)->partitions->slot_count;
  uint32_t bytes = 4 * (p->tiling->limits.parts ?: 1) * (slots - slots / dice_between(d, 6, 30));
  plan_destroy(p);
  return slots > 1200 ? bytes : 0; /* a word task alone may need a thousand */
}

static bool agrees(const subject *tested, uint64_t seed, bool verbose, feature_tally *tally) {
  static const uint32_t lanes[] = {1, 3, 16, 33, 70, 135};
  static const uint32_t partition_sizes[] = {0, 0, 0, 8, 40};
  static const uint32_t small_sizes[] = {0, 0, 1, 12, 60};
  dice d = {seed, UINT64_C(1) << 40};
  netlist *n = netlist_create();
  binding b = random_netlist(n, seed);
  if (b.probe_count && seed % 3 == 0) /* lanes have a near limit, or none */
    b.probed_cycles = seed % 2 ? 9 : UINT64_MAX - 9;
  trial t = {.netlist = n, .binding = &b, .seed = seed, .windows = 6, .cycles = 12, .unruly = true};
  t.lanes = dice_pick(&d, lanes);
  t.partition_size = dice_pick(&d, partition_sizes);
  t.dense_words = seed % 4 == 0;
  t.small_size = dice_pick(&d, small_sizes);
  if (tested->form == FORM_SLICED && !t.partition_size && dice_one_in(&d, 2))
    t.slot_bytes = too_few_slot_bytes(tested, &t, &d);
  t.tally = tally;
  if (verbose)
    print_trial(&t);
  fflush(stdout);
  taro_error error;
  bool ok = lockstep_run(tested, &t, &error);
  if (!ok)
    printf("TARO_TEST_SEED=%" PRIu64 " TARO_TEST_COUNT=1: %s\n", seed, error.message);
  random_binding_free(&b);
  netlist_destroy(n);
  return ok;
}

enum { FEWEST_SEEDS = 50 }; /* with which every feature must show */

static void random_netlists_agree(void **tested) {
  const subject *s = *tested;
  seed_range seeds = dice_seeds(s->tier == TIER_INTERPRETED              ? 400
                                : s->scalar || s->tier == TIER_ALTERNATE ? FEWEST_SEEDS
                                : s->form == FORM_SLICED                 ? 100
                                                                         : 200);
  uint32_t failures = 0;
  feature_tally tally = {0};
  for (uint64_t seed = seeds.first; seed < seeds.first + seeds.count; seed++)
    failures += !agrees(s, seed, seeds.count == 1, &tally);
  assert_int_equal(failures, 0);
  if (seeds.count < FEWEST_SEEDS)
    return;
  assert_true(tally.stop && tally.mark && tally.watched);
  assert_true(tally.overridden && tally.settable);
  assert_true(tally.cover_count && tally.cover_hit && tally.toggle);
  assert_true(tally.recording && tally.mismatch);
}

int main(int argc, char **argv) {
  subject tested;
  int status = subject_choose(argc, argv, &tested);
  const struct CMUnitTest tests[] = {cmocka_unit_test_prestate(random_netlists_agree, &tested)};
  return status ? status : cmocka_run_group_tests(tests, NULL, NULL);
}
