/* taro/sim.h, on a design that sums its input and prints the sum. */
#include <stdatomic.h>
#include <string.h>

#include "sim/backend/steer.h"
#include "sim/base/file.h"
#include "sim/engine/shape.h"
#include "sim/engine/stops.h"
#include "sim/netlist/mix.h"
#include "sim/run/simulation.h"
#include "tests/gpu/presence.h"
#include "tests/netlist/support.h"

typedef struct {
  taro_design *design;
  taro_options *options;
  taro_sim *sim;
} fixture;

static void build_summer(netlist *n) {
  node_id edge = add_edge(n, REGION_NBA, add_input(n, "clk", 1));
  node_id sum = add_state(n, "sum", 32);
  add_update(n, REGION_NBA, sum, edge, netlist_add_binary(n, OP_ADD, sum, add_input(n, "a", 32)));
  add_effect(n, REGION_NBA, EFFECT_PRINT, edge, "%h\n", sum, NO_NODE);
  add_output(n, "sum", sum);
}

static int open_fixture(void **out) {
  taro_error error;
  arena a = {0};
  const char *folder = file_make_scratch(&a, ".", &error);
  const char *path = arena_printf(&a, "%s/design.json", folder);
  design *d = design_create();
  d->top = "summer";
  d->folder = "/";
  build_summer(d->netlist);
  assert_true(design_write(d, path, &error));
  design_destroy(d);
  fixture *f = *out = test_malloc(sizeof *f);
  f->design = taro_design_open(&(taro_sources){.arguments = &path, .count = 1}, &error);
  file_remove_tree(folder);
  arena_free(&a);
  assert_non_null(f->design);
  f->options = taro_options_create(f->design, &error);
  assert_true(taro_options_set(f->options, "cycles", "200", &error));
  assert_true(taro_options_set(f->options, "threads", "4", &error));
  assert_true(taro_options_set(f->options, "backend", "cpu", &error));
  f->sim = taro_sim_create(f->design, f->options, &error);
  return f->sim == NULL;
}

static int close_fixture(void **out) {
  fixture *f = *out;
  taro_sim_destroy(f->sim);
  taro_options_destroy(f->options);
  taro_design_destroy(f->design);
  test_free(f);
  return 0;
}

static uint32_t sum_after(uint64_t seed, uint64_t cycles) {
  uint32_t sum = 0;
  for (uint64_t cycle = 0; cycle < cycles; cycle++)
    sum += mix_draw(seed, mix_site("a", 0), cycle);
  return sum;
}

static void run_and_check(taro_sim *sim, uint64_t lanes) {
  taro_error error;
  taro_results *results = taro_sim_run(sim, &(taro_run){.lanes = lanes}, &error);
  assert_non_null(results);
  assert_int_equal(taro_results_summary(results)->lane_cycles, 200 * lanes);
  for (uint64_t i = 0; i < lanes; i++)
    assert_int_equal(taro_results_lane(results, i).outputs[0], sum_after(i + 1, 200));
  taro_results_destroy(results);
}

static void runs_again_without_compiling(void **in) {
  taro_sim *sim = ((fixture *)*in)->sim;
  run_and_check(sim, 300);
  const backend *first = sim->compiled.target.backend;
  run_and_check(sim, 7);
  assert_ptr_equal(sim->compiled.target.backend, first);
}

static void keeps_the_text_of_chosen_seeds(void **in) {
  const uint64_t seeds[] = {900, 5, 77};
  taro_error error;
  taro_run run = {.lanes = 3, .seeds = seeds, .cycles = 2, .keep_text = true};
  taro_results *results = taro_sim_run(((fixture *)*in)->sim, &run, &error);
  assert_non_null(results);
  for (int i = 0; i < 3; i++) {
    char expected[32];
    taro_lane lane = taro_results_lane(results, i);
    assert_int_equal(lane.seed, seeds[i]);
    assert_int_equal(lane.text_size,
                     snprintf(expected, 32, "00000000\n%08x\n", sum_after(seeds[i], 1)));
    assert_string_equal(lane.text, expected);
  }
  taro_results_destroy(results);
}

static void count_right_sums(const taro_window *w) {
  for (uint32_t lane = 0; lane < w->lanes; lane++)
    for (uint32_t cycle = 0; cycle < w->ran[lane]; cycle++)
      *(atomic_uint *)w->context += taro_get(&w->outputs[0], cycle, lane) ==
                                    sum_after(w->seeds[lane], w->first_cycle + cycle + 1);
}

