/* What scheduling and optimising leave of a design. tests/backends checks that it means the
 * same. */
#include <string.h>

#include "fixture.h"

static step *build(fixture *f) {
  return step_build(f->n, &f->binding, (step_limits){0});
}

static uint32_t count_nodes(const step *s, op_code op) {
  uint32_t count = 0;
  array_each (x, s->logic->nodes)
    count += x->op == op;
  return count;
}

/* 0 if the step has no such state. */
static uint32_t state_width(const step *s, const char *name) {
  array_each (x, s->logic->states)
    if (strcmp(x->name, name) == 0)
      return x->width;
  return 0;
}

/* Logic that nothing else in a step has, so that its copies can be counted. */
static node_id marker(fixture *f, node_id value) {
  return netlist_add_unary(f->n, OP_POPCOUNT, value);
}

static void one_clock_folds_to_one_pass(void **context) {
  fixture *f = *context;
  fixture_accumulator(f, "total", f->rising, marker(f, fixture_input(f, "a", 8)));
  step *s = build(f);
  assert_int_equal(s->variant_count, 1);
  assert_int_equal(count_nodes(s, OP_POPCOUNT), 1);
  assert_int_equal(state_width(s, "before0"), 0);
  step_destroy(s);
}

static void an_asynchronous_reset_does_not_repeat_the_logic(void **context) {
  fixture *f = *context;
  node_id reset = fixture_input(f, "rst", 1);
  node_id q = add_state(f->n, "q", 8);
  node_id next = netlist_add_binary(f->n, OP_XOR, marker(f, q), fixture_input(f, "a", 8));
  add_update(f->n, REGION_NBA, q,
             netlist_add_or(f->n, f->rising, add_edge(f->n, REGION_NBA, reset)),
             netlist_add_mux(f->n, reset, netlist_add_const(f->n, 8, 1), next));
  fixture_output(f, q);
  step *s = build(f);
  assert_int_equal(s->variant_count, 1);
  assert_int_equal(count_nodes(s, OP_POPCOUNT), 1);
  step_destroy(s);
}

static node_id gate_clock(fixture *f, node_id clock, node_id enable) {
  node_id latch = add_state(f->n, "latch", 1);
  node_id open = netlist_add_not(f->n, clock);
  add_update(f->n, REGION_SETTLE, latch, open, enable);
  return netlist_add_and(f->n, clock, netlist_add_mux(f->n, open, enable, latch));
}

static void a_clock_gate_folds_to_an_enable(void **context) {
  fixture *f = *context;
  node_id gated = gate_clock(f, f->clock, fixture_input(f, "enable", 1));
  fixture_accumulator(f, "total", add_edge(f->n, REGION_NBA, gated),
                      marker(f, fixture_input(f, "a", 8)));
  step *s = build(f);
  assert_int_equal(s->variant_count, 1);
  assert_int_equal(count_nodes(s, OP_POPCOUNT), 1);
  assert_int_equal(state_width(s, "latch"), 0);
  step_destroy(s);
}

static void only_a_true_loop_iterates(void **context) {
  fixture *f = *context;
  node_id cut = add_state(f->n, "cut", 8);
  add_update(f->n, REGION_SETTLE, cut, netlist_add_const(f->n, 1, 1),
             netlist_add_binary(f->n, OP_MUL, cut, fixture_input(f, "a", 8)));
  step *s = build(f);
  assert_int_equal(s->variants[0].kind, VARIANT_EVENTS);
  step_destroy(s);
}

/* How often the variants of that kind compute that operator. */
static uint32_t count_in(fixture *f, variant_kind kind, op_code op) {
  taro_error error;
  f->request.form = FORM_WORD;
  plan *first = source_plan(&f->request, TARGET_CPU, &error);
  assert_non_null(first);
  assert_true(first->step->variant_count > 1);
  uint32_t uses = 0;
  for (const plan *p = first; p; p = p->next)
    array_each (done, p->step->variants[p->variant].kind == kind ? p->actions : NULL)
      uses += done->kind == ACTION_COMPUTE && p->step->logic->nodes[done->index].op == op;
  plan_destroy(first);
  return uses;
}

/* A process that sleeps until tick 1,000,000, and then raises the state that this returns to a
 * power. */
static node_id add_sleeper(fixture *f, node_id exponent) {
  netlist *n = f->n;
  node_id woken = add_state(f->n, "woken", 1);
  n->wake = netlist_add_mux(n, woken, netlist_add_ones(n, 64), netlist_add_const(n, 64, 1000000));
  node_id wakes = netlist_add_eq(n, n->wake, netlist_add_leaf(n, OP_TIME, 0));
  node_id sample = add_state(f->n, "sample", 8);
  add_update(f->n, REGION_ACTIVE, woken, wakes, netlist_add_const(n, 1, 1));
  add_update(f->n, REGION_ACTIVE, sample, wakes, netlist_add_binary(n, OP_POW, sample, exponent));
  return sample;
}

