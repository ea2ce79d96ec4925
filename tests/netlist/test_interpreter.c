/* The reference interpreter on netlists whose results can be worked out by hand. */

#include "sim/interp/interpreter.h"
#include "sim/netlist/format.h"
#include "sim/netlist/mix.h"
#include "sim/netlist/verify.h"
#include "tests/netlist/support.h"

enum { ROWS = 64, WINDOW = 3, SEED = 7 };

typedef struct {
  const char *records, *trace; /* as text; the trace is of the first output */
  uint32_t report[ROWS];
} history;

static const waveform ten_ticks = {false, 5, 5, 5};
static const drive clock_drive = {.kind = DRIVE_CLOCK};

static const char *describe(netlist *n, const uint32_t *record) {
  if (*record == RECORD_PROBES)
    return arena_printf(&n->arena, "%u=%u ", record[1], record[3]);
  if (*record == RECORD_UNSETTLED)
    return arena_printf(&n->arena, "unsettled %x", record[1]);
  if (*record == RECORD_IDLE)
    return "idle";
  char *text = NULL;
  format_effect(&text, n, &n->effects[*record], record + 1);
  const char *copy = arena_copy(&n->arena, text, arrlenu(text));
  arrfree(text);
  return copy;
}

/* Runs one lane to its end, in short windows and with the least room for records. A streamed input
 * is ten times the number of the cycle, from 1. */
static history run(netlist *n, binding b, uint64_t limit) {
  history h = {.records = "", .trace = ""};
  taro_error error;
  assert_true(netlist_verify(n, &error));
  uint32_t stimulus[WINDOW], trace[ROWS], records[ROWS];
  window w = {WINDOW, false, stimulus, trace, h.report, .records = records};
  b.trace = true;
  interpreter *in = interpreter_create(n, &b, 1, interpreter_record_rows(n, &b));
  image *start = image_create(n);
  interpreter_load(in, 0, SEED, limit, start);
  image_destroy(start);
  while (!h.report[REPORT_ENDED]) {
    for (uint32_t i = 0; !w.resume && i < WINDOW; i++)
      stimulus[i] = 10 * (h.report[REPORT_CYCLES] + i + 1);
    interpreter_evaluate(in, &w);
    for (uint32_t row = 0; row < h.report[REPORT_RECORDS];
         row += window_record_rows(n, &b, records[row]))
      h.records = arena_printf(&n->arena, "%s%s", h.records, describe(n, records + row));
    w.resume = !h.report[REPORT_ENDED] && h.report[REPORT_DONE] < WINDOW;
    for (uint32_t i = 0; !w.resume && i < h.report[REPORT_DONE]; i++)
      h.trace = arena_printf(&n->arena, "%s%u ", h.trace, trace[i * window_output_rows(n)]);
  }
  interpreter_destroy(in);
  return h;
}

static binding clocked(const drive *drives) {
  return (binding){.drives = drives, .clocks = &ten_ticks, .clock_count = 1};
}

static node_id plus(netlist *n, node_id a, uint64_t amount) {
  return netlist_add_binary(n, OP_ADD, a, netlist_add_const(n, netlist_width(n, a), amount));
}

static node_id when(netlist *n, node_id enable, node_id a, uint64_t value) {
  return netlist_add_and(n, enable,
                         netlist_add_eq(n, a, netlist_add_const(n, netlist_width(n, a), value)));
}

static node_id add_counter(netlist *n, node_id enable) {
  node_id count = add_state(n, "count", 8);
  add_update(n, REGION_NBA, count, enable, plus(n, count, 1));
  add_output(n, "count", count);
  return count;
}

static void inputs_change_at_the_fall_and_outputs_follow_the_rise(void **fixture) {
  netlist *n = *fixture;
  node_id rose = add_edge(n, REGION_NBA, add_input(n, "clk", 1));
  node_id data = add_input(n, "data", 5);
  node_id sum = add_state(n, "sum", 5);
  node_id running = netlist_add_and(n, rose, netlist_add_not(n, add_input(n, "rst", 1)));
  add_update(n, REGION_NBA, sum, running, netlist_add_binary(n, OP_ADD, sum, data));
  add_output(n, "sum", sum);
  const drive drives[] = {
      clock_drive, {.kind = DRIVE_STREAM}, {.kind = DRIVE_RESET, .level = true, .cycles = 1}};
  binding b = clocked(drives);
  b.probes = &data;
  b.probe_count = 1;
  history h = run(n, b, 4);
  assert_string_equal(h.trace, "0 20 18 26 ");
  assert_string_equal(h.records, "0=10 5=10 10=20 15=20 20=30 25=30 30=8 35=8 ");
  uint32_t signature[2] = {0};
  for (int i = 0; i < 4; i++)
    mix_signature(signature, (uint32_t[]){0, 20, 18, 26}[i]);
  assert_memory_equal(h.report + REPORT_SIGNATURE, signature, sizeof signature);
}

static void random_and_seeded_inputs(void **fixture) {
  netlist *n = *fixture;
  add_output(n, "a", add_input(n, "noise", 40));
  add_output(n, "b", add_input(n, "seed", 2));
  history h = run(n, clocked((drive[]){{.kind = DRIVE_RANDOM}, {.kind = DRIVE_SEED}}), 5);
  assert_int_equal(h.report[REPORT_OUTPUTS], mix_draw(SEED, mix_site("noise", 0), 4));
  assert_int_equal(h.report[REPORT_OUTPUTS + 1], mix_draw(SEED, mix_site("noise", 1), 4) & 0xff);
  assert_int_equal(h.report[REPORT_OUTPUTS + 2], SEED & 3);
}