static void observer_sees_each_cycle_once(void **in) {
  taro_sim *sim = ((fixture *)*in)->sim;
  atomic_uint right = 0;
  taro_sim_observe(sim, count_right_sums, &right);
  run_and_check(sim, 150);
  assert_int_equal(right, 150 * 200);
  /* As on a GPU, where a trial run comes first and must not be seen. */
  sim->compiled.target.on_device = true;
  run_and_check(sim, 150);
  assert_int_equal(right, 2 * 150 * 200);
}

static void small_memory_means_more_batches(void **in) {
  taro_sim *sim = ((fixture *)*in)->sim;
  taro_error error;
  assert_true(taro_sim_compile(sim, &error));
  backend *back_end = sim->compiled.target.backend;
  for (int on_device = 0; on_device < 2; on_device++)
    for (size_t room = 1; room < 200; room *= 7) {
      sim->compiled.target.on_device = on_device;
      back_end->free_bytes = room * back_end->lane_bytes;
      run_and_check(sim, 101);
      taro_results *results = taro_sim_run(sim, &(taro_run){.lanes = 101}, &error);
      const taro_summary *summary = taro_results_summary(results);
      assert_in_range(summary->batch * summary->batches, 1, room);
      taro_results_destroy(results);
    }
  back_end->free_bytes = back_end->lane_bytes - 1;
  assert_null(taro_sim_run(sim, NULL, &error));
  assert_int_equal(error.status, TARO_MACHINE);
}

static void run_in_small_memory(fixture *f, const char *backend_name) {
  enum { LANES = 5000, ROOM = 700 };
  taro_error error;
  for (int sliced = 0; sliced < 2; sliced++) {
    assert_true(taro_options_set(f->options, "backend", backend_name, &error));
    assert_true(taro_options_set(f->options, "form", sliced ? "sliced" : "word", &error));
    taro_sim *sim = taro_sim_create(f->design, f->options, &error);
    assert_true(taro_sim_compile(sim, &error));
    sim->compiled.target.backend->free_bytes = ROOM * sim->compiled.target.backend->lane_bytes;
    run_and_check(sim, LANES);
    taro_results *results = taro_sim_run(sim, &(taro_run){.lanes = LANES}, &error);
    const taro_summary *summary = taro_results_summary(results);
    assert_in_range(summary->batch * summary->batches, 1, ROOM);
    taro_results_destroy(results);
    taro_sim_destroy(sim);
  }
}

static void both_forms_take_turns_in_a_small_machine(void **out) {
  run_in_small_memory(*out, "cpu");
}

static void both_forms_take_turns_in_a_small_gpu(void **out) {
  if (gpu_tests_are_skipped())
    skip();
  run_in_small_memory(*out, "gpu");
}

static void counts_each_test(void **out) {
  fixture *f = *out;
  taro_error error;
  const uint64_t same[] = {7, 7, 7};
  for (int i = 0; i < 2; i++) {
    taro_run run = {.lanes = 3, .seeds = i ? same : NULL, .summary_only = true};
    taro_results *results = taro_sim_run(f->sim, &run, &error);
    const taro_summary *summary = taro_results_summary(results);
    assert_int_equal(summary->test_count, 1);
    assert_string_equal(summary->tests->name, "default");
    assert_int_equal(summary->tests->verdicts[TARO_LIMIT], 3);
    assert_int_equal(summary->tests->failed + summary->tests->hung.count, 0);
    assert_int_equal(summary->tests->one_signature, i);
    taro_results_destroy(results);
  }
}

static void a_limit_that_fails_is_a_hang(void **out) {
  fixture *f = *out;
  taro_error error;
  taro_sim_destroy(f->sim);
  assert_true(taro_options_set(f->options, "pass-text", "never", &error));
  f->sim = taro_sim_create(f->design, f->options, &error);
  taro_results *results = taro_sim_run(f->sim, &(taro_run){.lanes = 50}, &error);
  const taro_seeds *hung = &taro_results_summary(results)->tests->hung;
  assert_int_equal(hung->count, 50);
  for (uint64_t i = 0; i < TARO_SEEDS_NAMED; i++)
    assert_int_equal(hung->lowest[i], i + 1);
  taro_lane last = taro_results_lane(results, 49);
  assert_true(last.hung && last.verdict == TARO_LIMIT && last.message && last.tail);
  taro_results_destroy(results);
}

