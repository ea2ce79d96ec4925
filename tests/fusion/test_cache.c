/* The kernel cache, through the CPU's compiler. */
#include <dlfcn.h>
#include <glob.h>
#include <stdlib.h>
#include <string.h>
#include <sys/wait.h>
#include <unistd.h>

#include "fixture.h"
#include "sim/base/file.h"
#include "sim/cpu/compile.h"

static int enter_empty_cache(void **context) {
  *context = strdup("/tmp/taro-cache-XXXXXX");
  return *context && mkdtemp(*context) ? setenv("TARO_CACHE", *context, 1) : -1;
}

static int remove_cache(void **context) {
  file_remove_tree(*context);
  free(*context);
  return 0;
}

/* The value that the compiled source defines, or -1. */
static int compile_value(int value, bool *cached) {
  char source[64];
  taro_error error;
  snprintf(source, sizeof source, "const int value = %d;", value);
  void *library =
      cpu_compile(&(kernel_source){.text = source}, (pieces_options){0}, cached, &error);
  if (!library)
    return -1;
  int found = *(const int *)dlsym(library, "value");
  dlclose(library);
  return found;
}

static void expect(int value, bool from_cache) {
  bool cached = !from_cache;
  assert_int_equal(compile_value(value, &cached), value);
  assert_int_equal(cached, from_cache);
}

static char *only_entry(arena *a, const char *cache) {
  glob_t found;
  assert_int_equal(glob(arena_printf(a, "%s/kernels/*", cache), 0, NULL, &found), 0);
  assert_int_equal(found.gl_pathc, 1);
  char *path = arena_strdup(a, found.gl_pathv[0]);
  globfree(&found);
  return path;
}

static void entries_are_found_by_their_source(void **context) {
  (void)context;
  expect(1, false);
  expect(2, false);
  expect(1, true);
  expect(2, true);
}

static void a_damaged_entry_is_rebuilt(void **context) {
  arena a = {0};
  taro_error error;
  size_t size = 0;
  expect(3, false);
  const char *path = only_entry(&a, *context);
  char *bytes = file_read(&a, path, &size, &error);
  bytes[size / 2] ^= 1;
  size_t kept[] = {size, size / 2, 0};
  for (int i = 0; i < 3; i++) {
    assert_true(file_write(path, bytes, kept[i], &error));
    expect(3, false);
    expect(3, true);
  }
  arena_free(&a);
}

static void processes_share_the_cache(void **context) {
  pid_t children[6];
  for (int i = 0; i < 6; i++) {
    bool cached = false;
    children[i] = fork();
    if (children[i] == 0)
      _exit(compile_value(4, &cached));
  }
  for (int i = 0; i < 6; i++) {
    int status = 0;
    assert_int_equal(waitpid(children[i], &status, 0), children[i]);
    assert_true(WIFEXITED(status) && WEXITSTATUS(status) == 4);
  }
  arena a = {0};
  only_entry(&a, *context);
  expect(4, true);
  arena_free(&a);
}

static void a_missing_compiler_is_the_machines_fault(void **context) {
  arena a = {0};
  const char *path = arena_printf(&a, "%s", getenv("PATH"));
  taro_error error;
  bool cached = false;
  setenv("PATH", *context, 1);
  void *library = cpu_compile(&(kernel_source){.text = (char[]){"int x;"}}, (pieces_options){0},
                              &cached, &error);
  setenv("PATH", path, 1);
  arena_free(&a);
  assert_null(library);
  assert_int_equal(error.status, TARO_MACHINE);
  assert_non_null(strstr(error.message, "needs a C compiler"));
}

int main(void) {
#define cache_test(test) cmocka_unit_test_setup_teardown(test, enter_empty_cache, remove_cache)
  const struct CMUnitTest tests[] = {
      cache_test(entries_are_found_by_their_source),
      cache_test(a_damaged_entry_is_rebuilt),
      cache_test(processes_share_the_cache),
      cache_test(a_missing_compiler_is_the_machines_fault),
  };
  return cmocka_run_group_tests(tests, NULL, NULL);
}
