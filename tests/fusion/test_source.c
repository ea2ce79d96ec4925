/* Generated source compiles, for each target, and takes no code from a design's names. */
#include <stdlib.h>
#include <string.h>

#include "fixture.h"
#include "sim/base/file.h"
#include "sim/base/process.h"
#include "sim/gpu/nvrtc.h"
#include "tests/gpu/presence.h"

static kernel_source generate(fixture *f, kernel_target target) {
  taro_error error;
  plan *p = source_plan(&f->request, target, &error);
  assert_non_null(p);
  kernel_source source = source_generate(p, target);
  plan_destroy(p);
  return source;
}

static const char *generate_c(fixture *f) {
  kernel_source source = generate(f, TARGET_CPU);
  const char *text = arena_strdup(&f->n->arena, source.text);
  pieces_free(&source);
  return text;
}

static void add_every_width(fixture *f) {
  fixture_add_everything(f, 1);
  fixture_add_everything(f, 13);
  fixture_add_everything(f, 150);
}

/* Compiling needs no GPU, but a machine that has one must be able to. */
static void need_nvrtc(void) {
  gpu_target target;
  taro_error error;
  if (!nvrtc_find(90, &target, &error) && !target.compiler.path && gpu_tests_are_skipped())
    skip();
}

/* Returns the number of pieces. */
static uint32_t compile_for_gpu(fixture *f, int architecture, bool has_deadline) {
  taro_error error;
  nvrtc_request request = {.has_deadline = has_deadline};
  if (!nvrtc_find(architecture, &request.target, &error))
    fail_msg("%s", error.message);
  bool cached = false;
  kernel_source source = generate(f, TARGET_GPU);
  const char *code = nvrtc_compile(&f->n->arena, &source, &request, &cached, &error);
  if (!code)
    fail_msg("%s", error.message);
  assert_memory_equal(code, "\177ELF", 4);
  uint32_t count = pieces_count(&source);
  pieces_free(&source);
  return count;
}

static void nvrtc_takes_every_operator(void **context) {
  fixture *f = *context;
  need_nvrtc();
  add_every_width(f);
  node_id a = fixture_input(f, "c", 8);
  fixture_output(f, fixture_chain(f, a, fixture_accumulator(f, "sum", f->rising, a), 500));
  for (f->request.partition_size = 0; f->request.partition_size <= 200;
       f->request.partition_size += 200) {
    assert_int_equal(compile_for_gpu(f, 90, f->request.partition_size > 0) > 1,
                     f->request.partition_size > 0);
  }
}

/* The oldest architecture has no copies that do not wait. */
static void nvrtc_takes_the_sliced_form_in_each_size_of_tile(void **context) {
  fixture *f = *context;
  need_nvrtc();
  fixture_add_everything(f, 13);
  f->request.form = FORM_SLICED;
  for (f->request.tile_lanes = 32; f->request.tile_lanes <= 128; f->request.tile_lanes *= 2) {
    bool is_old = f->request.tile_lanes == 64;
    f->request.partition_size = f->request.tile_lanes == 32 ? 0 : 200;
    f->request.tile_spread = f->request.tile_lanes == 128 ? 1 : 3;
    assert_int_equal(compile_for_gpu(f, is_old ? 75 : 90, is_old), 1);
  }
}

static void count_piece(void *context, unsigned done, unsigned count, double seconds) {
  (void)count, (void)seconds;
  *(unsigned *)context += done == *(unsigned *)context + 1;
}

static bool fail_third(void *context, arena *a, uint32_t index, const char *unit,
                       taro_error *error) {
  (void)context, (void)a;
  return index != 2 || error_set(error, TARO_MACHINE, "%s", unit);
}

static void a_piece_is_compiled_after_the_head_and_its_error_is_kept(void **context) {
  (void)context;
  kernel_source source = {.text = strdup("head,one,two,three,four")};
  for (const char *comma = source.text; (comma = strchr(comma, ',')); comma++)
    arrput(source.starts, (size_t)(comma - source.text));
  taro_error error;
  assert_false(pieces_compile(&source, (pieces_options){.threads = 3}, fail_third, NULL, &error));
  assert_string_equal(error.message, "head,three");
  unsigned told = 0;
  (void)arrpop(source.starts);
  (void)arrpop(source.starts);
  assert_true(
      pieces_compile(&source, (pieces_options){3, count_piece, &told}, fail_third, NULL, &error));
  assert_int_equal(told, 2);
  pieces_free(&source);
}

/* The tests that run kernels see only this machine's own vectors. */
static void cc_takes_every_operator_for_each_vector_width(void **context) {
#ifndef __x86_64__
  skip();
#endif
  fixture *f = *context;
  arena *a = &f->n->arena;
  taro_error error;
  add_every_width(f);
  const char *folder = file_make_scratch(a, "/tmp", &error);
  const char *levels[] = {"-march=x86-64", "-march=x86-64-v3", "-march=x86-64-v4"};
  for (int i = 0; i < 6; i++) {
    f->request.form = i < 3 ? FORM_WORD : FORM_SLICED;
    const char *source = generate_c(f);
    assert_true(file_write(arena_printf(a, "%s/kernel.c", folder), source, strlen(source), &error));
    process_result result;
    const char *argv[] = {"cc", levels[i % 3], "-w", "-fsyntax-only", "kernel.c", NULL};
    assert_true(process_run(a, argv, folder, &result, &error));
    assert_string_equal(result.output, "");
    assert_int_equal(result.status, 0);
  }
  file_remove_tree(folder);
}

static void names_stay_comments(void **context) {
  fixture *f = *context;
  node_id hostile = add_state(f->n, "top.x*/ injected(); /*\\\n#error ?\?/", 8);
  add_update(f->n, REGION_NBA, hostile, f->rising, fixture_input(f, "a", 8));
  fixture_accumulator(f, "total", f->rising, hostile);
  const char *source = generate_c(f);
  assert_non_null(strstr(source, "/* top.x__ injected___ _____error ___ */"));
  assert_null(strstr(source, "injected("));
}

int main(void) {
  const struct CMUnitTest tests[] = {
      fixture_test(nvrtc_takes_every_operator),
      fixture_test(nvrtc_takes_the_sliced_form_in_each_size_of_tile),
      fixture_test(cc_takes_every_operator_for_each_vector_width),
      cmocka_unit_test(a_piece_is_compiled_after_the_head_and_its_error_is_kept),
      fixture_test(names_stay_comments),
  };
  return cmocka_run_group_tests(tests, NULL, NULL);
}
