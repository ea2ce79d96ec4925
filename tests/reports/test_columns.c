/* A mutant's columns count bytes in memory, and characters in the results file. */
#include <setjmp.h>
#include <stdarg.h>
#include <stddef.h>
#include <stdint.h>

#include <cmocka.h>

#include "sim/base/file.h"
#include "sim/campaign/report/findings.h"

/* Before the + stand characters of two and of four bytes, and a byte that is no UTF-8. */
static void a_column_survives_the_file(void **unused) {
  (void)unused;
  taro_error error;
  taro_findings *f = findings_create();
  f->of_mutants = true;
  f->top = "top";
  f->shards = f->population = f->sampled = f->planned = 1;
  arrput(f->sources, ((source_text){"a.sv", "\n\xc3\xa9\xf0\x9f\x98\x80\xff+b\n"}));
  mutant_finding m = {{1, "Operator", "a.sv", {2, 8}, {2, 9}, "+", "-"},
                      MUTANT_NO_COVERAGE,
                      .reference = NO_INDEX,
                      .cycle = NEVER};
  arrput(f->mutants, m);
  const char *folder = file_make_scratch(&f->arena, NULL, &error);
  const char *path = arena_printf(&f->arena, "%s/m.json", folder);
  assert_true(findings_write_json(f, path, &error));
  const char *text = file_read(&f->arena, path, NULL, &error);
  taro_findings *again = findings_read(path, &error);
  file_remove_tree(folder);

  assert_non_null(
      strstr(text, "{\"line\": 2, \"column\": 4}, \"end\": {\"line\": 2, \"column\": 5}"));
  assert_non_null(again);
  const mutant *read = &again->mutants->mutant;
  assert_string_equal(again->sources->text + read->start.column, "+b\n");
  assert_int_equal(read->end.column, read->start.column + 1);
  taro_findings_destroy(again);
  taro_findings_destroy(f);
}

int main(void) {
  const struct CMUnitTest tests[] = {cmocka_unit_test(a_column_survives_the_file)};
  return cmocka_run_group_tests(tests, NULL, NULL);
}
