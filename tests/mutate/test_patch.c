/* A mutant as a unified diff. */
#include "rig.h"

static void test_text_of_a_patch(void **fixture) {
  rig *r = *fixture;
  const char *source = "1\n2\n3\n4\n\ty <= a +\n\t\tb; // sum\n7\n8\n9\n10\n";
  mutant m = {.file = "./rtl/top.v",
              .start = {5, 2},
              .original = "y <= a +\n\t\tb;",
              .replacement = "begin end"};
  assert_string_equal(mutant_patch(&r->arena, &m, source),
                      "--- a/rtl/top.v\n+++ b/rtl/top.v\n@@ -2,8 +2,7 @@\n 2\n 3\n 4\n"
                      "-\ty <= a +\n-\t\tb; // sum\n+\tbegin end // sum\n 7\n 8\n 9\n");
  assert_null(mutant_patch(&r->arena, &m, "1\n2\n3\n4\n\ty <= a -\n\t\tb;\n"));
  assert_null(mutant_patch(&r->arena, &m, "1\n"));
}

/* The source is `before`, "a+b" and `after`. */
static void check_tools(rig *r, const char *before, const char *after) {
  static const char *const tools[] = {"git apply mutant.diff", "patch -p1 <mutant.diff"};
  const char *source = arena_printf(&r->arena, "%sa+b%s", before, after);
  rig_write(r, "top.v", source);
  mutant m = rig_import(r, "top.v", (design_variation){.mutant = 2})->mutants[0];
  m.file = "my top.v";
  rig_write(r, "mutant.diff", mutant_patch(&r->arena, &m, source));
  for (size_t i = 0; i < sizeof tools / sizeof *tools; i++) {
    rig_write(r, m.file, source);
    rig_shell(r, tools[i]);
    assert_string_equal(rig_read(r, m.file), arena_printf(&r->arena, "%sa-b%s", before, after));
  }
}

#define HEADING "module top(input [3:0] a, b, output [3:0] y);"

static void test_line_ends(void **fixture) {
  check_tools(*fixture, "// sum\r\n" HEADING "\r\n\tassign\ty = ", ";\r\n\r\nendmodule\r\n");
  check_tools(*fixture, HEADING "\nassign y = ", ";\nendmodule");
  check_tools(*fixture, HEADING " /* \xc3\xa9 */ assign y = ", "; endmodule");
}

int main(void) {
  const struct CMUnitTest tests[] = {RIG_TEST(test_text_of_a_patch), RIG_TEST(test_line_ends)};
  return cmocka_run_group_tests(tests, NULL, NULL);
}
