#include "sim/verilator/verilate.h"

#include <string.h>

#include "sim/base/digest.h"
#include "sim/base/file.h"
#include "sim/base/path.h"
#include "sim/frontend/frontend.h"
#include "sim/verilator/draws.h"

#define QUIET_FLAGS "--timing -Wno-fatal -Wno-lint -Wno-style"
#define TRACE_FLAGS                                                                                \
  "--trace-vcd --no-trace-structs --trace-underscore --trace-max-array 64 --trace-max-width 0"

const char *verilate_flags(model_kind kind) {
  return kind == MODEL_BENCH ? "-O3 --x-assign 0 --x-initial 0 --no-assert"
                             : "--x-assign 0 --x-initial 0 --assert";
}

static bool check_sources(const workshop *w, bool *draws) {
  const design *d = w->recipe->design;
  if (!array_count(d->sources))
    return error_set(w->error, TARO_BAD_INPUT,
                     "the design names no Verilog sources from which to build Verilator's model");
  array_each (source, d->sources) {
    const char *path = path_join(w->arena, d->folder, source->path);
    size_t size = 0;
    const char *text = file_read(w->arena, path, &size, w->error);
    if (!text)
      return error_prefix(w->error, "Verilator's model needs the design's sources: ");
    if (strcmp(digest_of(w->arena, text, size), source->hash) != 0)
      return error_set(w->error, TARO_BAD_INPUT,
                       "%s has changed since the design was imported; import it again", path);
    *draws |= draws_mentioned(text);
  }
  return true;
}

/* A design.json may come from anyone. */
static bool check_arguments(const workshop *w) {
  const design *d = w->recipe->design;
  const char *refused = NULL;
  array_each (word, d->verilator_arguments)
    refused = frontend_option_can_run(*word) ? *word : refused;
  array_each (source, d->sources)
    refused = *source->path == '-' || *source->path == '+' ? source->path : refused;
  return !refused ||
         error_set(w->error, TARO_BAD_INPUT,
                   "a design cannot give Verilator '%s', which could run a program", refused);
}

static bool is_control_file(const char *path) {
  const char *dot = strrchr(path, '.');
  return dot && strcmp(dot, ".vlt") == 0;
}

typedef enum { WITH_VERILOG = 1, WITH_CONTROL = 2 } file_kinds;

/* Verilator, the design's options, and those kinds of its files. */
static const char **start_command(const workshop *w, const char *verilator, unsigned kinds) {
  const char **argv = NULL;
  arrput(argv, verilator);
  tool_add_flags(w->arena, &argv, QUIET_FLAGS);
  const char **words = w->recipe->design->verilator_arguments;
  for (uint32_t i = 0, count = array_count(words); i < count;) {
    uint32_t size = (uint32_t)frontend_option_words(words[i]);
    bool is_file = size == 0 ? frontend_is_source(words[i]) : strcmp(words[i], "-v") == 0;
    bool kept = !is_file || kinds & (is_control_file(words[i]) ? WITH_CONTROL : WITH_VERILOG);
    kept &= strncmp(words[i], "--coverage", strlen("--coverage")) != 0;
    for (uint32_t end = i + (size ? size : 1); i < end && i < count; i++)
      if (kept)
        arrput(argv, words[i]);
  }
  return argv;
}

static bool was_read(arena *a, const char *preprocessed, const char *path) {
  return strstr(preprocessed, arena_printf(a, "/%s\" 1\n", basename(path))) ||
         strstr(preprocessed, arena_printf(a, "\"%s\" 1\n", basename(path)));
}

/* -E leaves out libraries, so they are added, one at a time since one may include the next. */
static const char *preprocess(const workshop *w, const char *verilator) {
  const design *d = w->recipe->design;
  const char **libraries = NULL;
  const char *text = NULL;
  for (uint32_t next = 0;; next++) {
    const char **argv = start_command(w, verilator, WITH_VERILOG);
    tool_add_flags(w->arena, &argv, "-E -Wno-REDEFMACRO -Wno-DEFOVERRIDE -Wno-BSSPACE");
    array_each (path, libraries)
      arrput(argv, *path);
    text = tool_run(w, argv, d->folder, TARO_BAD_INPUT);
    while (
        text && next < array_count(d->sources) &&
        (is_control_file(d->sources[next].path) || was_read(w->arena, text, d->sources[next].path)))
      next++;
    if (!text || next >= array_count(d->sources))
      break;
    arrput(libraries, d->sources[next].path);
  }
  arrfree(libraries);
  return text;
}

/* Keeps the counted signal readable. A wildcard stands for whatever could end the quotation. */
static const char *control_text(arena *a, const char *counted) {
  if (!counted)
    return "";
  size_t plain = strcspn(counted, "\"\\[\n");
  return arena_printf(a, "`verilator_config\npublic_flat_rd -module \"*\" -var \"%.*s%s\"\n",
                      (int)plain, counted, counted[plain] ? "*" : "");
}

static bool write_model(const workshop *w, const char *verilator, bool rewrite) {
  const char *text = rewrite ? preprocess(w, verilator) : "";
  if (!text || !tool_write(w, "design.sv", draws_rewrite(w->arena, text)) ||
      !tool_write(w, "control.vlt", control_text(w->arena, w->recipe->counted_name)))
    return false;
  const char **argv = start_command(w, verilator, WITH_CONTROL | (rewrite ? 0 : WITH_VERILOG));
  arrput(argv, tool_path(w, "control.vlt"));
  arrput(argv, tool_path(w, "design.sv"));
  tool_add_flags(w->arena, &argv, verilate_flags(w->recipe->kind));
  tool_add_flags(w->arena, &argv, w->recipe->tested ? "--public-flat-rw" : "");
  tool_add_flags(w->arena, &argv, w->recipe->traced ? TRACE_FLAGS : "");
  tool_add_flags(w->arena, &argv, "--cc --prefix Vmodel --Mdir");
  arrput(argv, w->scratch);
  return tool_run(w, argv, w->recipe->design->folder, TARO_BAD_INPUT);
}

const char *verilate(const workshop *w) {
  const char *verilator = frontend_find_verilator(w->arena, false, w->error);
  bool draws = false;
  /* A benchmark leaves Verilator its own generator, which is the faster. */
  if (!verilator || !check_arguments(w) || !check_sources(w, &draws) ||
      !write_model(w, verilator, draws && w->recipe->kind == MODEL_COMPARE))
    return NULL;
  const char **argv = NULL;
  arrput(argv, verilator);
  tool_add_flags(w->arena, &argv, "--getenv VERILATOR_ROOT");
  const char *root = tool_run(w, argv, NULL, TARO_MACHINE);
  return root ? arena_printf(w->arena, "%.*s/include", (int)strcspn(root, "\n"), root) : NULL;
}
