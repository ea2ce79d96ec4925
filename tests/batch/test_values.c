/* Each call of a batch, against values that follow from steered.sv. */
#include <pthread.h>
#include <string.h>

#include "rig.h"

/* Lane i should have first + i * step. */
static void expect(rig *r, const char *name, uint32_t first, uint32_t step, uint32_t mask) {
  uint32_t values[LANES];
  assert_done(r, taro_batch_get(r->batch, name, values, LANES, &r->error));
  for (uint32_t i = 0; i < LANES; i++)
    assert_int_equal(values[i], (first + i * step) & mask);
}

static void set_each(rig *r, const char *name, uint32_t mask) {
  uint32_t values[LANES];
  for (uint32_t i = 0; i < LANES; i++)
    values[i] = i & mask;
  assert_done(r, taro_batch_set(r->batch, name, values, LANES, &r->error));
}

static void check_signals(rig *r) {
  rig_set_all(r, "a", 2);
  rig_run(r, 10);
  expect(r, "sum", 8 * 3 * 2, 0, ~0U);
  expect(r, "doubled", 2 * 2 + 10, 0, ~0U);
  set_each(r, "sum", ~0U);
  expect(r, "sum", 0, 1, ~0U);
  rig_set_all(r, "gain", 0xf0); /* bits that the design never sets */
  set_each(r, "left", 0xff);    /* its twin must not follow */
  assert_done(r, taro_batch_write(r->batch, "rom", 2, 1, &(uint32_t){7}, 1, &r->error));
  uint32_t wide[LANES][3] = {{UINT32_MAX, UINT32_MAX, 5}};
  assert_done(r, taro_batch_set(r->batch, "unseen", *wide, 3, &r->error));
  rig_run(r, 3);
  expect(r, "sum", 3 * 0xf0 * 7, 1, ~0U);
  expect(r, "gap", -10U, 1, 0xff);
  assert_done(r, taro_batch_get(r->batch, "unseen", *wide, sizeof wide / 4, &r->error));
  assert_memory_equal(wide[LANES - 1], ((uint32_t[]){2, 0, 6}), sizeof *wide);
}

/* A wire that is made of parts of three registers. */
static void check_pieces(rig *r) {
  uint32_t values[LANES][3] = {{UINT32_MAX, UINT32_MAX, 0x3f}};
  assert_done(r, taro_batch_set(r->batch, "unseen", *values, 3, &r->error));
  rig_set_all(r, "left", 0x0f);
  uint32_t joined[] = {0x89abcdef, 0x1234567};
  assert_done(r, taro_batch_set(r->batch, "joined", joined, 2, &r->error));
  expect(r, "left", 0x1f, 0, ~0U);
  expect(r, "gain", 0xef, 0, ~0U);
  assert_done(r, taro_batch_get(r->batch, "unseen", *values, sizeof values / 4, &r->error));
  assert_memory_equal(values[1], ((uint32_t[]){0xbcdfffff, 0x3456789a, 0x32}), sizeof *values);
  assert_done(r, taro_batch_get(r->batch, "joined", *values, (size_t)2 * LANES, &r->error));
  assert_memory_equal(values, joined, sizeof joined);
}

static void check_memories(rig *r) {
  static uint32_t words[LANES][3][2], back[LANES][3][2];
  enum { COUNT = sizeof words / 4, EDGE = 0x800ff }; /* the last word of a page */
  rig_run(r, 6);
  assert_done(r, taro_batch_read(r->batch, "steered.log", 3, 3, **back, COUNT, &r->error));
  assert_memory_equal(back[LANES - 1], ((uint32_t[]){3, 0, 4, 0, 5, 0}), sizeof *back);
  for (uint32_t i = 0; i < COUNT; i++)
    words[i / 6][i / 2 % 3][i % 2] = i % 2 ? i % 256 : i * 77777;
  const char *names[] = {"ram", "far"};
  for (int m = 0; m < 2; m++) {
    uint64_t at = m ? EDGE : 61;
    assert_done(r, taro_batch_write(r->batch, names[m], at, 3, **words, COUNT, &r->error));
    rig_run(r, 2);
    assert_done(r, taro_batch_read(r->batch, names[m], at, 3, **back, COUNT, &r->error));
    assert_memory_equal(back, words, sizeof words);
  }
  uint32_t bytes[LANES][2];
  assert_done(r, taro_batch_write(r->batch, "bytes", 5001, 1, &(uint32_t){9}, 1, &r->error));
  assert_done(r, taro_batch_fork(r->batch, r->batch, 1, NULL, 0, &r->error));
  assert_done(r, taro_batch_read(r->batch, "bytes", 5000, 2, *bytes, sizeof bytes / 4, &r->error));
  assert_memory_equal(bytes[LANES - 1], ((uint32_t[]){77, 9}), sizeof *bytes);
  assert_done(r, taro_batch_read(r->batch, "far", EDGE, 3, **back, COUNT, &r->error));
  assert_memory_equal(back[LANES - 1], words[1], sizeof *back);
}

