/* Has Verilator flatten the rewritten sources, and reads its tree together with what only its text
 * dumps hold. */
#include "sim/frontend/import.h"
#include "sim/frontend/objects/objects.h"

#include <string.h>

#include "sim/base/file.h"
#include "sim/base/text.h"
#include "sim/frontend/builtin/container_output.h"
#include "sim/frontend/rewrite/rewrite.h"
#include "sim/frontend/tree/dump.h"
#include "sim/frontend/tree/source.h"
#include "sim/frontend/verilator.h"

static bool needs_dumps(const tree *t, const char **words) {
  source_facts facts = source_scan_all(t);
  array_each (word, words)
    facts.has_other_unit |= facts.has_time_unit && strstr(*word, "-timescale");
  return facts.altered_file || facts.has_other_unit || ast_contains(t->root, AST_CONSTDTYPE) ||
         container_output_needs_types(t) || objects_are_used(t);
}

/* See taro$written in rewrite/marks.sv. For a vector, Verilator gives an internal error. */
static bool explain_failure(taro_error *error) {
  if (strstr(error->message, "Called from 'taro$written") ||
      (strstr(error->message, "No value found") && strstr(error->message, "taro$written")))
    error_prefix(error, "not supported: a write outside its range, in a function that elaboration "
                        "calls. ");
  return false;
}

static bool flatten(arena *a, verilator_call call, verilator_output *output, tree *t,
                    taro_error *error) {
  for (;; call.stage = STAGE_FLAT_DUMPED) {
    if (!verilator_run(a, &call, output, error))
      return explain_failure(error);
    if (!tree_read(t, output->tree, output->meta, error))
      return false;
    /* The rewritten copy must not be listed among the design's sources. */
    array_each (file, t->files)
      if (file->path && starts_with(file->path, call.scratch))
        *file = (tree_file){0};
    if (call.stage == STAGE_FLAT_DUMPED)
      break;
    if (!needs_dumps(t, call.words))
      return true;
    tree_free(t);
    *t = (tree){0};
  }
  if (!output->early_dump || !output->final_dump)
    return error_set(error, TARO_MACHINE,
                     "this Verilator writes no text dumps, which these sources need");
  return dump_read_early(t, output->early_dump, error) &&
         dump_read_final(t, output->final_dump, error);
}

/* The parser's warnings come twice, and the preprocessor's only the first time. */
static const char *join_warnings(arena *a, const char *first, const char *second) {
  char *joined = arena_alloc(a, strlen(first) + strlen(second) + 1);
  char *end = stpcpy(joined, first);
  bool is_new = true;
  for (const char *line = second; *line;) {
    size_t length = strcspn(line, "\n");
    if (*line == '%')
      is_new = !memmem(first, strlen(first), line, length);
    length += line[length] == '\n';
    end = mempcpy(end, line, is_new ? length : 0);
    line += length;
  }
  return joined;
}

/* Warnings that were asked for must be about the sources as they were written. Gives NULL if none
 * were. */
static bool lint(arena *a, verilator_call call, const char **warnings, taro_error *error) {
  bool wanted = false;
  array_each (word, call.words)
    wanted |= rewrite_is_lint_word(*word);
  verilator_output output = {0};
  bool ok = !wanted || verilator_run(a, &call, &output, error);
  *warnings = output.warnings;
  return ok;
}

/* Keeps Verilator from merging a tapped port with its net, and from putting a wire's constant in
 * the places that read it. Any name in a path may be the variable's, since it may be a struct. */
static bool keep_tapped(arena *a, const char **paths, const char *scratch, const char ***words,
                        taro_error *error) {
  if (!paths)
    return true;
  struct {
    const char *key;
    bool value;
  } *lines = NULL;
  array_each (path, paths)
    for (const char *dot = *path; (dot = strchr(dot + 1, '.'));)
      shput(lines, frontend_control_line(a, "forceable", dot + 1, strcspn(dot + 1, ".[")), true);
  char *text = NULL;
  size_t size = 0;
  FILE *stream = open_memstream(&text, &size);
  fputs("`verilator_config\n", stream);
  for (ptrdiff_t i = 0; i < shlen(lines); i++)
    fputs(lines[i].key, stream);
  shfree(lines);
  const char *control = arena_take_stream(a, stream, &text);
  const char *path = arena_printf(a, "%s/taps.vlt", scratch);
  arrins(*words, 0, path);
  arrput(*words, "--public-flat-rw");
  return file_write(path, control, strlen(control), error);
}

