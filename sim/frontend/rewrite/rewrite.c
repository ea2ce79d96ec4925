/* Has Verilator preprocess and size the sources, applies the rules, and writes the copy. */
#include "sim/frontend/rewrite/rewrite.h"
#include "sim/frontend/rewrite/constraints.h"

#include <string.h>

#include "sim/base/embed.h"
#include "sim/base/file.h"
#include "sim/base/text.h"
#include "sim/frontend/mutate/mutate.h"
#include "sim/frontend/rewrite/rules.h"
#include "sim/frontend/tree/dump.h"
#include "sim/frontend/verilator.h"

EMBED(marks_source, "sim/frontend/rewrite/marks.sv");

typedef struct {
  arena *arena;
  const rewrite_request *request;
  listing text;
  uint32_t first_library;   /* the line from which the files come from -v and -y */
  const char **options;     /* stb_ds: the request's words, without the files */
  const char *declarations; /* from the request's own rules */
  bool has_marks;           /* those of constraints are in the text */
  taro_error *error;
} workspace;

static bool names_file(const char *word, const char *path) {
  size_t extra = strlen(path) - strlen(word);
  while (!strncmp(word, "./", 2))
    word += 2, extra += 2;
  return !strcmp(basename(word), basename(path)) ||
         (extra <= strlen(path) && !strcmp(path + extra, word));
}

bool rewrite_is_lint_word(const char *word) {
  word += word[0] == '-' && word[1] == '-';
  return !strncmp(word, "-W", 2) && strncmp(word, "-Wno-", 5) != 0 &&
         strncmp(word, "-Wfuture-", 9) != 0;
}

/* Verilator reads the files that it is given before any library. */
static void part_words(workspace *w) {
  const char **words = w->request->words;
  const listing_line *lines = w->text.lines;
  uint32_t given = 0;
  array_clear(w->options);
  for (uint32_t i = 0, count = array_count(words); i < count;) {
    uint32_t size = (uint32_t)frontend_option_words(words[i]);
    bool is_file = false;
    for (uint32_t k = 0; size == 0 && k < array_count(lines); k++)
      if (lines[k].starts_file && names_file(words[i], lines[k].at.file)) {
        given = is_file || k < given ? given : k;
        is_file = true;
      }
    bool is_dropped = is_file || !strcmp(words[i], "-v") || rewrite_is_lint_word(words[i]);
    for (uint32_t end = i + (size ? size : 1); i < end && i < count; i++)
      if (!is_dropped)
        arrput(w->options, words[i]);
  }
  w->first_library = given + 1;
  while (w->first_library + 1 < array_count(lines) && !lines[w->first_library].starts_file)
    w->first_library++;
}

/* Writes the two parts of the copy, and gives the words that elaborate them. */
static bool write_copy(const workspace *w, const char *given, const char *libraries,
                       const char ***words) {
  const char *given_path = arena_printf(w->arena, "%s/sources.sv", w->request->scratch);
  const char *library_path = arena_printf(w->arena, "%s/libraries.sv", w->request->scratch);
  array_each (word, w->options)
    arrput(*words, *word);
  arrput(*words, given_path);
  arrput(*words, "-v");
  arrput(*words, library_path);
  return file_write(given_path, given, strlen(given), w->error) &&
         file_write(library_path, libraries, strlen(libraries), w->error);
}

static bool run_verilator(const workspace *w, verilator_stage stage, const char **words,
                          verilator_output *output) {
  verilator_call call = {w->request->verilator, stage, words, w->request->folder,
                         w->request->scratch};
  return verilator_run(w->arena, &call, output, w->error);
}

