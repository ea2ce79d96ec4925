/* Messages, and a lane's problem from one to the next. */
#include "tests/solve/rig.h"

static int create(void **fixture) {
  *fixture = rig_create(1);
  return 0;
}

static int destroy(void **fixture) {
  rig_destroy(*fixture);
  return 0;
}

/* Writes the clauses so far, and lists one unknown. The next message starts without clauses. */
static letter write_part(rig *r, bool begins, message_order order, uint32_t index) {
  uint32_t *listed = NULL;
  arrput(listed, index);
  letter l = rig_write(r, begins, order, listed);
  array_clear(r->list.clauses);
  arrfree(listed);
  return l;
}

static void test_text(void **fixture) {
  rig *r = *fixture;
  node_id a = rig_unknown(r, "a", 8), base = rig_state(r, "base", 8, 0), *arguments = NULL;
  node_id limit = netlist_add_binary(r->logic, OP_MUL, base, base);
  rig_add(r, (clause){CLAUSE_HARD, .term = netlist_add_binary(r->logic, OP_LTU, a, limit),
                      .name = "a; b (tb.sv:4)"});
  uint32_t *listed = NULL;
  arrput(listed, 0);
  const char *text =
      message_write(&r->logic->arena, r->logic,
                    &(message){&r->list, true, r->seed, ORDER_SOLVE, listed}, &arguments);
  assert_string_equal(
      text, "arg 64;begin 1;unknown 8 1;arg 8;ltu 1 2 3;hard 0 4 14:a; b (tb.sv:4);list 2;solve");
  assert_int_equal(arrlenu(arguments), 2);
  assert_int_equal(arguments[1], limit);
  const parsed_message *m = parsed_read(&r->logic->arena, text, &(taro_error){0});
  assert_string_equal(m->clauses->clause.name, "a; b (tb.sv:4)");
  arrfree(listed);
  arrfree(arguments);
}

static void test_damaged_text(void **fixture) {
  static const char *const cases[][2] = {
      {"", "its word is unknown"},
      {"solve;", "line 2"},
      {"state 8", "its word is unknown"},
      {"arg", "a number is missing"},
      {"arg 0", "its width is not"},
      {"arg 99999999999999999999999", "too large"},
      {"arg 8 8", "past its end"},
      {"const 3 8", "does not fit"},
      {"const 64 1", "a number is missing"},
      {"arg 8;add 8 1 2", "a later value"},
      {"arg 8;arg 4;add 8 1 2", "does not fit its arguments"},
      {"arg 8;slice 4 1 5", "does not fit its arguments"},
      {"arg 8;not 8 0", "wrong number"},
      {"read 8 0 0", "no address"},
      {"arg 8;begin 1", "64 bits"},
      {"unknown 64 0;begin 1", "an argument or a constant"},
      {"unknown 8 0;unknown 8 1 1", "an argument or a constant"},
      {"arg 8;list 1", "needs an unknown"},
      {"arg 8;hard 0 1", "its term has more"},
      {"arg 8;arg 1;soft 1 2", "its guard has more"},
      {"hard 0 0", "no term"},
      {"arg 1;hard 0 1 9:short", "cut short"},
      {"arg 1;before 1 0", "one side"},
      {"arg 65;item 1 1 1 0", "its weight"},
  };
  rig *r = *fixture;
  for (uint32_t i = 0; i < COUNT(cases); i++) {
    taro_error error = {0};
    assert_null(parsed_read(&r->logic->arena, cases[i][0], &error));
    assert_bad_input(&error, cases[i][1]);
  }
}

