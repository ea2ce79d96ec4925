#include "sim/cpu/compile.h"

#include <dlfcn.h>
#include <string.h>

#include "sim/base/file.h"
#include "sim/base/process.h"
#include "sim/fusion/cache.h"

/* -O2 takes twice as long, and the code is no faster: the step is optimised already. */
#define COMMAND "cc", "-O1", "-march=native", "-fPIC", "-w"

static char *run_compiler(arena *a, const char *const *argv, const char *folder,
                          taro_error *error) {
  process_result result;
  if (!process_run(a, argv, folder, &result, error))
    error_prefix(error, "the cpu back end needs a C compiler: ");
  else if (result.status != 0)
    error_set(error, TARO_MACHINE, "cc failed on a kernel, with status %d:\n%.2000s", result.status,
              result.output);
  else
    return result.output;
  return NULL;
}

static const char *piece_name(arena *a, uint32_t index, char kind) {
  return arena_printf(a, "piece%u.%c", index, kind);
}

static bool compile_piece(void *folder, arena *a, uint32_t index, const char *unit,
                          taro_error *error) {
  const char *name = piece_name(a, index, 'c');
  const char *argv[] = {COMMAND, "-pipe", "-c", name, NULL};
  return file_write(arena_printf(a, "%s/%s", (char *)folder, name), unit, strlen(unit), error) &&
         run_compiler(a, argv, folder, error);
}

static bool link_pieces(arena *a, uint32_t count, const char *folder, taro_error *error) {
  static const char *const command[] = {COMMAND, "-shared", "-s", "-o", "kernel.so"};
  enum { WORDS = sizeof command / sizeof *command };
  const char **argv = arena_new(a, const char *, WORDS + (size_t)count + 1);
  memcpy(argv, command, sizeof command);
  for (uint32_t i = 0; i < count; i++)
    argv[WORDS + i] = piece_name(a, i, 'o');
  return run_compiler(a, argv, folder, error);
}

static bool build(arena *a, const kernel_source *source, pieces_options options, cache_entry *entry,
                  taro_error *error) {
  const char *folder = file_make_scratch(a, entry->folder, error);
  if (!folder)
    return false;
  size_t size = 0;
  const char *code = NULL;
  if (pieces_compile(source, options, compile_piece, (void *)folder, error) &&
      link_pieces(a, pieces_count(source), folder, error))
    code = file_read(a, arena_printf(a, "%s/kernel.so", folder), &size, error);
  file_remove_tree(folder);
  return code && cache_store(entry, code, size, error);
}

void *cpu_compile(const kernel_source *source, pieces_options options, bool *cached,
                  taro_error *error) {
  /* The predefined macros give the compiler's version, its options and this CPU's instructions. */
  const char *ask[] = {COMMAND, "-E", "-dM", "-x", "c", "/dev/null", NULL};
  arena a = {0};
  cache_entry entry;
  void *library = NULL;
  const char *compiler = run_compiler(&a, ask, NULL, error);
  if (compiler && cache_find(&a, compiler, source->text, &entry, error)) {
    *cached = entry.code != NULL;
    if ((*cached || build(&a, source, options, &entry, error)) &&
        !(library = dlopen(entry.path, RTLD_NOW)))
      error_set(error, TARO_MACHINE, "cannot load a kernel: %s", dlerror());
  }
  arena_free(&a);
  return library;
}
