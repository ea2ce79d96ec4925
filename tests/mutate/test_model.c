/* Verilator's model of a design that was imported with one mutant. */
#include "rig.h"
#include "sim/run/simulation.h"
#include "taro/bench.h"
#include "taro/compare.h"

static void test_the_model_has_the_mutant(void **fixture) {
  rig *r = *fixture;
  rig_write(r, "top.v",
            "module top(input clk, input [3:0] a, output reg [3:0] y);\n"
            "  always @(posedge clk) y <= y + a;\n"
            "endmodule\n");
  design *plain = rig_import(r, "top.v", (design_variation){0});
  design *edited = frontend_vary(plain, &(design_variation){.mutant = 2}, &r->error);
  assert_done(r, edited);
  arrins(r->designs, 0, edited);
  assert_string_equal(edited->mutants->replacement, "-");
  taro_design handle = {.design = edited};
  taro_options *options = taro_options_create(&handle, &r->error);
  assert_done(r, taro_options_set(options, "cycles", "50", &r->error) &&
                     taro_options_set(options, "lanes", "2", &r->error) &&
                     taro_compare_save_model(&handle, options, false, "model", &r->error));
  taro_compare_request request = {.model = "model"};
  taro_comparison outcome;
  assert_done(r, taro_compare(&handle, options, &request, &outcome, &r->error));
  assert_int_equal(outcome.compared, 2);
  assert_int_equal(outcome.differing, 0);

  assert_false(taro_bench_save_model(&handle, options, "fast", &r->error));
  assert_non_null(strstr(r->error.message, "takes no mutant"));
  handle.design = plain;
  assert_false(taro_compare(&handle, options, &request, &outcome, &r->error));
  assert_non_null(strstr(r->error.message, "for another design"));
  taro_options_destroy(options);
}

int main(void) {
  const struct CMUnitTest tests[] = {RIG_TEST(test_the_model_has_the_mutant)};
  return cmocka_run_group_tests(tests, NULL, NULL);
}