/* `foreach (d[i]) d[i] > i; d.sum() == 20;` with a message for each element. */
static void test_elements_and_definitions(void **fixture) {
  enum { SUM, ELEMENT };
  rig *r = *fixture;
  rig_unknown(r, "sum", 32);
  node_id element = rig_unknown(r, "d", 8), narrow = rig_state(r, "i", 4, 0);
  node_id wide = rig_state(r, "k", 70, 0);
  r->list.unknowns[ELEMENT].indices[0] = narrow;
  rig_add(r, (clause){CLAUSE_DEFINE, SUM, .term = rig_term(r, "0")});
  letter begin = write_part(r, true, ORDER_NONE, SUM);
  rig_add(r, (clause){CLAUSE_VARIABLE, .unknown = ELEMENT});
  rig_add(r, (clause){CLAUSE_DEFINE, SUM, .term = rig_term(r, "sum d +")});
  rig_hard(r, "d i > sum d >= &&");
  letter each = write_part(r, false, ORDER_NONE, SUM);
  rig_hard(r, "sum 20 ==");
  letter solve = write_part(r, false, ORDER_SOLVE, SUM);
  r->list.unknowns[ELEMENT].indices[0] = wide;
  letter fetch = write_part(r, false, ORDER_NONE, ELEMENT);
  for (int round = 0; round < 20; round++) {
    rig_send(r, &begin);
    for (uint32_t i = 0; i < 5; i++) {
      rig_set_state(r, narrow, i);
      rig_send(r, &each);
    }
    solver_session copy;
    session_copy(&copy, &r->session);
    session_free(&r->session);
    r->session = copy;
    assert_int_equal(rig_send(r, &solve), STATUS_SOLVED);
    assert_int_equal(rig_value(r, r->list.unknowns[SUM].leaf), 20);
    uint64_t sum = 0;
    for (uint32_t i = 0; i < 5; i++) {
      rig_set_state(r, wide, i);
      assert_int_equal(rig_send(r, &fetch), STATUS_SOLVED);
      assert_true(rig_value(r, element) > i);
      sum += rig_value(r, element);
    }
    assert_int_equal(sum, 20);
  }
}

/* Solves for `size`, and then for what depends on it as a constant, as the front end does. */
static session_status solve_sized(rig *r, const char *of_size, const char *of_elements,
                                  uint32_t *rounds) {
  node_id size = r->list.unknowns[0].leaf, known = shget(r->names, "n").value;
  rig_hard(r, "%s", of_size);
  letter first = write_part(r, true, ORDER_SOLVE, 0), keep = write_part(r, false, ORDER_KEEP, 0);
  rig_hard(r, "%s", of_elements);
  letter second = write_part(r, false, ORDER_SOLVE, 0);
  session_status status = rig_send(r, &first);
  assert_int_equal(status, STATUS_SOLVED);
  for (*rounds = 0; !*rounds || status == STATUS_OTHER_SIZES; ++*rounds) {
    rig_set_state(r, known, rig_value(r, size));
    rig_send(r, &keep);
    status = rig_send(r, &second);
  }
  if (status == STATUS_SOLVED)
    assert_int_equal(rig_value(r, size), rig_value(r, known));
  return status;
}

static void test_sizes(void **fixture) {
  rig *r = *fixture;
  node_id size = rig_unknown(r, "size", 32);
  rig_unknown(r, "d", 4);
  rig_state(r, "n", 32, 0);
  uint32_t rounds = 0, most_rounds = 0, seen = 0;
  for (int i = 0; i < 30; i++) {
    assert_int_equal(solve_sized(r, "size 1 10 in", "d n * 14 ==", &rounds), STATUS_SOLVED);
    seen |= 1U << rig_value(r, size);
    most_rounds = max_u32(most_rounds, rounds);
  }
  assert_int_equal(seen, 1 << 1 | 1 << 2 | 1 << 7);
  assert_in_range(most_rounds, 2, 8);
  assert_int_equal(solve_sized(r, "size 3 6 in", "d n * 14 ==", &rounds), STATUS_NO_SOLUTION);
  assert_int_equal(rounds, 4);
  assert_string_equal(r->conflict, "(size 3 6 in) (d n * 14 ==)");
  assert_int_equal(solve_sized(r, "size 20 >", "d n ==", &rounds), STATUS_NO_SOLUTION);
  assert_int_equal(rounds, SESSION_MOST_ROUNDS + 1);
  assert_null(r->conflict);
  assert_non_null(strstr(r->failure, "array sizes"));
}