static void check_endings(rig *r) {
  rig_set_all(r, "a", 1);
  rig_run(r, 4);
  uint32_t fuses[LANES] = {3, 200};
  assert_done(r, taro_batch_set(r->batch, "fuse", fuses, LANES, &r->error));
  rig_run(r, 5);
  assert_int_equal(taro_batch_running(r->batch), LANES - 2);
  assert_done(r, taro_batch_fork(r->batch, r->batch, 0, &(uint64_t){LANES - 1}, 1, &r->error));
  rig_run(r, 1);
  taro_lane passed = taro_batch_lane(r->batch, LANES - 1);
  assert_true(passed.ended && passed.verdict == TARO_PASS && passed.seed == LANES);
  assert_int_equal(passed.cycles, 7);
  assert_string_equal(passed.text, "03 01\nsum 15, rom 1\n");
  assert_non_null(strstr(taro_batch_lane(r->batch, 1).message, "blown"));

  assert_done(r, taro_batch_fork(r->batch, r->batch, 2, NULL, 0, &r->error));
  rig_run(r, 2);
  assert_int_equal(taro_batch_running(r->batch), LANES);
  expect(r, "sum", 10 * 3, 0, ~0U);
  taro_lane revived = taro_batch_lane(r->batch, 1);
  assert_true(!revived.ended && !revived.message && revived.cycles == 12);
  assert_string_equal(revived.text, "03 01\n07 01\n0b 01\n");
}

/* One lane boots alone. Its copies go on as if each had booted, with its own seed from then on. */
static void check_boot(rig *r) {
  taro_batch *boot =
      taro_batch_create(r->sim, &(taro_batch_request){1, .keep_text = true}, &r->error);
  assert_done(r, boot && taro_batch_set(boot, "a", &(uint32_t){4}, 1, &r->error) &&
                     taro_batch_run(boot, 12, &r->error) &&
                     taro_batch_fork(r->batch, boot, 0, NULL, 0, &r->error) &&
                     taro_batch_run(boot, 5, &r->error));
  uint64_t alone = taro_batch_lane(boot, 0).signature;
  taro_batch_destroy(boot);
  expect(r, "doubled", 2 * 4 + 12, 0, ~0U);
  rig_run(r, 5);
  expect(r, "sum", 15 * 3 * 4, 0, ~0U);
  uint32_t noise[LANES];
  assert_done(r, taro_batch_get(r->batch, "noise", noise, LANES, &r->error));
  assert_int_not_equal(noise[1], noise[LANES - 1]);
  assert_int_equal(taro_batch_lane(r->batch, 0).signature, alone);
}

/* So many cycles make lanes pause for their records. */
static void check_against_a_run(rig *r) {
  rig_set_all(r, "a", 0);
  assert_done(r, taro_batch_release(r->batch, "a", &r->error));
  uint64_t cycles = taro_sim_describe(r->sim)->form ? 3000 : 30;
  rig_run(r, 1);
  rig_run(r, cycles - 1);
  taro_run run = {LANES, .cycles = cycles, .keep_text = true};
  taro_results *results = taro_sim_run(r->sim, &run, &r->error);
  assert_done(r, results);
  for (uint64_t i = 0; i < LANES; i++) {
    taro_lane ours = taro_batch_lane(r->batch, i), whole = taro_results_lane(results, i);
    assert_int_equal(ours.cycles, cycles);
    assert_memory_equal(ours.outputs, whole.outputs, 3 * sizeof(uint32_t));
    assert_int_equal(ours.text_size, cycles / 4 * 6);
    assert_memory_equal(ours.text, whole.text, ours.text_size);
  }
  taro_results_destroy(results);
}

static void expect_byte(rig *r, uint64_t address, uint32_t value) {
  uint32_t back[LANES];
  assert_done(r, taro_batch_read(r->batch, "bytes", address, 1, back, LANES, &r->error));
  for (uint32_t i = 0; i < LANES; i++)
    assert_int_equal(back[i], value);
}