static void a_sleeping_process_is_left_out_of_the_cycle(void **context) {
  fixture *f = *context;
  node_id a = fixture_input(f, "a", 8);
  fixture_accumulator(f, "total", f->rising, marker(f, netlist_add_or(f->n, a, add_sleeper(f, a))));
  assert_int_equal(count_in(f, VARIANT_CYCLE, OP_POPCOUNT), 1);
  assert_int_equal(count_in(f, VARIANT_CYCLE, OP_POW), 0);
}

/* A register behind two gates, of which the inner one depends on it. */
static void add_nested_gates(fixture *f, node_id a) {
  netlist *n = f->n;
  node_id q = add_state(f->n, "q", 8);
  node_id outer = gate_clock(f, f->clock, fixture_input(f, "enable", 1));
  node_id inner = gate_clock(f, outer, netlist_add_binary(n, OP_LTU, marker(f, q), a));
  add_update(f->n, REGION_NBA, q, add_edge(f->n, REGION_NBA, inner),
             netlist_add_binary(n, OP_ADD, q, a));
  fixture_output(f, q);
}

static void nested_clock_gates_fold_to_one_pass(void **context) {
  fixture *f = *context;
  add_nested_gates(f, fixture_input(f, "a", 8));
  step *s = build(f);
  assert_int_equal(s->variant_count, 1);
  assert_int_equal(count_nodes(s, OP_POPCOUNT), 1);
  step_destroy(s);
}

static void a_cycle_computes_the_enable_of_a_nested_gate_once(void **context) {
  fixture *f = *context;
  node_id a = fixture_input(f, "a", 8);
  add_nested_gates(f, netlist_add_or(f->n, a, add_sleeper(f, a)));
  assert_int_equal(count_in(f, VARIANT_CYCLE, OP_POPCOUNT), 1);
}

static void add_second_clock(fixture *f, const waveform clocks[2], int length) {
  node_id a = fixture_input(f, "a", 8);
  node_id second = fixture_input(f, "second", 1);
  f->drives[2] = (drive){.kind = DRIVE_CLOCK, .clock = 1};
  f->binding.clocks = clocks;
  f->binding.clock_count = 2;
  fixture_accumulator(f, "total", f->rising, fixture_chain(f, marker(f, a), a, 1000));
  node_id power = netlist_add_binary(f->n, OP_POW, a, a);
  fixture_accumulator(f, "other", add_edge(f->n, REGION_NBA, second),
                      fixture_chain(f, power, a, length));
}

static void a_small_second_clock_costs_only_its_own_logic(void **context) {
  fixture *f = *context;
  waveform clocks[] = {f->wave, f->wave};
  add_second_clock(f, clocks, 1);
  static const waveform waves[] = {
      {false, 20, 20, 20}, {true, 5, 5, 5}, {false, 3, 83, 83}, {false, 7, 7, 7}, {false, 1, 1, 1}};
  for (size_t i = 0; i < sizeof waves / sizeof *waves; i++) {
    clocks[1] = waves[i];
    assert_int_equal(count_in(f, VARIANT_CYCLE, OP_POPCOUNT), 1);
    assert_int_equal(count_in(f, VARIANT_EVENTS, OP_POPCOUNT), 0);
    assert_int_not_equal(count_in(f, VARIANT_EVENTS, OP_POW), 0);
  }
}

static void a_large_second_clock_has_a_variant_of_its_own(void **context) {
  fixture *f = *context;
  waveform clocks[] = {f->wave, {false, 2, 8, 8}};
  add_second_clock(f, clocks, 500);
  assert_int_equal(count_in(f, VARIANT_DOMAIN, OP_POW), 1);
  assert_int_equal(count_in(f, VARIANT_DOMAIN, OP_POPCOUNT), 0);
  assert_int_equal(count_in(f, VARIANT_EVENTS, OP_POW), 0);
  assert_int_equal(count_in(f, VARIANT_CYCLE, OP_POW), 0);
  clocks[1].first = 1; /* its rises now meet the main clock's */
  assert_int_equal(count_in(f, VARIANT_CYCLE, OP_POW), 1);
}

static void a_large_asynchronous_reset_is_left_to_the_whole_design(void **context) {
  fixture *f = *context;
  node_id reset = netlist_add_slice(f->n, add_sleeper(f, fixture_input(f, "a", 8)), 0, 1);
  node_id enable = netlist_add_or(f->n, f->rising, add_edge(f->n, REGION_NBA, reset));
  node_id value = fixture_input(f, "b", 32);
  for (int i = 0; i < 400; i++) {
    node_id q = add_state(f->n, "q", 32);
    add_update(f->n, REGION_NBA, q, enable,
               netlist_add_mux(f->n, reset, netlist_add_const(f->n, 32, 1), value));
    value = q;
  }
  fixture_output(f, value);
  assert_in_range(count_in(f, VARIANT_EVENTS, OP_MUX), 1, 100);
  assert_in_range(count_in(f, VARIANT_CYCLE, OP_MUX), 400, 500);
}

