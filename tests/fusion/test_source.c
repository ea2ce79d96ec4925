/* Generated source compiles, for each target, and takes no code from a design's names. */
#include <stdlib.h>
#include <string.h>

#include "fixture.h"
#include "sim/base/file.h"
#include "sim/base/process.h"
#include "sim/gpu/nvrtc.h"

static char *generate(fixture *f, kernel_target target) {
  taro_error error;
  plan *p = source_plan(&f->request, target, &error);
  assert_non_null(p);
  char *made = source_generate(p, target);
  char *source = arena_strdup(&f->n->arena, made);
  free(made);
  plan_destroy(p);
  return source;
}

static void add_every_width(fixture *f) {
  fixture_add_everything(f, 1);
  fixture_add_everything(f, 13);
  fixture_add_everything(f, 150);
}

static void nvrtc_takes_every_operator(void **context) {
  fixture *f = *context;
  taro_error error;
  if (!nvrtc_usable(&error))
    skip();
  add_every_width(f);
  for (f->request.partition_size = 0; f->request.partition_size <= 200;
       f->request.partition_size += 200) {
    bool cached = false;
    const char *code = nvrtc_compile(&f->n->arena, generate(f, TARGET_GPU), 90, &cached, &error);
    if (!code)
      fail_msg("%s", error.message);
    assert_memory_equal(code, "\177ELF", 4);
  }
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
  const char *source = generate(f, TARGET_CPU);
  const char *folder = file_make_scratch(a, "/tmp", &error);
  assert_true(file_write(arena_printf(a, "%s/kernel.c", folder), source, strlen(source), &error));
  const char *levels[] = {"-march=x86-64", "-march=x86-64-v3", "-march=x86-64-v4"};
  for (int i = 0; i < 3; i++) {
    process_result result;
    const char *argv[] = {"cc", levels[i], "-w", "-fsyntax-only", "kernel.c", NULL};
    assert_true(process_run(a, argv, folder, &result, &error));
    assert_string_equal(result.output, "");
    assert_int_equal(result.status, 0);
  }
  file_remove_tree(folder);
}

static void names_stay_comments(void **context) {
  fixture *f = *context;
  node_id hostile = fixture_state(f, "top.x*/ injected(); /*\\\n#error ?\?/", 8);
  fixture_update(f, REGION_NBA, hostile, f->rising, fixture_input(f, "a", 8));
  fixture_accumulator(f, "total", f->rising, hostile);
  const char *source = generate(f, TARGET_CPU);
  assert_non_null(strstr(source, "/* top.x__ injected___ _____error ___ */"));
  assert_null(strstr(source, "injected("));
}

int main(void) {
  const struct CMUnitTest tests[] = {
      fixture_test(nvrtc_takes_every_operator),
      fixture_test(cc_takes_every_operator_for_each_vector_width),
      fixture_test(names_stay_comments),
  };
  return cmocka_run_group_tests(tests, NULL, NULL);
}