/* After STATUS_OTHER_SIZES it starts again at the outer array. */
static void test_nested_sizes(void **fixture) {
  rig *r = *fixture;
  node_id outer = rig_unknown(r, "outer", 8), inner = rig_unknown(r, "inner", 8);
  node_id rows = rig_state(r, "rows", 8, 0), columns = rig_state(r, "columns", 8, 0);
  rig_hard(r, "outer 1 4 in");
  letter first = write_part(r, true, ORDER_SOLVE, 0),
         keep_outer = write_part(r, false, ORDER_KEEP, 0);
  rig_hard(r, "inner 1 4 in");
  letter second = rig_write(r, false, ORDER_SOLVE, NULL);
  array_clear(r->list.clauses);
  letter keep_inner = write_part(r, false, ORDER_KEEP, 1);
  rig_hard(r, "rows columns * 6 ==");
  letter third = rig_write(r, false, ORDER_SOLVE, NULL);
  for (int i = 0; i < 20; i++) {
    assert_int_equal(rig_send(r, &first), STATUS_SOLVED);
    session_status status = STATUS_OTHER_SIZES;
    for (int rounds = 1; status == STATUS_OTHER_SIZES; rounds++) {
      assert_true(rounds <= 12);
      rig_set_state(r, rows, rig_value(r, outer));
      rig_send(r, &keep_outer);
      assert_int_equal(rig_send(r, &second), STATUS_SOLVED);
      rig_set_state(r, columns, rig_value(r, inner));
      rig_send(r, &keep_inner);
      status = rig_send(r, &third);
    }
    assert_int_equal(status, STATUS_SOLVED);
    assert_int_equal(rig_value(r, outer) * rig_value(r, inner), 6);
  }
}

static void test_explain(void **fixture) {
  rig *r = *fixture;
  rig_unknown(r, "a", 32);
  rig_unknown(r, "b", 32);
  rig_hard(r, "a 10 <");
  rig_hard(r, "b 3 !=");
  rig_hard(r, "a 10 <");
  rig_hard(r, "a b >");
  rig_hard(r, "b 20 >");
  letter l = write_part(r, true, ORDER_EXPLAIN, 0);
  rig_send(r, &l);
  assert_string_equal(r->conflict, "(a 10 <) (a b >) (b 20 >)");
}

static void test_cycles_of_order(void **fixture) {
  rig *r = *fixture;
  node_id a = rig_unknown(r, "a", 4), b = rig_unknown(r, "b", 4);
  rig_add(r, (clause){CLAUSE_BEFORE, .term = a, b});
  rig_add(r, (clause){CLAUSE_BEFORE, .term = b, a});
  rig_add(r, (clause){CLAUSE_BEFORE, .term = a, a});
  rig_dist(r, "a 1 >", "b", "1:=1 5..9:/2");
  rig_dist(r, "b 1 >", "a", "0:=1 2..6:=2");
  rig_hard(r, "a b + 9 ==");
  letter l = rig_write(r, true, ORDER_SOLVE, NULL);
  rig_build_draw(r);
  for (int i = 0; i < 50; i++) {
    assert_true(i % 2 ? rig_try(r) : rig_send(r, &l) == STATUS_SOLVED);
    rig_assert_hard_clauses(r);
  }
}

/* For a `k` of one bit and an `x` of two, on the host and perhaps on the device. */
static void assert_odds(rig *r, bool draws, const double *probabilities) {
  node_id both = netlist_add_concat(r->logic, rig_term(r, "k"), rig_term(r, "x"));
  letter l = rig_write(r, true, ORDER_SOLVE, NULL);
  rig_build_draw(r);
  for (int on_device = 0; on_device <= draws; on_device++) {
    uint32_t counts[8] = {0};
    for (int i = 0; i < 2000; i++) {
      assert_true(on_device ? rig_try(r) : rig_send(r, &l) == STATUS_SOLVED);
      counts[rig_value(r, both)]++;
    }
    assert_distribution(counts, probabilities, 8, "k and x");
  }
}