/* A control file leaves Verilator's lexer in a state that only the end of a file resets. */
static const char *close_control_files(arena *a, const char *text) {
  char *closed = NULL;
  for (const char *start; (start = strstr(text, "`verilator_config"));) {
    const char *end = strstr(start, "\n`begin_keywords") ?: strchr(start, 0);
    array_append(&closed, text, (size_t)(end - text));
    array_append(&closed, "\n`verilog", strlen("\n`verilog"));
    text = end;
  }
  if (closed)
    text = arena_printf(a, "%.*s%s", (int)arrlen(closed), closed, text);
  arrfree(closed);
  return text;
}

/* The preprocessor moves the argument of some `verilator` comments out of them, and puts an empty
 * comment after it. Reading that again would shift the rest of the line, or be an error, so the
 * argument moves back in: the two comments become one, of the same length. */
static void rejoin_comments(char *text) {
  for (char *at = text; (at = strstr(at, "/*verilator ")); at++) {
    const char *word = at + strlen("/*verilator ");
    if (!starts_with(word, "public_flat_rw") && !starts_with(word, "dpi_c_decl"))
      continue;
    char *close = strstr(word, "*/"), *empty = close ? strstr(close, "/*") : NULL;
    if (empty && starts_with(empty, "/**/") && empty < strchrnul(at, '\n')) {
      memset(close, ' ', 2);
      memset(empty, ' ', 2);
    }
  }
}

static void read_text(workspace *w, const char *text) {
  listing_free(&w->text);
  w->text = listing_read(w->arena, text);
  part_words(w);
}

#define NO_UVM "UVM is not supported"

static bool refuse_uvm(const workspace *w) {
  for (token_id t = 1; t < array_count(w->text.tokens); t++)
    if (w->text.tokens[t].length == strlen("uvm_pkg") && listing_is(&w->text, t, "uvm_pkg")) {
      location at = listing_locate(&w->text, t);
      return error_set(w->error, TARO_BAD_INPUT, "%s:%u: " NO_UVM, at.file, at.line);
    }
  return true;
}

/* Verilator's errors would send the user looking for its sources. */
static bool refuse_missing_uvm(const workspace *w) {
  const char *text = w->error->message,
             *name = strstr(text, ": Cannot find include file: 'uvm_macros.svh'")
                         ?: strstr(text, ": Import package not found: 'uvm_pkg'");
  const char *line = name ? memrchr(text, '\n', (size_t)(name - text)) : NULL;
  const char *place = line ? text_after(line + 1, "%Error: ") : NULL;
  return place && error_set(w->error, TARO_BAD_INPUT, "%s: " NO_UVM,
                            (char *)arena_copy(w->arena, place, (size_t)(name - place)));
}

static bool preprocess(workspace *w, rewritten_sources *result) {
  verilator_output output;
  if (!run_verilator(w, STAGE_PREPROCESSED, w->request->words, &output))
    return refuse_missing_uvm(w);
  size_t size = 0;
  char *text = file_read(w->arena, output.tree, &size, w->error);
  if (!text || size > UINT32_MAX / 2)
    return text && error_set(w->error, TARO_BAD_INPUT, "the sources are larger than 2 GiB");
  result->warnings = output.warnings;
  rejoin_comments(text);
  read_text(w, close_control_files(w->arena, text));
  const char *mended = strstr(text, "$fopen") ? rewrite_old_fopens(&w->text) : NULL;
  if (mended)
    read_text(w, mended);
  return refuse_uvm(w);
}

/* Only a warning tells of a constant index that Verilator has cut, so none may be waived. */
static const char *without_waivers(arena *a, const char *original) {
  char *text = arena_strdup(a, original);
  for (char *at = text; (at = strstr(at, "SELRANGE")); at++) {
    const char *before = at;
    while (before > text && strchr(" \t,", before[-1]))
      before--;
    if (before - text > 8 &&
        (!strncmp(before - 8, "lint_off", 8) || !strncmp(before - 5, "-rule", 5)))
      memset(mempcpy(at, "CASEX", strlen("CASEX")), ' ', strlen("SELRANGE") - strlen("CASEX"));
  }
  return text;
}