/* Pools grow for a write and for a run, and snapshots and forks keep what they then hold. */
static void check_growing_pools(rig *r) {
  enum { FROM = 1 << 19, MOST_PAGES = 40 };
  taro_snapshot *empty = taro_batch_snapshot(r->batch, &r->error);
  assert_done(r, empty);
  for (uint32_t pages = 20; pages <= MOST_PAGES; pages += 2) {
    assert_done(r, taro_batch_restore(r->batch, empty, &r->error));
    expect_byte(r, FROM, 0);
    for (uint32_t page = 1; page <= pages; page++)
      assert_done(
          r, taro_batch_write(r->batch, "bytes", FROM + (page - 1) * 1024, 1, &page, 1, &r->error));
    assert_done(r, taro_batch_run(r->batch, 10, &r->error));
    expect_byte(r, FROM, 1);
    expect_byte(r, FROM + (pages - 1) * 1024, pages);
  }
  taro_snapshot *grown = taro_batch_snapshot(r->batch, &r->error);
  assert_done(r, grown);
  assert_done(r, taro_batch_restore(r->batch, empty, &r->error));
  assert_done(r, taro_batch_restore(r->batch, grown, &r->error));
  expect_byte(r, FROM + (MOST_PAGES - 1) * 1024, MOST_PAGES);
  assert_done(r, taro_batch_fork(r->batch, r->batch, 7, NULL, 0, &r->error));
  expect_byte(r, FROM + (MOST_PAGES - 1) * 1024, MOST_PAGES);
  assert_done(r, taro_batch_restore(r->batch, empty, &r->error));
  taro_snapshot_destroy(grown);
  taro_snapshot_destroy(empty);
}

/* A write beyond the limit changes no lane. A run beyond it spoils the batch. */
static void check_full_pools(rig *r) {
  uint32_t one = 1, back[LANES];
  uint64_t address = 1 << 19;
  while (taro_batch_write(r->batch, "bytes", address, 1, &one, 1, &r->error))
    address += 1024;
  assert_non_null(strstr(r->error.message, "--page-limit"));
  assert_in_range(address, (1 << 19) + (48 << 10), (1 << 19) + (64 << 10));
  expect_byte(r, address, 0);
  expect_byte(r, address - 1024, 1);
  assert_false(taro_batch_run(r->batch, 10, &r->error));
  assert_int_equal(r->error.status, TARO_MACHINE);
  assert_non_null(strstr(r->error.message, "outgrew 64 KiB"));
  assert_false(taro_batch_get(r->batch, "sum", back, LANES, &r->error));
  assert_non_null(strstr(r->error.message, "restore a snapshot"));
}

static void test_engine(void **argument) {
  rig r;
  rig_open(&r, *argument);
  taro_snapshot *start = taro_batch_snapshot(r.batch, &r.error);
  assert_done(&r, start);
  if (taro_sim_describe(r.sim)->form) {
    check_growing_pools(&r);
    check_full_pools(&r);
  }
  void (*checks[])(rig *) = {check_signals, check_pieces, check_memories,
                             check_endings, check_boot,   check_against_a_run};
  for (size_t i = 0; i < sizeof checks / sizeof *checks; i++) {
    assert_done(&r, taro_batch_restore(r.batch, start, &r.error));
    checks[i](&r);
  }
  taro_snapshot_destroy(start);
  rig_close(&r);
}

#define assert_refused(call, text)                                                                 \
  do {                                                                                             \
    assert_false(call);                                                                            \
    assert_int_equal(r.error.status, TARO_BAD_INPUT);                                              \
    assert_done(&r, strstr(r.error.message, text));                                                \
  } while (0)

static void test_what_cannot_be_exposed(void **unused) {
  (void)unused;
  rig r;
  assert_done(&r, rig_configure(&r, &(engine){"interp", .variant = WAITING}) && rig_bind(&r));
  const char *refused[][2] = {{"clk", "is a clock"},
                              {"doubled", "logic or constants"},
                              {"DEPTH", "is a constant"},
                              {"queue", "come and go"},
                              {"pair", "pair[1]"},
                              {"twice", "logic or constants"},
                              {"counted", "come and go"},
                              {"awaited", "waits for it"},
                              {"nothing", "no input or signal"}};
  for (size_t i = 0; i < sizeof refused / sizeof *refused; i++)
    assert_refused(taro_sim_expose(r.sim, refused[i][0], TARO_GET_AND_SET, NULL, &r.error),
                   refused[i][1]);
  taro_extent extent;
  assert_done(&r, taro_sim_expose(r.sim, "keyed", TARO_GET_AND_SET, &extent, &r.error));
  assert_true(extent.width == 8 && extent.depth == UINT64_C(1) << 32);
  assert_done(&r, rig_start(&r));
  assert_refused(taro_sim_expose(r.sim, "right", TARO_GET, NULL, &r.error), "before");
  rig_close(&r);
}