/* A source, a client and a sink that the engine has never heard of. As a campaign would, they skip
 * some lanes and end others once their outcome is known. As host code would, they take a request
 * from each lane in each cycle, and write a reply. */
enum { POSITIONS = 900, SUM_STATE = 1 };

typedef struct {
  uint64_t requests, cycles, sum;
} outcome;

typedef struct {
  lane_sink sink;
  outcome *outcomes;
} outcome_sink;

typedef struct {
  lane_source source;
  const test *test;
} test_source;

static bool order_two_in_three(const lane_source *source, uint64_t position, lane_order *order) {
  *order =
      (lane_order){position, ((const test_source *)source)->test, 7 * position, 1 + position % 20};
  return position % 3 != 0;
}

static bool reply_or_stop(window_client *client, frame *f) {
  (void)client;
  batch *b = f->batch;
  uint32_t sums[b->count];
  lane_access access = {ACCESS_READ, false, SUM_STATE, 1, 0, 1, b->count, sums, 1};
  const steer_ops *steer = b->run->target->backend->steer;
  if (!steer->access(b->storage, &access, &f->error))
    return false;
  for (uint32_t lane = 0; lane < b->count; lane++) {
    if (sums[lane] % 8 == 0)
      stops_add(b, lane, 0, TARO_PASS);
    sums[lane] *= 3;
  }
  access.kind = ACCESS_WRITE;
  return steer->access(b->storage, &access, &f->error);
}

static bool count_request(lane_sink *sink, frame *f, uint32_t lane, const uint32_t *record) {
  ((outcome_sink *)sink)->outcomes[f->batch->orders[lane].index].requests += record[0] == 0;
  return true;
}

static bool keep_outcome(lane_sink *sink, frame *f, const ended_lane *end) {
  (void)f;
  outcome *o = &((outcome_sink *)sink)->outcomes[end->order->index];
  *o = (outcome){o->requests, o->cycles + end->cycles, *end->outputs};
  return true;
}

static void new_clients_fit_the_loop(void **in) {
  taro_sim *sim = ((fixture *)*in)->sim;
  taro_error error;
  assert_true(taro_sim_expose(sim, "sum", TARO_GET_AND_SET, NULL, &error) &&
              taro_sim_compile(sim, &error));
  for (int abreast = 0; abreast < 2; abreast++) {
    outcome outcomes[POSITIONS] = {0};
    test_source source = {{POSITIONS, 1, 20, .order = order_two_in_three}, sim->bound.tests};
    lane_run run = simulation_lane_run(sim, &source.source);
    lane_run_add_client(&run,
                        &(window_client){sizeof(window_client), abreast, .after = reply_or_stop});
    outcome_sink sink = {{sizeof sink, .take_record = count_request, .take_lane = keep_outcome},
                         outcomes};
    lane_run_add_sink(&run, &sink.sink);
    assert_true(shape_choose(&run, (shape_request){.batch = 40, .window = 1}, &error));
    assert_int_equal(run.shape.refills, !abreast);
    assert_true(engine_start(&run, &error) && engine_wait(&run, &error));
    engine_end(&run);
    for (uint64_t i = 0; i < POSITIONS; i++) {
      uint32_t sum = 0, cycles = 0;
      while (i % 3 && cycles < 1 + i % 20 && (!cycles || sum % 8))
        sum = 3 * sum + mix_draw(7 * i, mix_site("a", 0), cycles++);
      assert_memory_equal(&outcomes[i], (&(outcome){cycles, cycles, sum}), sizeof(outcome));
    }
  }
}

#define TEST(name) cmocka_unit_test_setup_teardown(name, open_fixture, close_fixture)

int main(void) {
  const struct CMUnitTest tests[] = {TEST(runs_again_without_compiling),
                                     TEST(keeps_the_text_of_chosen_seeds),
                                     TEST(counts_each_test),
                                     TEST(new_clients_fit_the_loop),
                                     TEST(a_limit_that_fails_is_a_hang),
                                     TEST(observer_sees_each_cycle_once),
                                     TEST(small_memory_means_more_batches),
                                     TEST(both_forms_take_turns_in_a_small_machine),
                                     TEST(both_forms_take_turns_in_a_small_gpu)};
  return cmocka_run_group_tests(tests, NULL, NULL);
}