static void a_region_reads_old_values_and_the_last_write_wins(void **fixture) {
  netlist *n = *fixture;
  node_id rose = add_edge(n, REGION_NBA, add_input(n, "clk", 1));
  node_id count = add_counter(n, rose);
  add_memory(n, "mem", 8, 2);
  node_id ones = netlist_add_ones(n, 8);
  arrput(n->writes, ((memory_write){.region = REGION_NBA, 0, rose, count, ones, ones}));
  arrput(n->writes, ((memory_write){
                        .region = REGION_NBA, 0, rose, count, count, netlist_add_const(n, 8, 15)}));
  add_effect(n, REGION_NBA, EFFECT_PRINT, rose, "%h/%h ", netlist_add_read(n, 0, count),
             netlist_add_read(n, 0, plus(n, count, 255)), NO_NODE);
  assert_string_equal(run(n, clocked(&clock_drive), 4).records, "00/00 00/f0 00/f1 00/00 ");
}

static void a_failure_drops_later_effects_but_the_point_settles(void **fixture) {
  netlist *n = *fixture;
  node_id rose = add_edge(n, REGION_NBA, add_input(n, "clk", 1));
  node_id latch = add_state(n, "latch", 8);
  add_output(n, "latch", latch);
  node_id count = add_counter(n, rose);
  add_update(n, REGION_SETTLE, latch, netlist_add_ones(n, 1), count);
  add_effect(n, REGION_NBA, EFFECT_FINISH, when(n, rose, count, 1), "finish ", NO_NODE);
  add_effect(n, REGION_NBA, EFFECT_PRINT, rose, "a ", NO_NODE);
  add_effect(n, REGION_NBA, EFFECT_FAIL, when(n, rose, count, 1), "fail", NO_NODE);
  add_effect(n, REGION_NBA, EFFECT_PRINT, rose, "b ", NO_NODE);
  history h = run(n, clocked(&clock_drive), 9);
  assert_string_equal(h.records, "a b finish a fail");
  assert_string_equal(h.trace, "1 2 ");
}

static void a_second_clock_runs_between_cycles(void **fixture) {
  netlist *n = *fixture;
  node_id rose = add_edge(n, REGION_NBA, add_input(n, "fast", 1));
  node_id count = add_counter(n, rose);
  add_effect(n, REGION_NBA, EFFECT_FINISH, when(n, rose, count, 7), "%0d",
             netlist_add_leaf(n, OP_TIME, 0), NO_NODE);
  const waveform clocks[] = {ten_ticks, {false, 1, 1, 3}};
  history h = run(n,
                  (binding){.drives = &(drive){.kind = DRIVE_CLOCK, .clock = 1},
                            .clocks = clocks,
                            .clock_count = 2},
                  9);
  assert_string_equal(h.trace, "2 4 7 ");
  assert_string_equal(h.records, "29");
  assert_int_equal(h.report[REPORT_OUTPUTS], 8);
}

static void an_oscillation_names_its_state(void **fixture) {
  netlist *n = *fixture;
  node_id count = add_counter(n, add_edge(n, REGION_NBA, add_input(n, "clk", 1)));
  node_id ring = add_state(n, "ring", 1);
  add_update(n, REGION_SETTLE, ring, when(n, netlist_add_ones(n, 1), count, 2),
             netlist_add_not(n, ring));
  history h = run(n, clocked(&clock_drive), 9);
  assert_string_equal(h.records, "unsettled 4");
  assert_string_equal(h.trace, "1 ");
  assert_int_equal(h.report[REPORT_OUTPUTS], 2);
}

static void a_waking_process_can_be_the_clock(void **fixture) {
  netlist *n = *fixture;
  add_output(n, "data", add_input(n, "data", 8));
  node_id now = netlist_add_leaf(n, OP_TIME, 0);
  node_id clock = add_state(n, "clock", 1);
  n->wake = add_state(n, "wake", 64);
  node_id woken = netlist_add_eq(n, now, n->wake);
  add_update(n, REGION_ACTIVE, clock, woken, netlist_add_not(n, clock));
  add_update(
      n, REGION_ACTIVE, n->wake, woken,
      netlist_add_mux(n, netlist_add_below(n, now, 12), plus(n, now, 3), netlist_add_ones(n, 64)));
  binding b = {.drives = &(drive){.kind = DRIVE_STREAM},
               .cycle = CYCLE_SIGNAL,
               .counted = clock,
               .probes = &n->outputs[0].value,
               .probe_count = 1};
  history h = run(n, b, 9);
  assert_string_equal(h.records, "0=10 3=10 6=20 9=20 12=30 idle");
  assert_string_equal(h.trace, "10 20 30 ");
  b.cycle = CYCLE_POINT;
  assert_string_equal(run(n, b, 5).records, "0=10 3=20 6=30 9=40 12=50 ");
}

int main(void) {
  const struct CMUnitTest tests[] = {
      NETLIST_TEST(inputs_change_at_the_fall_and_outputs_follow_the_rise),
      NETLIST_TEST(random_and_seeded_inputs),
      NETLIST_TEST(a_region_reads_old_values_and_the_last_write_wins),
      NETLIST_TEST(a_failure_drops_later_effects_but_the_point_settles),
      NETLIST_TEST(a_second_clock_runs_between_cycles),
      NETLIST_TEST(an_oscillation_names_its_state),
      NETLIST_TEST(a_waking_process_can_be_the_clock),
  };
  return cmocka_run_group_tests(tests, NULL, NULL);
}