static void test_a_flop_with_a_delay_can_be_set(void **unused) {
  (void)unused;
  rig r;
  assert_done(&r, rig_configure(&r, &(engine){"interp", .variant = WAITING}) && rig_bind(&r) &&
                      taro_sim_expose(r.sim, "late", TARO_GET, NULL, &r.error) && rig_start(&r));
  rig_run(&r, 3);
  expect(&r, "late", 2, 0, 0xff);
  rig_close(&r);

  assert_done(&r, rig_configure(&r, &(engine){"interp", .variant = WAITING}) && rig_bind(&r) &&
                      taro_sim_expose(r.sim, "late", TARO_GET_AND_SET, NULL, &r.error) &&
                      rig_start(&r));
  rig_run(&r, 3);
  expect(&r, "late", 3, 0, 0xff);
  set_each(&r, "late", 0xff);
  rig_run(&r, 2);
  expect(&r, "late", 2, 1, 0xff);
  rig_close(&r);
}

static void test_bad_calls(void **unused) {
  (void)unused;
  rig r;
  rig_open(&r, &(engine){.backend = "interp"});
  taro_batch *b = r.batch;
  taro_error *e = &r.error;
  uint32_t v[LANES] = {9, [LANES - 1] = 256};
  assert_refused(taro_batch_get(b, "right", v, LANES, e), "taro_sim_expose");
  assert_refused(taro_batch_get(b, "doubled", v, LANES, e), "has not run one");
  assert_refused(taro_batch_get(b, "sum", v, 1, e), "has 1 limbs");
  assert_refused(taro_batch_get(b, "ram", v, LANES, e), "is a memory");
  assert_refused(taro_batch_set(b, "noise", v, LANES, e), "TARO_GET_AND_SET");
  assert_refused(taro_batch_set(b, "gain", v, LANES, e), "lane 522 does not fit the 8 bits");
  assert_refused(taro_batch_release(b, "gain", e), "only an input");
  assert_refused(taro_batch_write(b, "rom", 255, 2, v, 2, e), "has 256 words");
  assert_refused(taro_batch_read(b, "rom", UINT64_MAX, 2, v, 2, e), "has 256 words");
  assert_refused(taro_batch_fork(b, b, LANES, NULL, 0, e), "no lane 523");
  assert_refused(taro_batch_fork(b, b, 0, (uint64_t[]){1, LANES}, 2, e), "no lane 523");
  expect(&r, "gain", 3, 0, ~0U);

  taro_batch *other = taro_batch_create(r.sim, NULL, e);
  taro_snapshot *snapshot = taro_batch_snapshot(other, e);
  assert_refused(taro_batch_restore(b, snapshot, e), "another batch");
  taro_snapshot_destroy(snapshot);
  taro_batch_destroy(other);
  assert_refused(taro_batch_create(r.sim, &(taro_batch_request){.lanes = 1ULL << 40}, e),
                 "at most");
  rig_close(&r);

  const char *options[][3] = {{"vcd", "a.vcd", "whole runs"}, {"pass-text", "ok", "printed text"}};
  for (size_t i = 0; i < 2; i++) {
    assert_done(&r, rig_configure(&r, &(engine){.backend = "interp"}) &&
                        taro_options_set(r.options, options[i][0], options[i][1], e) &&
                        rig_bind(&r));
    assert_refused(rig_start(&r), options[i][2]);
    rig_close(&r);
  }
}

static void test_options_end_lanes_as_in_a_run(void **unused) {
  (void)unused;
  rig r;
  assert_done(&r, rig_configure(&r, &(engine){.backend = "interp"}) &&
                      taro_options_set(r.options, "cycles", "20", &r.error) &&
                      taro_options_set(r.options, "pass", "a=7", &r.error) && rig_bind(&r) &&
                      rig_start(&r));
  rig_run(&r, UINT64_MAX);
  taro_results *results = taro_sim_run(r.sim, &(taro_run){.lanes = LANES}, &r.error);
  assert_done(&r, results);
  assert_in_range(taro_results_summary(results)->verdicts[TARO_PASS], 1, LANES - 1);
  for (uint64_t i = 0; i < LANES; i++)
    assert_int_equal(taro_batch_lane(r.batch, i).signature,
                     taro_results_lane(results, i).signature);
  taro_results_destroy(results);
  rig_close(&r);
}