/* Verilator lists the bins of covergroups under any kind of coverage, though its manual gives them
 * to this one. */
static bool wants_user_coverage(const char **words) {
  bool wanted = false;
  array_each (word, words)
    if (is_among(*word, "--coverage --coverage-user --no-coverage --no-coverage-user"))
      wanted = !strstr(*word, "-no-");
  return wanted;
}

/* The lines that start with `prefix`, with `instead` in its place. */
static const char *take_lines(arena *a, const char *text, const char *prefix, const char *instead) {
  const char *taken = "";
  for (const char *line = text; *line; line += strcspn(line, "\n"), line += *line == '\n') {
    const char *rest = text_after(line, prefix);
    if (rest)
      taken = arena_printf(a, "%s%s%.*s\n", taken, instead, (int)strcspn(rest, "\n"), rest);
  }
  return taken;
}

/* What Verilator leaves out of a covergroup is refused wherever the numbers are used. Verilator
 * itself goes on only if its warning is waived, and so do we. */
static bool refuse_ignored_bins(arena *a, const ignored_bins *ignored, const char **words,
                                const char *warnings, taro_error *error) {
  bool is_waived = false;
  array_each (word, words)
    is_waived |= is_among(*word, "-Wno-COVERIGN --Wno-COVERIGN -Wno-fatal --Wno-fatal");
  if (is_waived || !(ignored->are_read || wants_user_coverage(words)))
    return true;
  const char *lines = arena_printf(a, "%s%s", ignored->unwarned,
                                   take_lines(a, warnings, "%Warning-COVERIGN: ", ""));
  return !*lines ||
         error_set(error, TARO_BAD_INPUT,
                   "not supported:\n%s-Wno-COVERIGN leaves these out, as Verilator does", lines);
}

bool elaborate_sources(arena *a, const frontend_request *request, const char **words,
                       const char *scratch, tree *t, taro_error *error) {
  const char *verilator = frontend_find_verilator(a, request->any_version, error);
  rewritten_sources copy = {0};
  verilator_output output;
  source_facts facts = {0};
  array_each (word, words)
    if (frontend_is_source(*word))
      source_scan(*word, 0, &facts);
  const char *warnings = NULL;
  bool ok =
      verilator &&
      lint(a, (verilator_call){verilator, STAGE_FLAT, words, NULL, scratch}, &warnings, error) &&
      rewrite_sources(a,
                      &(rewrite_request){verilator, words, NULL, scratch, .marks = true,
                                         .variation = &request->variation},
                      &copy, error) &&
      keep_tapped(a, request->variation.tapped, scratch, &copy.words, error) &&
      flatten(a,
              (verilator_call){verilator, facts.altered_file ? STAGE_FLAT_DUMPED : STAGE_FLAT,
                               copy.words, NULL, scratch},
              &output, t, error) &&
      refuse_ignored_bins(a, &copy.ignored, words, output.warnings, error);
  if (ok) {
    fputs(warnings ?: join_warnings(a, copy.warnings, output.warnings), request->notes);
    fputs(take_lines(a, copy.ignored.unwarned, "", "warning: "), request->notes);
    t->top = copy.top;
    t->is_marked = true;
    t->skips_bins = !wants_user_coverage(words);
    t->endings = copy.endings;
    t->dpi_headings = copy.dpi_headings;
    t->output_regs = copy.output_regs;
    t->leaves_trail = request->variation.leaves_trail;
    t->tapped = request->variation.tapped;
    t->specify_delay = copy.specify_delay;
  }
  t->mutants = copy.mutants;
  arrfree(copy.words);
  return ok;
}
