/* Problems that are too large to try every value of. */
#include <math.h>

#include "sim/base/clock.h"
#include "tests/solve/rig.h"

static rig *array_rig(uint32_t count, int width) {
  rig *r = rig_create(count);
  for (uint32_t i = 0; i < count; i++)
    rig_unknown(r, arena_printf(&r->logic->arena, "x%u", i), width);
  return r;
}

static node_id sum_of(rig *r, uint32_t count) {
  node_id sum = rig_term(r, "0");
  for (uint32_t i = 0; i < count; i++)
    sum = netlist_add_binary(r->logic, OP_ADD, sum, rig_term(r, "x%u 0 +", i));
  return sum;
}

static void add_unique(rig *r, uint32_t count) {
  for (uint32_t i = 0; i < count; i++)
    for (uint32_t k = 0; k < i; k++)
      rig_add(r, (clause){CLAUSE_HARD, .term = rig_term(r, "x%u x%u !=", i, k), .name = "unique"});
}

typedef struct {
  double mean;
  uint32_t distinct;
} spread;

/* Solves so many times, checks each solution, and looks at one term. It destroys the rig. */
static spread solve_often(rig *r, uint32_t times, const char *watched) {
  node_id term = rig_term(r, "%s", watched);
  letter l = rig_write(r, true, ORDER_SOLVE, NULL);
  struct {
    uint64_t key;
  } *seen = NULL;
  spread s = {0};
  double start = clock_seconds();
  for (uint32_t i = 0; i < times; i++) {
    assert_int_equal(rig_send(r, &l), STATUS_SOLVED);
    rig_assert_hard_clauses(r);
    uint64_t value = rig_value(r, term);
    s.mean += (double)value / times;
    hmputs(seen, (typeof(*seen)){value});
  }
  s.distinct = (uint32_t)hmlen(seen);
  print_message("%.0f us each; mean %.4g, %u distinct\n", 1e6 * (clock_seconds() - start) / times,
                s.mean, s.distinct);
  start = clock_seconds();
  rig_build_draw(r);
  print_message("its draw takes %.0f ms to make, and has %u nodes\n",
                1e3 * (clock_seconds() - start), rig_measure(r).nodes);
  for (int i = 0; i < 10; i++)
    if (rig_try(r))
      rig_assert_hard_clauses(r);
  hmfree(seen);
  rig_destroy(r);
  return s;
}

#define assert_near(value, wanted, slack) assert_true(fabs((value) - (wanted)) <= (slack))

static void test_small(void **fixture) {
  (void)fixture;
  rig *r = array_rig(3, 32);
  rig_state(r, "limit", 32, 2000);
  rig_hard(r, "x0 0 255 in x0 1024 2047 in ||");
  rig_hard(r, "x0 [1:0] 0 ==");
  rig_hard(r, "x1 x2 < x2 100 < &&");
  rig_hard(r, "x0 x1 + limit <");
  assert_near(solve_often(r, 4000, "x2").mean, 66.2, 2);
}

static void test_product(void **fixture) {
  (void)fixture;
  rig *r = array_rig(2, 32);
  rig_hard(r, "x0 x1 * 123456789 ==");
  rig_hard(r, "x0 1 > x1 1 > &&");
  assert_true(solve_often(r, 12, "x0").distinct >= 11);
}

static void test_factors(void **fixture) {
  (void)fixture;
  rig *r = array_rig(2, -32);
  rig_hard(r, "x0 2 5000 in x1 2 5000 in &&");
  rig_hard(r, "x0 x1 * 720720 ==");
  assert_true(solve_often(r, 30, "x0").distinct >= 15);
}

static void test_long_sum(void **fixture) {
  (void)fixture;
  rig *r = array_rig(50, -32);
  for (uint32_t i = 0; i < 50; i++)
    rig_hard(r, "x%u 0 100 in", i);
  rig_add(r, (clause){CLAUSE_HARD,
                      .term = netlist_add_eq(r->logic, sum_of(r, 50), rig_term(r, "1000"))});
  assert_near(solve_often(r, 20, "x0 x1 + x2 + x47 + x48 + x49 +").mean, 120, 40);
}

static void test_short_sum(void **fixture) {
  (void)fixture;
  rig *r = array_rig(8, 8);
  rig_add(
      r, (clause){CLAUSE_HARD, .term = netlist_add_eq(r->logic, sum_of(r, 8), rig_term(r, "200"))});
  assert_near(solve_often(r, 2000, "x0").mean, 25, 2.5);
}