/* The sources are sound, so an edit has led to this error. Its line is one of the listing. */
static void refuse_edited(const workspace *w) {
  const char *text = strstr(w->error->message, "%Error"), *file = text ? strstr(text, ": ") : NULL,
             *number = file ? strchr(file + 1, ':') : NULL;
  unsigned long line = number ? strtoul(number + 1, NULL, 10) : 0;
  const char *reason = line ? strstr(number, ": ") : NULL;
  if (!reason || line >= array_count(w->text.lines))
    return;
  location at = w->text.lines[line - 1].at;
  error_set(w->error, TARO_BAD_INPUT,
            "not supported:\n%s:%u: a constraint or a call of this form (Verilator%s)", at.file,
            at.line, (char *)arena_copy(w->arena, reason, strcspn(reason, "\n")));
}

static bool read_sized_tree(workspace *w, tree *t, verilator_output *output) {
  uint32_t end = array_count(w->text.lines) - 1;
  const char **words = NULL;
  bool ok = write_copy(
      w, without_waivers(w->arena, listing_render_numbered(&w->text, 0, w->first_library)),
      without_waivers(w->arena, listing_render_numbered(&w->text, w->first_library, end)), &words);
  /* A model loads its solutions into containers, whose elements only a dump describes. */
  bool is_dumped = !w->request->marks && constraints_may_occur(&w->text);
  /* An error in the copy has the wrong line, so Verilator runs again on the sources to report it.
   */
  if (ok && !run_verilator(w, is_dumped ? STAGE_SIZED_DUMPED : STAGE_SIZED, words, output)) {
    if (run_verilator(w, STAGE_SIZED, w->request->words, output) && w->has_marks)
      refuse_edited(w);
    ok = false;
  }
  arrfree(words);
  return ok && tree_read(t, output->tree, output->meta, w->error) &&
         (!is_dumped || !output->final_dump || dump_read_final(t, output->final_dump, w->error));
}

static void list_sites(rewriter *r) {
  site *stack = NULL;
  ast_each (module, r->tree->root, LIST_modulesp)
    if (module->kind == AST_PACKAGE && !strcmp(module->name, "std"))
      r->std_file = module->file;
    else
      arrput(stack, ((site){.node = module, .module = module}));
  while (arrlen(stack)) {
    site s = arrpop(stack);
    const ast *a = s.node;
    s.token = rewriter_token(r, a);
    arrput(r->sites, s);
    s.in_call |= rewriter_is(a, "TASK FUNC");
    s.procedural |= s.in_call || (a->kind >= AST_ALWAYS && a->kind <= AST_FINAL &&
                                  !ast_text_is(a, FIELD_keyword, "cont_assign"));
    s.parent = a;
    s.above = array_count(r->sites) - 1;
    ast_each_child (child, a) {
      s.node = child;
      arrput(stack, s);
    }
  }
  arrfree(stack);
}

static rewriter start_rewriter(workspace *w, const tree *t, const char *warnings) {
  rewriter r = {.arena = w->arena,
                .text = &w->text,
                .tree = t,
                .types = {.tree = t, .has_objects = true},
                .warnings = warnings,
                .std_file = NO_INDEX,
                .edited = arena_new(w->arena, bool, array_count(w->text.tokens))};
  list_sites(&r);
  return r;
}

static void free_rewriter(rewriter *r) {
  arrfree(r->sites);
  arrfree(r->refusals);
  type_table_free(&r->types);
}

/* The rules then take the mutated text for the user's, so they also edit what a mark has copied. */
static bool mutate(workspace *w, rewritten_sources *result) {
  tree t = {0};
  verilator_output sized;
  const char *text = NULL;
  if (read_sized_tree(w, &t, &sized)) {
    rewriter r = start_rewriter(w, &t, sized.warnings);
    text =
        mutate_listing(&r, w->request->variation, w->request->folder, &result->mutants, w->error);
    free_rewriter(&r);
  }
  tree_free(&t);
  if (text)
    read_text(w, text);
  return text != NULL;
}

