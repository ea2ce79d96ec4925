/* Which mutants a source has, and how they are chosen. */
#include <stdlib.h>

#include "rig.h"

#define ALL                                                                                        \
  (design_variation) {                                                                             \
    .has_mutants = true                                                                            \
  }

/* A line for each, as in "3 a + b -> 0". */
static const char *list(rig *r, const design *d) {
  const char *text = "";
  array_each (m, d->mutants)
    text = arena_printf(&r->arena, "%s%u %s -> %s\n", text, m->start.line, m->original,
                        m->replacement);
  return text;
}

/* The body's lines count from 1. */
static void assert_mutants(rig *r, const char *body, const char *expected) {
  rig_write(r, "top.sv",
            arena_printf(&r->arena,
                         "module top(input clk, rst, p, q, input [3:0] a, b, output logic x, "
                         "output logic [3:0] y, z); %sendmodule\n",
                         body));
  assert_string_equal(list(r, rig_import(r, "top.sv", ALL)), expected);
}

static void test_parentheses_only_where_needed(void **fixture) {
  assert_mutants(*fixture,
                 "assign x = p && q && rst || clk;\n"
                 "assign y = a - b * z;\n",
                 "1 p && q && rst || clk -> 0\n"
                 "1 || -> &&\n"
                 "1 && -> ||\n"
                 "1 p && q -> (p || q)\n"
                 "2 a - b * z -> 0\n"
                 "2 - -> +\n"
                 "2 b * z -> (b + z)\n");
}

static void test_tokens_stay_apart(void **fixture) {
  assert_mutants(*fixture,
                 "assign y = a+-b;\n"
                 "assign z = p?a:b;\n",
                 "1 a+-b -> 0\n"
                 "1 + -> - \n"
                 "1 -b -> b\n"
                 "2 p?a:b -> 0\n"
                 "2 p -> 1'b1 \n"
                 "2 p -> 1'b0 \n"
                 "2 a:b -> b:a\n");
}

static void test_no_two_are_the_same(void **fixture) {
  assert_mutants(*fixture,
                 "always @(posedge clk) if (a < 4) y <= y;\n"
                 "always @(posedge clk) if (p) z <= b;\n"
                 "assign x = 1'b1;\n",
                 "1 a < 4 -> 1'b1\n"
                 "1 a < 4 -> 1'b0\n"
                 "1 < -> <=\n"
                 "1 < -> >=\n"
                 "2 p -> !p\n"
                 "2 p -> 1'b1\n"
                 "2 z <= b; -> begin end\n"
                 "3 1'b1 -> 1'b0\n");
}

static void test_no_latch_is_made(void **fixture) {
  rig *r = *fixture;
  assert_mutants(r,
                 "always_comb begin y = a;\n"
                 "  case (p) 0: begin y[0] = q; z = a; end\n"
                 "  default: z = b; endcase\n"
                 "  if (q) x = p; else x = rst; z[1] = x; x = clk; end\n",
                 "1 a -> 0\n"
                 "2 y[0] = q; -> begin end\n"
                 "2 a -> 0\n"
                 "3 b -> 0\n"
                 "4 q -> !q\n"
                 "4 q -> 1'b1\n"
                 "4 q -> 1'b0\n"
                 "4 p -> 0\n"
                 "4 rst -> 0\n"
                 "4 z[1] = x; -> begin end\n"
                 "4 x = clk; -> begin end\n");
  assert_int_equal(array_count(arrlast(r->designs)->netlist->updates), 0);
}