static void test_permutation(void **fixture) {
  (void)fixture;
  rig *r = array_rig(100, -32);
  for (uint32_t i = 0; i < 100; i++)
    rig_hard(r, "x%u 0 99 in", i);
  add_unique(r, 100);
  assert_true(solve_often(r, 10, "x99").distinct >= 7);
}

static void test_sorted(void **fixture) {
  (void)fixture;
  rig *r = array_rig(20, 32);
  for (uint32_t i = 1; i < 20; i++)
    rig_hard(r, "x%u x%u <", i - 1, i);
  assert_near(solve_often(r, 20, "x9").mean / 0x1p32, 10.0 / 21, 0.12);
}

static void test_sudoku(void **fixture) {
  (void)fixture;
  static const char givens[] = "53..7....6..195....98....6.8...6...34..8.3..17...2...6.6....28..."
                               ".419..5....8..79";
  for (int is_blank = 0; is_blank < 2; is_blank++) {
    rig *r = array_rig(81, 4);
    for (uint32_t i = 0; i < 81; i++) {
      rig_hard(r, "x%u 1 9 in", i);
      if (!is_blank && givens[i] != '.')
        rig_hard(r, "x%u %c ==", i, givens[i]);
      for (uint32_t k = 0; k < i; k++)
        if (i / 9 == k / 9 || i % 9 == k % 9 || (i / 27 == k / 27 && i % 9 / 3 == k % 9 / 3))
          rig_hard(r, "x%u x%u !=", i, k);
    }
    spread s = solve_often(r, 4, "x2 100 * x40 10 * + x78 +");
    assert_true(is_blank ? s.distinct >= 3 : s.mean == 451);
  }
}

/* The counts of these are far outside the range of a double. */
static void test_thousands_of_bits(void **fixture) {
  (void)fixture;
  rig *r = array_rig(2, 2000);
  rig_unknown(r, "flag", 1);
  rig_hard(r, "x0 x1 ^ 3 < flag ->");
  rig_hard(r, "x0 x1 ^ 4 <");
  assert_near(solve_often(r, 200, "flag").mean, 0.8, 0.13);
}

static void test_orders_without_a_diagram(void **fixture) {
  (void)fixture;
  rig *r = array_rig(2, 32);
  node_id kind = rig_unknown(r, "kind", 2), mode = rig_unknown(r, "mode", 1);
  rig_set_effort(r, (solver_effort){100, 10000000});
  rig_dist(r, NULL, "kind", "0:=1 1:=3 2:=50");
  rig_hard(r, "kind 2 == x0 x0 < ->");
  rig_hard(r, "kind 1 == mode || x0 x1 + 5 == ->");
  rig_add(r, (clause){CLAUSE_BEFORE, .term = netlist_add_concat(r->logic, kind, mode),
                      rig_term(r, "x0")});
  rig_add(r, (clause){CLAUSE_SOFT, .term = rig_term(r, "kind 2 ==")});
  assert_near(solve_often(r, 300, "kind mode +").mean, 1.25, 0.2);
}

static void test_pigeons(void **fixture) {
  (void)fixture;
  for (uint32_t count = 6; count <= 40; count += 34) {
    rig *r = array_rig(count, 8);
    rig_set_effort(r, (solver_effort){1000, 1000000});
    rig_hard(r, "x0 x1 + 3 !=");
    for (uint32_t i = 0; i < count; i++)
      rig_add(r,
              (clause){CLAUSE_HARD, .term = rig_term(r, "x%u %u <", i, count - 1), .name = "few"});
    add_unique(r, count);
    letter l = rig_write(r, true, ORDER_SOLVE, NULL);
    assert_int_equal(rig_send(r, &l), STATUS_NO_SOLUTION);
    if (count == 6)
      assert_string_equal(r->conflict, "few unique");
    else
      assert_true(!r->conflict && strstr(r->failure, "too hard"));
    rig_destroy(r);
  }
}

int main(void) {
  const struct CMUnitTest tests[] = {
      cmocka_unit_test(test_small),
      cmocka_unit_test(test_product),
      cmocka_unit_test(test_factors),
      cmocka_unit_test(test_long_sum),
      cmocka_unit_test(test_short_sum),
      cmocka_unit_test(test_permutation),
      cmocka_unit_test(test_sorted),
      cmocka_unit_test(test_sudoku),
      cmocka_unit_test(test_thousands_of_bits),
      cmocka_unit_test(test_orders_without_a_diagram),
      cmocka_unit_test(test_pigeons),
  };
  return cmocka_run_group_tests(tests, NULL, NULL);
}