static bool report_refusals(const workspace *w, const rewriter *r) {
  return !r->refusals || error_set(w->error, TARO_BAD_INPUT, "not supported:%.*s",
                                   (int)arrlen(r->refusals), r->refusals);
}

/* The other rules then see the expressions of constraints as they do any others. */
static bool mark_constraints(workspace *w) {
  tree t = {0};
  verilator_output sized;
  const char *text = NULL;
  if (read_sized_tree(w, &t, &sized)) {
    rewriter r = start_rewriter(w, &t, sized.warnings);
    const char *declarations = rewrite_constraints(&r);
    if (report_refusals(w, &r))
      text = listing_render_plain(&w->text, declarations);
    free_rewriter(&r);
  }
  tree_free(&t);
  w->has_marks = text != NULL;
  if (text)
    read_text(w, text);
  return text != NULL;
}

static bool apply_rules(workspace *w, const tree *t, const char *warnings,
                        rewritten_sources *result) {
  rewriter r = start_rewriter(w, t, warnings);
  rewrite_case_signs(&r);
  rewrite_expressions(&r);
  rewrite_sets(&r);
  rewrite_real_operands(&r);
  rewrite_assertion_stops(&r);
  rewrite_named_forks(&r);
  rewrite_captures(&r);
  rewrite_enum_bins(&r);
  rewrite_implicit_events(&r);
  rewrite_delays(&r);
  rewrite_neighbouring_delays(&r, w->request->marks ? "taro$true()" : "$c1(\"1\")");
  rewrite_shared_nets(&r);
  rewrite_driven_initialisers(&r);
  if (w->request->marks) {
    mark_indices(&r);
    mark_reductions(&r);
    mark_searched_arrays(&r);
    mark_casts(&r);
    mark_mixed_delays(&r);
    mark_neighbouring_draws(&r);
    mark_monitors(&r);
    mark_format_arguments(&r);
    mark_assertions(&r);
    mark_illegal_defaults(&r);
    mark_floating_variables(&r);
    refuse_lost_meanings(&r);
  }
  if (w->request->more_rules)
    w->declarations = w->request->more_rules(&r, w->request->context);
  const ast *top = ast_child(t->root, LIST_modulesp);
  result->top = top ? arena_strdup(w->arena, top->name) : "top";
  result->warnings =
      arena_printf(w->arena, "%s%s", result->warnings, warn_of_static_initialisers(&r));
  result->ignored = find_ignored_bins(&r);
  result->endings = find_endings(&r);
  result->dpi_headings = find_dpi_headings(&r);
  result->output_regs = find_output_regs(&r);
  result->specify_delay = find_specify_delay(&r);
  bool ok = report_refusals(w, &r);
  free_rewriter(&r);
  return ok;
}

bool rewrite_sources(arena *a, const rewrite_request *request, rewritten_sources *result,
                     taro_error *error) {
  workspace w = {.arena = a, .request = request, .declarations = "", .error = error};
  *result = (rewritten_sources){0};
  tree t = {0};
  verilator_output sized;
  bool ok = preprocess(&w, result) &&
            (!mutate_is_wanted(request->variation) || mutate(&w, result)) &&
            (!request->marks || !constraints_may_occur(&w.text) || mark_constraints(&w)) &&
            read_sized_tree(&w, &t, &sized) && apply_rules(&w, &t, sized.warnings, result);
  tree_free(&t);
  if (ok) {
    const char *given = arena_printf(a, "`begin_keywords \"1800-2023\"\n%s%s%s", marks_source,
                                     w.declarations, listing_render(&w.text, 0, w.first_library));
    ok = write_copy(&w, given,
                    listing_render(&w.text, w.first_library, array_count(w.text.lines) - 1),
                    &result->words);
  }
  listing_free(&w.text);
  arrfree(w.options);
  return ok;
}
