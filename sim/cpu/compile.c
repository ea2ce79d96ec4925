#include "sim/cpu/compile.h"

#include <dlfcn.h>
#include <string.h>

#include "sim/base/file.h"
#include "sim/base/process.h"

/* -O2 takes twice as long, and the code is no faster: the step is optimised already. */
#define COMMAND "cc", "-O1", "-march=native", "-fPIC", "-w"

typedef struct {
  const char *folder;
  const atomic_bool *stop;
} workplace;

static bool succeeded(process_result result, taro_error *error) {
  return result.status == 0 ||
         error_set(error, TARO_MACHINE, "cc failed on a kernel, with status %d:\n%.2000s",
                   result.status, result.output);
}

static bool run_compiler(arena *a, const char *const *argv, const workplace *w, taro_error *error) {
  process_result result;
  return process_run_until(a, argv, w->folder, w->stop, &result, error) && succeeded(result, error);
}

static const char *piece_name(arena *a, uint32_t index, char kind) {
  return arena_printf(a, "piece%u.%c", index, kind);
}

static bool compile_piece(void *context, arena *a, uint32_t index, const char *unit,
                          taro_error *error) {
  const workplace *w = context;
  const char *name = piece_name(a, index, 'c');
  const char *argv[] = {COMMAND, "-pipe", "-c", name, NULL};
  return file_write(arena_printf(a, "%s/%s", w->folder, name), unit, strlen(unit), error) &&
         run_compiler(a, argv, w, error);
}

static bool link_pieces(arena *a, uint32_t count, const workplace *w, taro_error *error) {
  static const char *const command[] = {COMMAND, "-shared", "-s", "-o", "kernel.so"};
  enum { WORDS = sizeof command / sizeof *command };
  const char **argv = arena_new(a, const char *, WORDS + (size_t)count + 1);
  memcpy(argv, command, sizeof command);
  for (uint32_t i = 0; i < count; i++)
    argv[WORDS + i] = piece_name(a, i, 'o');
  return run_compiler(a, argv, w, error);
}

static bool build(cpu_compiler *c, const kernel_source *source, pieces_options options,
                  taro_error *error) {
  arena *a = &c->arena;
  workplace w = {file_make_scratch(a, c->entry.folder, error), c->stop};
  if (!w.folder)
    return false;
  size_t size = 0;
  const char *code = NULL;
  if (pieces_compile(source, options, compile_piece, &w, error) &&
      link_pieces(a, pieces_count(source), &w, error))
    code = file_read(a, arena_printf(a, "%s/kernel.so", w.folder), &size, error);
  file_remove_tree(w.folder);
  return code && cache_store(&c->entry, code, size, error);
}

bool cpu_compiler_open(cpu_compiler *c, taro_error *error) {
  const char *ask[] = {COMMAND, "-E", "-dM", "-x", "c", "/dev/null", NULL};
  process_result result;
  c->is_missing = !process_run(&c->arena, ask, NULL, &result, error);
  if (c->is_missing)
    return error_prefix(error, "the cpu back end needs a C compiler: ");
  c->macros = result.output;
  c->vector_lanes = strstr(c->macros, " __AVX512F__ ") ? 16
                    : strstr(c->macros, " __AVX2__ ")  ? 8
                                                       : 4;
  return succeeded(result, error);
}

bool cpu_compiler_find(cpu_compiler *c, const kernel_source *source, taro_error *error) {
  return cache_find(&c->arena, c->macros, source->text, &c->entry, error);
}

void *cpu_compiler_load(cpu_compiler *c, const kernel_source *source, pieces_options options,
                        taro_error *error) {
  if (!c->entry.code && !build(c, source, options, error))
    return NULL;
  void *library = dlopen(c->entry.path, RTLD_NOW);
  if (!library)
    error_set(error, TARO_MACHINE, "cannot load a kernel: %s", dlerror());
  return library;
}

void cpu_compiler_close(cpu_compiler *c) {
  arena_free(&c->arena);
}

void *cpu_compile(const kernel_source *source, pieces_options options, bool *cached,
                  taro_error *error) {
  cpu_compiler c = {0};
  void *library = NULL;
  if (cpu_compiler_open(&c, error) && cpu_compiler_find(&c, source, error)) {
    *cached = c.entry.code != NULL;
    library = cpu_compiler_load(&c, source, options, error);
  }
  cpu_compiler_close(&c);
  return library;
}
