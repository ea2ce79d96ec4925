/* Numbers, templates and JSON strings. */
#include <stdlib.h>

#include "sim/base/json.h"
#include "sim/base/template.h"
#include "sim/bind/names.h"
#include "sim/options/literal.h"
#include "taro/sim.h"
#include "tests/netlist/support.h"

#define EACH(item, table)                                                                          \
  for (typeof (&(table)[0])(item) = (table); (item) < (table) + sizeof(table) / sizeof *(table);   \
       (item)++)

static void reads_counts(void **unused) {
  (void)unused;
  static const char *const millions[] = {"1000000", "1_000_000", "1e6", "0.1E7", "0xF_4240"};
  static const char *const refused[] = {"", "-1", "1.5", "_1", "1e", "0x", " 1", "2e19", "1e999"};
  uint64_t count = 0;
  EACH(text, millions) {
    assert_true(taro_parse_count(*text, &count));
    assert_int_equal(count, 1000000);
  }
  EACH(text, refused) {
    assert_false(taro_parse_count(*text, &count));
  }
  assert_true(taro_parse_count("18446744073709551615", &count));
  assert_int_equal(count, UINT64_MAX);
}

static void reads_values(void **unused) {
  (void)unused;
  static const struct {
    const char *text;
    uint32_t low, high;
  } good[] = {{"010", 10, 0},
              {"0b101", 5, 0},
              {"0xff_00000001", 1, 0xff},
              {"'o17", 15, 0},
              {"4'sb1110", 0xfffffffe, 0xff},
              {"'1", UINT32_MAX, 0xff},
              {"'0", 0, 0},
              {"-2", 0xfffffffe, 0xff},
              {"-0x80_00000000", 0, 0x80},
              {"64'd7", 7, 0}};
  static const char *const refused[] = {"",     "x",  "0x100_00000000", "4'd16",
                                        "4'bz", "8'", "-0x80_00000001", "1.0"};
  taro_error error;
  EACH(item, good) {
    uint32_t limbs[2] = {0};
    assert_true(literal_value(item->text, 40, limbs, &error));
    assert_int_equal(limbs[0], item->low);
    assert_int_equal(limbs[1], item->high);
  }
  EACH(text, refused) {
    assert_false(literal_value(*text, 40, (uint32_t[2]){0}, &error));
  }
}

static void reads_and_shows_times(void **unused) {
  (void)unused;
  const netlist n = {.time_unit = -9, .time_precision = -11};
  taro_error error;
  uint64_t ticks = 0;
  assert_true(literal_ticks("2.5", &n, &ticks, &error));
  assert_int_equal(ticks, 250);
  assert_true(literal_ticks("1us", &n, &ticks, &error));
  assert_int_equal(ticks, 100000);
  assert_false(literal_ticks("15ps", &n, &ticks, &error));
  assert_false(literal_ticks("5MHz", &n, &ticks, &error));
  arena a = {0};
  assert_string_equal(literal_time_text(&a, &n, 250), "2500ps");
  assert_string_equal(literal_time_text(&a, &n, 100000), "1us");
  arena_free(&a);
}

static void knows_resets_by_name(void **unused) {
  (void)unused;
  static const char *const resets[] = {"rst", "rst_ni", "aresetn", "i_RST", "iRst", "nrst"};
  static const char *const others[] = {"first", "awburst", "clk", "start"};
  EACH(name, resets) {
    assert_true(names_is_reset(*name));
  }
  EACH(name, others) {
    assert_false(names_is_reset(*name));
  }
}

static void fills_templates(void **unused) {
  (void)unused;
  arena a = {0};
  assert_string_equal(template_fill(&a, "%t/%s%%s%d%", 12, "../a b"), "%2E.%2Fa%20b/12%s%d%");
  assert_string_equal(template_fill(&a, template_quote(&a, "%s%t%"), 1, "x"), "%s%t%");
  assert_false(template_uses("%%s%", 's'));
  assert_true(template_uses("%%%s", 's'));
  arena_free(&a);
}

static void writes_any_bytes_as_json(void **unused) {
  (void)unused;
  char *text = NULL;
  size_t size = 0;
  FILE *stream = open_memstream(&text, &size);
  json_put_string(stream, "\"\\\n\xc3\xa9\xed\xa0\x80\xe2\x82");
  fclose(stream);
  assert_string_equal(text, "\"\\\"\\\\\\n\xc3\xa9\\u00ed\\u00a0\\u0080\\u00e2\\u0082\"");
  free(text);
}

int main(void) {
  const struct CMUnitTest tests[] = {
      cmocka_unit_test(reads_counts),          cmocka_unit_test(reads_values),
      cmocka_unit_test(reads_and_shows_times), cmocka_unit_test(knows_resets_by_name),
      cmocka_unit_test(fills_templates),       cmocka_unit_test(writes_any_bytes_as_json)};
  return cmocka_run_group_tests(tests, NULL, NULL);
}
