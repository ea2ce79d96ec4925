#include "sim/verilator/verilate.h"

#include <string.h>

#include "sim/base/digest.h"
#include "sim/base/file.h"
#include "sim/base/path.h"
#include "sim/frontend/frontend.h"
#include "sim/frontend/rewrite/rewrite.h"
#include "sim/verilator/departures.h"
#include "sim/verilator/rules/rules.h"

/* The design's own options come after these, and win. A name of 128 characters would become a hash,
 * and a guarded read of an enum is a plain vector. */
#define FIRST_FLAGS                                                                                \
  "--timing --assert --comp-limit-syms 0 -Wno-fatal -Wno-lint -Wno-style -Wno-ENUMVALUE"
#define TRACE_FLAGS                                                                                \
  "--trace-vcd --no-trace-structs --trace-underscore --trace-max-array 64 --trace-max-width 0"

enum { KNOWN_IN_ERROR = 1024 };

const char *verilate_flags(model_kind kind) {
  return kind == MODEL_BENCH ? "-O3 --x-assign 0 --x-initial 0 --no-assert"
                             : "--x-assign 0 --x-initial 0";
}

static bool check_sources(const build_context *c) {
  const design *d = c->recipe->design;
  if (!array_count(d->sources))
    return error_set(c->error, TARO_BAD_INPUT,
                     "the design names no Verilog sources from which to build Verilator's model");
  array_each (source, d->sources) {
    const char *path = path_join(c->arena, d->folder, source->path);
    size_t size = 0;
    const char *text = file_read(c->arena, path, &size, c->error);
    if (!text)
      return error_prefix(c->error, "Verilator's model needs the design's sources: ");
    if (strcmp(digest_of(c->arena, text, size), source->hash) != 0)
      return error_set(c->error, TARO_BAD_INPUT,
                       "%s has changed since the design was imported; import it again", path);
  }
  return true;
}

/* A design.json may come from anyone. */
static bool check_arguments(const build_context *c) {
  const design *d = c->recipe->design;
  const char *refused = NULL;
  array_each (word, d->verilator_arguments)
    refused = frontend_option_can_run(*word) ? *word : refused;
  array_each (source, d->sources)
    refused = *source->path == '-' || *source->path == '+' ? source->path : refused;
  return !refused ||
         error_set(c->error, TARO_BAD_INPUT,
                   "a design cannot give Verilator '%s', which could run a program", refused);
}

/* The design's sources and options, as an stb_ds array. Coverage is not compared. */
static const char **list_words(const design *d) {
  const char **given = d->verilator_arguments, **words = NULL;
  for (uint32_t i = 0, count = array_count(given); i < count;) {
    bool kept = strncmp(given[i], "--coverage", strlen("--coverage")) != 0;
    for (uint32_t end = i + (uint32_t)(frontend_option_words(given[i]) ?: 1); i < end; i++)
      if (kept && i < count)
        arrput(words, given[i]);
  }
  return words;
}

/* Keeps the counted signal readable. A wildcard stands for whatever could end the quotation. */
static const char *control_text(arena *a, const char *counted) {
  if (!counted)
    return "";
  size_t plain = strcspn(counted, "\"\\[\n");
  return arena_printf(a, "`verilator_config\npublic_flat_rd -module \"*\" -var \"%.*s%s\"\n",
                      (int)plain, counted, counted[plain] ? "*" : "");
}

static bool write_model(const build_context *c, const char *verilator, const char **words) {
  if (!tool_write(c, "control.vlt", control_text(c->arena, c->recipe->counted_name)))
    return false;
  const char **argv = NULL;
  arrput(argv, verilator);
  tool_add_flags(c->arena, &argv, FIRST_FLAGS);
  arrput(argv, tool_path(c, "control.vlt"));
  array_each (word, words)
    arrput(argv, *word);
  tool_add_flags(c->arena, &argv, verilate_flags(c->recipe->kind));
  tool_add_flags(c->arena, &argv, c->recipe->tested ? "--public-flat-rw" : "");
  tool_add_flags(c->arena, &argv, c->recipe->traced ? TRACE_FLAGS : "");
  tool_add_flags(c->arena, &argv, "--cc --prefix Vmodel --Mdir");
  arrput(argv, c->scratch);
  return tool_run(c, argv, c->recipe->design->folder, TARO_BAD_INPUT);
}

static bool write_rewritten_model(const build_context *c, const char *verilator, const char **words,
                                  departure **departures) {
  rewrite_request request = {verilator,
                             words,
                             c->recipe->design->folder,
                             c->scratch,
                             .more_rules = rules_apply,
                             .context = departures};
  rewritten_sources copy;
  bool ok =
      rewrite_sources(c->arena, &request, &copy, c->error) && write_model(c, verilator, copy.words);
  char known[KNOWN_IN_ERROR] = "";
  if (!ok)
    departures_list(*departures, array_count(*departures), NULL, known, sizeof known);
  if (*known)
    error_prefix(c->error, "Verilator is known to differ on these, which the design has:\n%s",
                 known);
  arrfree(copy.words);
  arrfree(copy.files);
  return ok;
}

const char *verilate(const build_context *c, departure **departures) {
  const char *verilator = frontend_find_verilator(c->arena, false, c->error);
  if (!verilator || !check_arguments(c) || !check_sources(c))
    return NULL;
  const char **words = list_words(c->recipe->design);
  /* A benchmark times Verilator as its users run it. */
  bool ok = c->recipe->kind == MODEL_BENCH ? write_model(c, verilator, words)
                                           : write_rewritten_model(c, verilator, words, departures);
  arrfree(words);
  if (!ok)
    return NULL;
  const char **argv = NULL;
  arrput(argv, verilator);
  tool_add_flags(c->arena, &argv, "--getenv VERILATOR_ROOT");
  const char *root = tool_run(c, argv, NULL, TARO_MACHINE);
  return root ? arena_printf(c->arena, "%.*s/include", (int)strcspn(root, "\n"), root) : NULL;
}