static void test_what_is_left_alone(void **fixture) {
  assert_mutants(*fixture,
                 "assign z = a;\n"
                 "localparam OFF = 0, N = more(1);\n"
                 "function int less(int n); return n - 1; endfunction\n"
                 "function int more(int n); return less(n) + 2; endfunction\n"
                 "wire gated = clk & p; wire [3:0] bus = q ? a : 4'bz;\n"
                 "real level; string name; int draw, i; logic line[2000];\n"
                 "wire [3:0] binary = a ^ (binary >> 1); assign bus = b;\n"
                 "initial y = a + b;\n"
                 "always begin #1 i = i + 1; end\n"
                 "assign x = OFF && a[N - 1];\n"
                 "always @(posedge gated or posedge rst) if (rst) y <= #1 0; else begin\n"
                 "  level <= level + 1; name = \"a\"; draw <= $urandom + more(draw); y <= 'x;\n"
                 "  if (a == b) $display(a + b);\n"
                 "  assert (a != b) else y <= 1;\n"
                 "  for (int k = 0; k < N + 1; k++) $display(k);\n"
                 "  for (int k = 1; k < 2000; k++) line[k] <= line[k - 1];\n"
                 "end\n"
                 "if (OFF) assign z = a + b;\n",
                 "1 a -> 0\n");
}

static void test_sensitivity_is_kept(void **fixture) {
  assert_mutants(*fixture,
                 "always @* if (p) y = y + a;\n"
                 "assign z = ~a;\n"
                 "always @(z) $display(z);\n",
                 "1 p -> !p\n"
                 "1 + -> -\n"
                 "2 ~a -> a\n");
}

static void test_macros_and_comments(void **fixture) {
  assert_mutants(*fixture,
                 "\n`define TWICE(v) (v) + (v)\n"
                 "assign y = a /* - */ - `TWICE(a & b) ^ b; // a + b\n"
                 "assign z = a\n"
                 "`ifdef ABSENT\n"
                 "  + b\n"
                 "`endif\n"
                 "  - b;\n",
                 "3 a /* - */ - `TWICE(a & b) ^ b -> 0\n"
                 "3 ^ -> |\n"
                 "3 - -> +\n"
                 "8 - -> +\n");
}

static void write_bench(rig *r) {
  rig_shell(r, "mkdir rtl");
  rig_write(r, "rtl/body.svh", "assign y = a + 4'd2;\n");
  rig_write(r, "rtl/parts.sv",
            "module first(input [3:0] a, output [3:0] y);\n`include \"body.svh\"\nendmodule\n"
            "module second(input [3:0] a, output [3:0] y, z);\n`include \"body.svh\"\n"
            "assign z = ~a;\nendmodule\n"
            "module unused(input a, output y); assign y = !a; endmodule\n");
  rig_write(r, "bench.sv",
            "module bench; logic [3:0] a = 4; wire [3:0] x, y, z; wire [3:0] w = -a;\n"
            "first f(a, x); second s(a, y, z); initial #1 $display(x,, y); endmodule\n");
  rig_write(r, "empty.sv", "module empty; endmodule\n");
}

#define BENCH "bench.sv rtl/parts.sv empty.sv -Irtl --top-module bench"

static design *choose_files(rig *r, const char *path) {
  design_variation v = ALL;
  arrput(v.mutated_files, path);
  design *d = rig_try_import(r, BENCH, v);
  arrfree(v.mutated_files);
  return d;
}

static void assert_refused(const rig *r, const design *d, const char *message) {
  assert_null(d);
  assert_int_equal(r->error.status, TARO_BAD_INPUT);
  assert_string_equal(r->error.message, message);
}

static void test_an_include_is_mutated_everywhere(void **fixture) {
  rig *r = *fixture;
  write_bench(r);
  design *d = rig_import(r, BENCH, ALL);
  assert_string_equal(list(r, d),
                      "1 a + 4'd2 -> 0\n1 + -> -\n1 4'd2 -> 4'd3\n6 ~a -> 0\n6 ~a -> a\n");
  const mutant *m = &d->mutants[1];
  assert_string_equal(m->file, "rtl/body.svh");
  assert_string_equal(m->mutator, "ArithmeticOperator");
  assert_memory_equal(&m->start, (&(source_place){1, 14}), sizeof m->start);
  assert_memory_equal(&m->end, (&(source_place){1, 15}), sizeof m->end);
  rig_select(d, m->id);
  assert_non_null(strstr(rig_run(r, d, "lanes=1", NULL), " 2  2\n"));
  design *edited = rig_import(r, BENCH, (design_variation){.mutant = m->id});
  assert_int_equal(edited->applied_mutant, m->id);
  assert_non_null(strstr(rig_run(r, edited, "lanes=1", NULL), " 2  2\n"));
}