/* On the host, it would see the value that the options give. */
static void test_a_final_block_cannot_read_a_settable_input(void **unused) {
  (void)unused;
  rig r;
  assert_done(&r, rig_configure(&r, &(engine){.backend = "interp"}) && rig_bind(&r) &&
                      taro_sim_expose(r.sim, "rst", TARO_GET_AND_SET, NULL, &r.error) &&
                      rig_start(&r));
  rig_set_all(&r, "fuse", 1);
  assert_refused(taro_batch_run(r.batch, 1, &r.error), "a final block reads the input rst");
  rig_close(&r);
}

static void test_a_kernel_for_one_lane(void **unused) {
  (void)unused;
  rig r;
  assert_done(&r, rig_configure(&r, &(engine){.backend = "cpu"}) &&
                      taro_options_set(r.options, "lanes", "1", &r.error) && rig_bind(&r));
  r.batch = taro_batch_create(r.sim, NULL, &r.error);
  assert_done(&r, r.batch);
  rig_set_all(&r, "a", 2);
  rig_run(&r, 4);
  rig_set_all(&r, "gain", 100);
  assert_done(&r, taro_batch_fork(r.batch, r.batch, 0, NULL, 0, &r.error));
  rig_run(&r, 1);
  assert_int_equal(taro_batch_lane(r.batch, 0).outputs[0], 2 * 3 * 2 + 100 * 2);
  assert_refused(taro_batch_create(r.sim, &(taro_batch_request){.lanes = 2}, &r.error), "one lane");
  rig_close(&r);
}

/* cmocka's assertions serve only the main thread. */
typedef struct {
  rig rig;
  const engine *engine;
  uint32_t a, sums[LANES];
  bool ok;
} thread_work;

static void *simulate(void *argument) {
  thread_work *w = argument;
  rig *r = &w->rig;
  w->ok = rig_configure(r, w->engine) && rig_bind(r) && rig_start(r) &&
          taro_batch_set(r->batch, "a", &w->a, 1, &r->error);
  for (int i = 0; w->ok && i < 50; i++)
    w->ok = taro_batch_run(r->batch, 4, &r->error) &&
            taro_batch_fork(r->batch, r->batch, 0, NULL, 0, &r->error) &&
            taro_batch_get(r->batch, "sum", w->sums, LANES, &r->error);
  rig_close(r);
  return NULL;
}

static void test_two_threads(void **argument) {
  static thread_work work[2];
  pthread_t threads[2];
  rig_need(*argument);
  for (uint32_t i = 0; i < 2; i++) {
    work[i] = (thread_work){.engine = *argument, .a = i + 1};
    assert_int_equal(pthread_create(&threads[i], NULL, simulate, &work[i]), 0);
  }
  for (int i = 0; i < 2; i++)
    pthread_join(threads[i], NULL);
  for (int i = 0; i < 2; i++) {
    assert_done(&work[i].rig, work[i].ok);
    assert_int_equal(work[i].sums[LANES - 1], 198 * 3 * work[i].a);
  }
}

/* An argument chooses tests by a pattern. */
int main(int count, char **arguments) {
  const struct CMUnitTest tests[] = {
      ON(test_two_threads, "cpu", "word"), /* first, so that both may have to import and compile */
      ON(test_two_threads, "gpu", "word"),
      ON(test_engine, "interp"),
      ON(test_engine, "cpu", "word"),
      ON(test_engine, "cpu", "sliced"),
      ON(test_engine, "gpu", "word"),
      ON(test_engine, "gpu", "sliced"),
      cmocka_unit_test(test_what_cannot_be_exposed),
      cmocka_unit_test(test_a_flop_with_a_delay_can_be_set),
      cmocka_unit_test(test_bad_calls),
      cmocka_unit_test(test_a_final_block_cannot_read_a_settable_input),
      cmocka_unit_test(test_a_kernel_for_one_lane),
      cmocka_unit_test(test_options_end_lanes_as_in_a_run),
  };
  if (count > 1)
    cmocka_set_test_filter(arguments[1]);
  return cmocka_run_group_tests(tests, NULL, NULL);
}