static void a_clock_multiplexer_does_not_repeat_a_large_design(void **context) {
  fixture *f = *context;
  netlist *n = f->n;
  node_id a = fixture_input(f, "a", 8);
  node_id divided = fixture_accumulator(f, "divided", f->rising, netlist_add_const(n, 1, 1));
  node_id slow = add_state(f->n, "slow", 1);
  node_id rising = add_edge(f->n, REGION_NBA, netlist_add_mux(n, slow, divided, f->clock));
  add_update(f->n, REGION_NBA, slow, rising, netlist_add_eq(n, a, add_sleeper(f, a)));
  node_id q = add_state(f->n, "q", 8);
  add_update(f->n, REGION_NBA, q, rising, fixture_chain(f, marker(f, q), a, 5000));
  fixture_output(f, q);
  assert_int_equal(count_in(f, VARIANT_CYCLE, OP_POPCOUNT), 1);
}

static void states_shrink_to_the_bits_that_matter(void **context) {
  fixture *f = *context;
  netlist *n = f->n;
  node_id a = fixture_input(f, "a", 32);
  node_id counter = add_state(f->n, "counter", 32);
  node_id stuck = add_state(f->n, "stuck", 32);
  node_id twin = add_state(f->n, "twin", 32);
  node_id other = add_state(f->n, "other", 32);
  add_update(f->n, REGION_NBA, counter, f->rising, netlist_add_binary(n, OP_ADD, counter, a));
  add_update(f->n, REGION_NBA, stuck, f->rising, netlist_add_and(n, stuck, a));
  add_update(f->n, REGION_NBA, twin, f->rising, a);
  add_update(f->n, REGION_NBA, other, f->rising, a);
  add_update(f->n, REGION_NBA, add_state(f->n, "unread", 32), f->rising, marker(f, a));
  fixture_accumulator(f, "low", f->rising, netlist_add_slice(n, counter, 2, 3));
  fixture_accumulator(f, "sum", f->rising,
                      netlist_add_binary(n, OP_MUL, netlist_add_or(n, stuck, twin), other));
  step *s = build(f);
  assert_int_equal(state_width(s, "counter"), 5);
  assert_int_equal(state_width(s, "stuck"), 0);
  assert_int_equal(state_width(s, "unread"), 0);
  assert_int_equal(state_width(s, "twin") + state_width(s, "other"), 32);
  step_destroy(s);
}

static void a_memory_of_a_final_block_may_be_paged(void **context) {
  fixture *f = *context;
  arrput(f->n->memories, ((memory){"tb.ram", 8, UINT64_C(1) << 32, 0, .at = {"tb.v", 7}}));
  node_id address = fixture_input(f, "a", 32);
  node_id ones = netlist_add_ones(f->n, 8);
  arrput(f->n->writes, ((memory_write){.region = REGION_NBA, 0, f->rising, address, ones, ones}));
  add_state(f->n, "copy", 8);
  statement copy = {STATEMENT_ASSIGN, 1, .args = {netlist_add_read(f->n, 0, address)}};
  arrput(f->n->final, copy);
  step *s = build(f);
  assert_true(s->memory_roles[0].paged && s->memory_roles[0].observed);
  step_destroy(s);
}

static void partitions_are_bounded_and_reuse_slots(void **context) {
  fixture *f = *context;
  node_id value = fixture_input(f, "a", 32);
  for (int i = 0; i < 200; i++)
    value = netlist_add_binary(f->n, OP_MUL, value, netlist_add_not(f->n, value));
  fixture_output(f, value);
  f->request.partition_size = 10;
  taro_error error;
  plan *p = source_plan(&f->request, TARGET_CPU, &error);
  assert_non_null(p);
  assert_true(array_count(p->partitions) >= 40);
  array_each (part, p->partitions)
    assert_in_range(part->count, 1, 10);
  assert_in_range(p->slot_count, 1, 15);
  plan_destroy(p);
}

int main(void) {
  const struct CMUnitTest tests[] = {
      fixture_test(one_clock_folds_to_one_pass),
      fixture_test(an_asynchronous_reset_does_not_repeat_the_logic),
      fixture_test(a_clock_gate_folds_to_an_enable),
      fixture_test(only_a_true_loop_iterates),
      fixture_test(a_sleeping_process_is_left_out_of_the_cycle),
      fixture_test(nested_clock_gates_fold_to_one_pass),
      fixture_test(a_cycle_computes_the_enable_of_a_nested_gate_once),
      fixture_test(a_small_second_clock_costs_only_its_own_logic),
      fixture_test(a_large_second_clock_has_a_variant_of_its_own),
      fixture_test(a_large_asynchronous_reset_is_left_to_the_whole_design),
      fixture_test(a_clock_multiplexer_does_not_repeat_a_large_design),
      fixture_test(states_shrink_to_the_bits_that_matter),
      fixture_test(a_memory_of_a_final_block_may_be_paged),
      fixture_test(partitions_are_bounded_and_reuse_slots),
  };
  return cmocka_run_group_tests(tests, NULL, NULL);
}