static void test_ids_do_not_depend_on_the_choice(void **fixture) {
  rig *r = *fixture;
  write_bench(r);
  const design *parts = choose_files(r, "rtl/parts.sv"), *bench = choose_files(r, "bench.sv");
  assert_int_equal(parts->mutant_population, 2);
  assert_int_equal(parts->mutants->id, 4);
  assert_string_equal(list(r, bench), "1 -a -> 0\n1 -a -> a\n");
  assert_int_equal(bench->mutants->id, 6);
  assert_int_equal(choose_files(r, "rtl/body.svh")->mutant_population, 3);
  assert_refused(r, choose_files(r, "empty.sv"),
                 "the chosen files have nothing that can be mutated");
  assert_refused(r, rig_try_import(r, BENCH, (design_variation){.mutant = 8}),
                 "there is no mutant 8: those of this design are numbered from 1 to 7");
}

static void test_samples(void **fixture) {
  rig *r = *fixture;
  write_bench(r);
  const design *all = rig_import(r, BENCH, ALL);
  uint32_t taken = 0;
  for (uint64_t seed = 1; seed <= 8; seed++) {
    const design *d =
        rig_import(r, BENCH, (design_variation){.has_mutants = true, .sample = 2, .seed = seed});
    assert_int_equal(d->mutant_population, 5);
    assert_int_equal(array_count(d->mutants), 2);
    assert_true(d->mutants[0].id < d->mutants[1].id);
    array_each (m, d->mutants) {
      assert_string_equal(m->replacement, all->mutants[m->id - 1].replacement);
      taken |= 1U << (m->id - 1);
    }
  }
  assert_int_equal(taken, 0x1f);
  const design *covered =
      rig_import(r, BENCH " --coverage", (design_variation){.has_mutants = true, .sample = 9});
  assert_string_equal(list(r, covered), list(r, all));
  assert_int_equal(array_count(covered->netlist->cover_points), 5);
}

/* Without a scratch folder Verilator cannot run, so only the cache can answer. */
static void test_the_cache_keeps_the_mutants(void **fixture) {
  rig *r = *fixture;
  write_bench(r);
  design_variation sample = {.has_mutants = true, .sample = 3};
  const design *first = rig_import(r, BENCH, sample);
  const char *scratch = arena_strdup(&r->arena, getenv("TMPDIR") ?: "/tmp");
  setenv("TMPDIR", arena_printf(&r->arena, "%s/absent", r->folder), true);
  const design *again = rig_try_import(r, BENCH, sample), *other = rig_try_import(r, BENCH, ALL);
  setenv("TMPDIR", scratch, true);
  assert_null(other);
  assert_non_null(again);
  assert_string_equal(list(r, again), list(r, first));
  assert_int_equal(again->mutant_population, 5);
  const char *source = rig_read(r, first->mutants->file);
  assert_string_equal(mutant_patch(&r->arena, again->mutants, source),
                      mutant_patch(&r->arena, first->mutants, source));
}

int main(void) {
  const struct CMUnitTest tests[] = {
      RIG_TEST(test_parentheses_only_where_needed),
      RIG_TEST(test_tokens_stay_apart),
      RIG_TEST(test_no_two_are_the_same),
      RIG_TEST(test_no_latch_is_made),
      RIG_TEST(test_what_is_left_alone),
      RIG_TEST(test_sensitivity_is_kept),
      RIG_TEST(test_macros_and_comments),
      RIG_TEST(test_an_include_is_mutated_everywhere),
      RIG_TEST(test_ids_do_not_depend_on_the_choice),
      RIG_TEST(test_samples),
      RIG_TEST(test_the_cache_keeps_the_mutants),
  };
  return cmocka_run_group_tests(tests, NULL, NULL);
}
