/* From a design's sources to Verilator's C++. */
#include <string.h>

#include "sim/frontend/frontend.h"
#include "sim/frontend/rewrite/rewrite.h"
#include "sim/verilator/builder.h"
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

/* For the name on the first line. */
static const char *add_control(arena *a, const char *text, const char *command, const char *name) {
  return arena_printf(a, "%s%s", *text ? text : "`verilator_config\n",
                      frontend_control_line(a, command, name, strcspn(name, "\n")));
}

static bool write_model(const builder *b, const char *verilator, const char **words) {
  const model_recipe *recipe = b->recipe;
  const char *control = "";
  if (recipe->counted_scope)
    control = add_control(b->arena, control, "public_flat_rd", recipe->counted_name);
  for (const char *name = recipe->forced ?: ""; *name; name = strchr(name, '\n') + 1)
    control = add_control(b->arena, control, "forceable", name);
  if (!builder_write(b, "control.vlt", control))
    return false;
  const char **argv = NULL;
  arrput(argv, verilator);
  argv = builder_words(b, argv, FIRST_FLAGS);
  arrput(argv, builder_path(b, "control.vlt"));
  array_each (word, words)
    arrput(argv, *word);
  argv = builder_words(b, argv, verilate_flags(b->recipe->kind));
  argv = builder_words(b, argv, b->recipe->tested ? "--public-flat-rw" : "");
  argv = builder_words(b, argv, b->recipe->traced ? TRACE_FLAGS : "");
  argv = builder_words(b, argv, b->recipe->code && b->recipe->code->uses_vpi ? "--vpi" : "");
  /* Threads that wait for their turns take rounds of the active region. */
  argv = builder_words(b, argv, b->follows_trail ? "--converge-limit 1000000" : "");
  argv = builder_words(b, argv, "--cc");
  array_append_words(&argv, (const char *[]){"--prefix", b->prefix, "--Mdir", b->scratch, NULL});
  return builder_run(b, argv, b->recipe->design->folder, TARO_BAD_INPUT);
}

static bool write_rewritten_model(builder *b, const char *verilator, const char **words) {
  rules_options options = {b->departures, design_has_harness(b->recipe->design),
                           .has_stuck_bits = b->recipe->forced};
  rewrite_request request = {verilator,
                             words,
                             b->recipe->design->folder,
                             b->scratch,
                             .more_rules = rules_apply,
                             .context = &options,
                             .variation =
                                 &(design_variation){.mutant = b->recipe->design->applied_mutant}};
  rewritten_sources copy;
  bool ok = rewrite_sources(b->arena, &request, &copy, b->error);
  b->follows_trail = options.follows_trail;
  ok = ok && write_model(b, verilator, copy.words);
  char known[KNOWN_IN_ERROR] = "";
  if (!ok)
    departures_list(*b->departures, array_count(*b->departures), NULL, known, sizeof known);
  if (*known)
    error_prefix(b->error, "Verilator is known to differ on these, which the design has:\n%s",
                 known);
  arrfree(copy.words);
  arrfree(copy.mutants.mutants);
  return ok;
}

bool verilate(builder *b) {
  const char *verilator = frontend_find_verilator(b->arena, false, b->error);
  if (!verilator)
    return false;
  if (!frontend_check_sources(b->recipe->design, b->error))
    return error_prefix(b->error, "Verilator's model needs the design's sources: ");
  /* Coverage is not compared. */
  const char **words = frontend_copy_words(b->recipe->design->verilator_arguments, false);
  /* A benchmark times Verilator as its users run it. */
  bool ok = b->recipe->kind == MODEL_BENCH ? write_model(b, verilator, words)
                                           : write_rewritten_model(b, verilator, words);
  arrfree(words);
  if (!ok)
    return false;
  const char **argv = NULL;
  arrput(argv, verilator);
  const char *root =
      builder_run(b, builder_words(b, argv, "--getenv VERILATOR_ROOT"), NULL, TARO_MACHINE);
  b->include = root ? arena_printf(b->arena, "%.*s/include", (int)strcspn(root, "\n"), root) : NULL;
  return root;
}