/* A dist's guard and items come before it, wherever their own dists are written. */
static void test_dists_that_need_others(void **fixture) {
  rig *r = *fixture;
  rig_unknown(r, "k", 1);
  rig_unknown(r, "x", 2);
  rig_dist(r, "k", "x", "0:=3 1:=1");
  rig_dist(r, NULL, "k", "0:=1 1:=4");
  assert_odds(r, true, (double[]){0.05, 0.05, 0.05, 0.05, 0.6, 0.2, 0, 0});
  array_clear(r->list.clauses);
  rig_dist(r, NULL, "x", "k..1:/4 3:=1");
  assert_odds(r, false, (double[]){0.2, 0.2, 0, 0.1, 0, 0.4, 0, 0.1});
  array_clear(r->list.clauses);
  rig_dist(r, NULL, "x", "k..1:=2 3:=1");
  assert_odds(r, true, (double[]){0.2, 0.2, 0, 0.1, 0, 1.0 / 3, 0, 1.0 / 6});
}

static void test_reads(void **fixture) {
  static uint32_t words[2000] = {[3] = 7, [9] = 7};
  rig *r = *fixture;
  node_id x = rig_unknown(r, "x", 32), seven = netlist_add_const(r->logic, 8, 7);
  uint32_t small = rig_memory(r, 8, words, 11), large = rig_memory(r, 8, words, COUNT(words));
  rig_add(r, (clause){CLAUSE_HARD, .term = netlist_add_eq(
                                       r->logic, netlist_add_read(r->logic, small, x), seven)});
  letter l = write_part(r, true, ORDER_SOLVE, 0);
  uint32_t seen = 0;
  for (int i = 0; i < 40; i++) {
    assert_int_equal(rig_send(r, &l), STATUS_SOLVED);
    assert_in_range(rig_value(r, x), 3, 9);
    seen |= 1U << rig_value(r, x);
  }
  assert_int_equal(seen, 1 << 3 | 1 << 9);
  rig_hard(r, "x 8 <");
  rig_add(r, (clause){CLAUSE_HARD, .term = netlist_add_eq(
                                       r->logic, netlist_add_read(r->logic, large, x), seven)});
  l = rig_write(r, true, ORDER_SOLVE, NULL);
  assert_int_equal(rig_send(r, &l), STATUS_NO_SOLUTION);
  assert_non_null(strstr(r->failure, "random index"));
  rig_build_draw(r);
  for (int tries = 0; !rig_try(r); tries++)
    assert_true(tries < 200);
  assert_int_equal(rig_value(r, x), 3);
}

/* The sum is pinned, since results that users store depend on it. */
static void test_only_the_seed_counts(void **fixture) {
  rig *r = *fixture;
  node_id a = rig_unknown(r, "a", 32), b = rig_unknown(r, "b", 32), c = rig_unknown(r, "c", 32);
  rig_unknown(r, "d", 32);
  rig_dist(r, NULL, "a", "0..9:/1 100..999:/2");
  rig_hard(r, "b a <");
  rig_hard(r, "c d * 12345 ==");
  letter l = rig_write(r, true, ORDER_SOLVE, NULL);
  uint64_t sums[2] = {0};
  for (int forgets = 0; forgets < 2; forgets++) {
    r->dice.draws = 0;
    for (int i = 0; i < 3; i++) {
      if (forgets)
        rig_set_effort(r, SOLVER_USUAL_EFFORT);
      assert_int_equal(rig_send(r, &l), STATUS_SOLVED);
      sums[forgets] =
          31 * sums[forgets] + rig_value(r, a) + 1000 * rig_value(r, b) + rig_value(r, c);
    }
  }
  assert_int_equal(sums[0], sums[1]);
  assert_int_equal(sums[0], 0x451fa64734);
}

#define RIG_TEST(name) cmocka_unit_test_setup_teardown(name, create, destroy)

int main(void) {
  const struct CMUnitTest tests[] = {
      RIG_TEST(test_text),
      RIG_TEST(test_damaged_text),
      RIG_TEST(test_elements_and_definitions),
      RIG_TEST(test_sizes),
      RIG_TEST(test_nested_sizes),
      RIG_TEST(test_explain),
      RIG_TEST(test_cycles_of_order),
      RIG_TEST(test_dists_that_need_others),
      RIG_TEST(test_reads),
      RIG_TEST(test_only_the_seed_counts),
  };
  return cmocka_run_group_tests(tests, NULL, NULL);
}
