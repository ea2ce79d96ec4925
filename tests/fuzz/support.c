#include "tests/fuzz/support.h"

#include <assert.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <unistd.h>

#include "sim/interp/program.h"

/* Recording the stack of each allocation would take most of the time. */
const char *__asan_default_options(void) { // NOLINT: the sanitizer chooses the name
  return "malloc_context_size=3:quarantine_size_mb=32";
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size) {
  taro_error error = {0};
  bool taken = fuzz_read(data, size, &error);
  assert(taken || (error.status == TARO_BAD_INPUT && error.message[0]));
  return 0;
}

const char *fuzz_file(const uint8_t *data, size_t size) {
  static char path[32];
  static int descriptor = -1;
  if (descriptor < 0) {
    descriptor = memfd_create("input", MFD_CLOEXEC);
    snprintf(path, sizeof path, "/proc/self/fd/%d", descriptor);
  }
  if (pwrite(descriptor, data, size, 0) != (ssize_t)size || ftruncate(descriptor, (off_t)size))
    abort();
  return path;
}

bool fuzz_check_design(design *d) {
  if (!d)
    return false;
  arena scratch = {0};
  taro_error error;
  const char *path = arena_printf(&scratch, P_tmpdir "/taro-fuzz-%d.json", getpid());
  design *copy = design_write(d, path, &error) ? design_read(path, &error) : NULL;
  unlink(path);
  if (!copy) {
    fprintf(stderr, "%s\n", error.message);
    abort();
  }
  char before[33], after[33];
  design_hash(d, before);
  design_hash(copy, after);
  assert(strcmp(before, after) == 0);
  design_destroy(copy);
  design_destroy(d);
  arena_free(&scratch);
  return true;
}

bool fuzz_load_program(const char *name, const uint8_t *data, size_t size, taro_error *error) {
  static const memory shapes[] = {{.name = "bytes", .width = 8, .depth = 1ULL << 32},
                                  {.name = "words", .width = 32, .depth = 256},
                                  {.name = "odd", .width = 71, .depth = 16, .base = -4},
                                  {.name = "lines", .width = 96, .depth = 1ULL << 40, .base = 3}};
  netlist *n = netlist_create();
  for (size_t i = 0; i < sizeof shapes / sizeof *shapes; i++)
    arrput(n->memories, shapes[i]);
  image *im = image_create(n);
  bool taken = false;
  for (uint32_t i = 0; i < 2 * array_count(n->memories); i++) {
    program *programs = NULL;
    arrput(programs,
           ((program){i / 2, name, i % 2 ? 0x80000000 : 0, (const char *)data, .size = size}));
    taken |= programs_load(programs, n, im, NULL, error);
    arrfree(programs);
  }
  image_destroy(im);
  netlist_destroy(n);
  return taken;
}
