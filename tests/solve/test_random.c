/* Random problems, against trying every value. */
#include "sim/base/text.h"
#include "tests/solve/random_problem.h"
#include "tests/solve/reference.h"

static const char *describe(rig *r, const char *way) {
  return arena_printf(&r->logic->arena, "%s, seed %lu", way, (unsigned long)r->dice.seed);
}

static void check_conflict(rig *r, const char *what) {
  assert_non_null(r->conflict);
  if (reference_has_solution(r, r->conflict, ""))
    fail_msg("%s: \"%s\" do not conflict", what, r->conflict);
  for (const char *name = r->conflict; *name; name += name[1] ? 2 : 1)
    if (!reference_has_solution(r, r->conflict, (char[]){*name, 0}))
      fail_msg("%s: \"%s\" conflict without %c", what, r->conflict, *name);
}

/* Returns whether there was a solution. */
static bool check_host(rig *r, uint32_t draws, bool is_exact) {
  const char *what = describe(r, "the host");
  letter l = rig_write(r, true, ORDER_SOLVE, NULL);
  reference truth;
  reference_solve(r, &truth);
  uint32_t counts[COUNT(truth.probabilities)] = {0};
  for (uint32_t i = 0; i < (truth.has_solution ? draws : 1); i++) {
    if (rig_send(r, &l) != truth.has_solution || r->failure)
      fail_msg("%s: the verdict is wrong", what);
    uint32_t outcome = reference_outcome(r);
    if (truth.has_solution && truth.probabilities[outcome] <= 0)
      fail_msg("%s: %u is no solution", what, outcome);
    counts[outcome]++;
  }
  if (!truth.has_solution)
    check_conflict(r, what);
  else if (is_exact)
    assert_distribution(counts, truth.probabilities, truth.size, what);
  return truth.has_solution;
}

static void check_hosts(uint64_t count, solver_effort effort, uint32_t draws) {
  seed_range seeds = dice_seeds(count);
  uint64_t solved = 0;
  for (uint64_t seed = seeds.first; seed < seeds.first + seeds.count; seed++) {
    rig *r = random_problem(seed);
    rig_set_effort(r, effort);
    solved += check_host(r, draws, effort.diagram_steps > 1000);
    rig_destroy(r);
  }
  assert_true(seeds.count < count || (solved > seeds.count / 3 && solved < seeds.count));
}

static void test_host(void **fixture) {
  (void)fixture;
  check_hosts(400, SOLVER_USUAL_EFFORT, 400);
}

static void test_host_without_diagrams(void **fixture) {
  (void)fixture;
  check_hosts(300, (solver_effort){0, 1000000}, 3);
}

/* Returns whether any try succeeded. */
static bool check_device(rig *r) {
  enum { TRIES = 1500 };
  const char *what = describe(r, "the device");
  reference truth;
  reference_solve(r, &truth);
  uint32_t counts[COUNT(truth.probabilities)] = {0}, successes = 0;
  for (uint32_t i = 0; i < (truth.has_solution ? TRIES : TRIES / 10); i++) {
    bool succeeds = rig_try(r);
    if (r->outcome.is_exact && succeeds != truth.has_solution)
      fail_msg("%s: it is not exact", what);
    successes += succeeds;
    counts[reference_outcome(r)] += succeeds;
  }
  assert_distribution(counts, truth.probabilities, truth.size, what);
  return successes;
}

static void test_device(void **fixture) {
  (void)fixture;
  enum { USUAL = 500 };
  seed_range seeds = dice_seeds(USUAL);
  uint64_t exact = 0, retried = 0;
  for (uint64_t seed = seeds.first; seed < seeds.first + seeds.count; seed++) {
    rig *r = random_problem(seed);
    rig_build_draw(r);
    bool has_succeeded = false;
    for (int round = 0; round < 3; round++) {
      has_succeeded |= check_device(r);
      random_problem_change_state(r);
    }
    exact += has_succeeded && r->outcome.is_exact;
    retried += has_succeeded && !r->outcome.is_exact;
    rig_destroy(r);
  }
  print_message("%lu exact, %lu with retries\n", (unsigned long)exact, (unsigned long)retried);
  assert_true(seeds.count < USUAL || (exact > seeds.count / 3 && retried > seeds.count / 20));
}

int main(void) {
  const struct CMUnitTest tests[] = {cmocka_unit_test(test_host),
                                     cmocka_unit_test(test_host_without_diagrams),
                                     cmocka_unit_test(test_device)};
  return cmocka_run_group_tests(tests, NULL, NULL);
}
