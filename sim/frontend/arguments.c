/* A word means the same on the command line as in a list. Only the base of its paths differs. */
#include "sim/frontend/arguments.h"

#include <ctype.h>
#include <string.h>
#include <unistd.h>

#include "sim/base/digest.h"
#include "sim/base/file.h"
#include "sim/base/path.h"
#include "sim/base/text.h"
#include "sim/frontend/file_list.h"
#include "sim/frontend/verilator_options.h"

enum { DEEPEST_LIST = 32 };

bool frontend_is_source(const char *path) {
  const char *dot = strrchr(path, '.');
  return dot && flag_is(dot, ".v .sv .vh .svh .svi .vlt .vp .svp .vg .vl .vlib .vams .V .SV");
}

bool frontend_is_cpp(const char *path) {
  const char *dot = strrchr(path, '.');
  return dot && flag_is(dot, ".c .cc .cpp .cxx .sp .a .o .so");
}

bool frontend_is_tree(const char *path) {
  return ends_with(path, strlen(path), ".tree.json");
}

/* The command line, or a list. */
typedef struct {
  const char *place;  /* starts a message: "LIST: ", or "" for the command line */
  const char *folder; /* the base of its paths */
  int depth;
} word_source;

typedef struct {
  const frontend_request *request;
  import_words *out;
  arena *arena;
  const char *dropped;    /* the options that are ignored, each after a space */
  const char *futures[2]; /* the names given to --future0 and --future1, for flag_is */
  const char *model_name; /* of --main-top-name; may be NULL */
  word_source model_from;
  word_source from; /* of the present word */
  taro_error *error;
} expansion;

#define reject(e, format, ...)                                                                     \
  error_set((e)->error, TARO_BAD_INPUT, "%s" format, (e)->from.place, __VA_ARGS__)

static bool expand(expansion *e, const char *const *words, uint32_t count);

static void note(expansion *e, const char *line) {
  if (e->request->notes)
    fprintf(e->request->notes, "%s\n", line);
}

static void pass(expansion *e, const char *word) {
  arrput(e->out->words, arena_strdup(e->arena, word));
}

static void drop(expansion *e, const char *word) {
  const char *named = arena_printf(e->arena, " %s ", word);
  if (!strstr(arena_printf(e->arena, "%s ", e->dropped), named))
    e->dropped = arena_printf(e->arena, "%s %s", e->dropped, word);
}

static const char *resolve(expansion *e, const char *word, const char **unset) {
  const char *path = file_list_substitute(e->arena, word, unset);
  path = *path ? path_join(e->arena, e->from.folder, path) : e->from.folder;
  *unset = *unset && access(path, F_OK) != 0 ? *unset : NULL;
  /* Verilator would take it for an option. */
  return *path == '-' || *path == '+' ? arena_printf(e->arena, "./%s", path) : path;
}

static const char *resolve_file(expansion *e, const char *word) {
  const char *unset = NULL, *path = resolve(e, word, &unset);
  if (unset)
    reject(e, "the environment variable %s is not set", unset);
  return unset ? NULL : path;
}

/* To Verilator, a folder that does not exist is no error. */
static const char *add_folder(expansion *e, const char *word) {
  const char *unset = NULL, *path = resolve(e, word, &unset);
  if (unset)
    note(e, arena_printf(e->arena,
                         "warning: %sthe environment variable %s is not set, so %s holds nothing",
                         e->from.place, unset, word));
  arrput(e->out->folders, path);
  return path;
}

static void add_include_folder(expansion *e, const char *word) {
  pass(e, arena_printf(e->arena, "-I%s", add_folder(e, word)));
}

static bool add_file(expansion *e, const char *word) {
  const char *path = resolve_file(e, word);
  if (!path)
    return false;
  if (frontend_is_cpp(path)) {
    arrput(e->out->code.files, path);
    return true;
  }
  arrput(e->out->files, path);
  pass(e, path);
  return true;
}

/* The paths in a -F list are relative to it, and those in a -f list to the working folder. */
static bool expand_list(expansion *e, const char *word, bool relative) {
  const char *path = resolve_file(e, word);
  if (path && e->from.depth == DEEPEST_LIST)
    return error_set(e->error, TARO_BAD_INPUT, "the file list %s includes itself", path);
  size_t size = 0;
  const char *text = path ? file_read(e->arena, path, &size, e->error) : NULL;
  if (!text)
    return false;
  arrput(e->out->lists, ((design_source){path, digest_of(e->arena, text, size)}));
  word_source outer = e->from;
  e->from = (word_source){arena_printf(e->arena, "%s: ", path),
                          relative ? path_folder(e->arena, path) : ".", outer.depth + 1};
  const char **words = NULL;
  bool ok =
      (file_list_split(e->arena, text, &words, e->error) || error_prefix(e->error, "%s: ", path)) &&
      expand(e, words, array_count(words));
  e->from = outer;
  arrfree(words);
  return ok;
}

/* Every mode but `--x-assign 1` gives zeros, unless the run is asked for other values. The mode
 * does not alter the tree, and is passed on so that the design records it. */
static bool take_mode(expansion *e, const char *word, const char *mode) {
  bool assigns = flag_is(word, "-x-assign");
  if (assigns && !strcmp(mode, "1"))
    return reject(e, "%s 1 is not supported: an x in the sources is always 0", word);
  if (!flag_is(mode, "0 fast unique"))
    return reject(e, "%s %s: expected 0, fast or unique", word, mode);
  if (assigns && !strcmp(mode, "unique"))
    note(e,
         "note: --x-assign unique: an x in the sources is 0, whatever +verilator+rand+reset says");
  pass(e, assigns ? "--x-assign" : "--x-initial");
  pass(e, mode);
  return true;
}

static bool read_option(expansion *e, const char *word, const char *value) {
  if (flag_is(word, "-f -F"))
    return expand_list(e, value, flag_is(word, "-F"));
  if (flag_is(word, "-x-assign -x-initial"))
    return take_mode(e, word, value);
  if (flag_is(word, "-v")) {
    pass(e, "-v");
    return add_file(e, value);
  }
  if (flag_is(word, "-main-top-name")) {
    e->model_name = strcmp(value, "-") == 0 ? "" : value;
    e->model_from = e->from;
  } else if (flag_is(word, "-y")) {
    pass(e, "-y");
    pass(e, add_folder(e, value));
  } else if (flag_is(word, "-I*")) {
    add_include_folder(e, strchr(word, 'I') + 1);
  } else if (flag_is(word, "+incdir+*")) {
    for (char *rest = arena_strdup(e->arena, word + strlen("+incdir+")); rest;)
      add_include_folder(e, strsep(&rest, "+"));
  } else if (flag_is(word, "-top -top-module")) {
    e->out->top = arena_strdup(e->arena, value);
  } else if (flag_is(word, "-future0 -future1")) {
    const char **names = &e->futures[flag_is(word, "-future1")];
    *names = arena_printf(e->arena, "%s -%s +%s", *names, value, value);
  } else if (flag_is(word, "-coverage")) {
    pass(e, "--coverage-line");
    pass(e, "--coverage-toggle");
    pass(e, "--coverage-user");
    note(e, "note: Verilator's --coverage puts in line, toggle and user points, and none for "
            "expressions or FSMs. A run counts them if it is given --coverage=FILE");
  } else if (flag_is(word, "-CFLAGS")) {
    arrput(e->out->code.compiler_flags, value);
  } else if (flag_is(word, "-compiler-include")) {
    arrput(e->out->code.compiler_flags, arena_printf(e->arena, "-include \"%s\"", value));
  } else if (flag_is(word, "-LDFLAGS")) {
    arrput(e->out->code.linker_flags, value);
  } else if (flag_is(word, "-prefix")) {
    e->out->code.prefix = value;
  } else {
    e->out->code.build_folder = flag_is(word, "-Mdir") ? value : e->out->code.build_folder;
    drop(e, word);
  }
  return true;
}

/* Passes the option in one standard spelling, so that design.verilator_arguments can be compared as
 * text. */
static void pass_option(expansion *e, const char *word, const char *value) {
  import_words *out = e->out;
  const char *name = word + strspn(word, "-");
  const char *dashes = *word == '+' ? "" : flag_is(word, "-D* -U* -G* -W* -pvalue+*") ? "-" : "--";
  pass(e, arena_printf(e->arena, "%s%s", dashes, name));
  if (value)
    pass(e, value);
  if (flag_is(word, "+libext+*"))
    for (char *rest = arena_strdup(e->arena, word + strlen("+libext+")); rest;)
      arrput(out->extensions, strsep(&rest, "+"));
  out->relative_includes |= flag_is(word, "-relative-includes");
  out->filtered |= flag_is(word, "-pipe-filter");
}

/* Returns how many words it took, or 0 and an error. */
static uint32_t expand_unknown(expansion *e, const char *word) {
  if (flag_is(word, "+verilator+*")) {
    arrput(e->out->plusargs, arena_strdup(e->arena, word));
  } else if (flag_is(word, e->futures[0]) || flag_is(word, e->futures[1])) {
    drop(e, word);
    return flag_is(word, e->futures[0]) ? 1 : 2;
  } else if (e->request->any_version) {
    pass(e, word);
  } else {
    return reject(e, "%s is no option of Verilator " FRONTEND_VERILATOR_VERSION "%s", word,
                  e->from.depth ? "; plusargs and taro-sim's options go on the command line" : "");
  }
  return 1;
}

/* Returns as expand_unknown does. `next` is NULL after the last word. */
static uint32_t expand_word(expansion *e, const char *word, const char *next) {
  const flag_rule *rule = flag_find(word);
  if (!rule)
    return *word == '-' || *word == '+' ? expand_unknown(e, word) : add_file(e, word);
  if (rule->words == 2 && !next)
    return reject(e, "%s needs a value", word);
  switch (rule->use) {
  case FLAG_REFUSED:
    return reject(e, "%s is not supported: %s", word, rule->reason);
  case FLAG_READ:
    if (!read_option(e, word, next ?: ""))
      return 0;
    break;
  case FLAG_PASSED:
    pass_option(e, word, rule->words == 2 ? next : NULL);
    break;
  case FLAG_BUILD:
  case FLAG_TUNING:
    drop(e, word);
    break;
  }
  return (uint32_t)rule->words + (flag_is(word, "-j") && next && isdigit((unsigned char)*next));
}

static bool expand(expansion *e, const char *const *words, uint32_t count) {
  for (uint32_t i = 0, taken = 0; i < count; i += taken)
    if (!(taken = expand_word(e, words[i], i + 1 < count ? words[i + 1] : NULL)))
      return false;
  return true;
}

static bool has_dropped(const expansion *e, const char *names) {
  for (char *rest = arena_strdup(e->arena, e->dropped); rest;)
    if (flag_is(strsep(&rest, " "), names))
      return true;
  return false;
}

/* As Verilator's makefile has them. */
static const char *harness_macros(const expansion *e) {
  bool has_fst = has_dropped(e, "-trace-fst"),
       has_vcd = !has_fst && has_dropped(e, "-trace -trace-vcd");
  bool has_coverage = false, has_timing = false;
  array_each (word, e->out->words) {
    has_coverage |= flag_is(*word, "-coverage-line -coverage-toggle -coverage-user");
    has_timing |= flag_is(*word, "-timing");
  }
  return arena_printf(e->arena,
                      "-UVM_TRACE -DVM_TRACE=%d -DVM_TRACE_VCD=%d -DVM_TRACE_FST=%d "
                      "-DVM_TRACE_SAIF=0 -UVM_COVERAGE -DVM_COVERAGE=%d -DVM_TIMING=%d -DVM_SC=0",
                      has_fst || has_vcd, has_vcd, has_fst, has_coverage, has_timing);
}

/* Without --top-module, Verilator names its model after the first file. */
static const char *model_prefix(const import_words *words, arena *a) {
  const char *file = words->files ? basename(words->files[0]) : "";
  return words->code.prefix
             ?: words->top ? arena_printf(a, "V%s", words->top)
                           : arena_printf(a, "V%.*s", (int)strcspn(file, "."), file);
}

/* Sets the survey, if the C++ is a harness. */
static bool look_for_harness(expansion *e) {
  import_words *out = e->out;
  if (out->code.files && !has_dropped(e, "-binary -main")) {
    design_code code = out->code;
    code.prefix = basename(model_prefix(out, e->arena));
    survey_request asked = {&code, harness_macros(e), has_dropped(e, "-exe"), e->model_name};
    if (!survey_harness(e->arena, &asked, &out->survey, e->error))
      return false;
    if (out->survey) {
      out->code.prefix = code.prefix;
      arrins(out->code.compiler_flags, 0,
             arena_printf(e->arena, "%s%s", asked.macros, out->survey->flags ?: ""));
    }
  }
  if (out->survey && has_dropped(e, "-sc"))
    return reject(e, "%s is not supported: a harness must be plain C++", "--sc");
  if (out->survey && has_dropped(e, "-public-flat-rw"))
    pass(e, "--public-flat-rw");
  e->from = e->model_from;
  return out->survey || !e->model_name || !*e->model_name ||
         reject(e,
                "--main-top-name %s is not supported without a harness: %%m starts at the top "
                "module's name",
                e->model_name);
}

bool import_words_read(const frontend_request *request, import_words *out, taro_error *error) {
  *out = (import_words){0};
  arrput(out->extensions, "");
  arrput(out->extensions, ".v");
  arrput(out->extensions, ".sv");
  /* No option matches the name ".", with which each list of futures starts. */
  expansion e = {request, out, &out->arena, .dropped = "", .futures = {".", "."}, .error = error};
  e.from = (word_source){.place = "", .folder = "."};
  if (!expand(&e, request->arguments, request->argument_count))
    return false;
  arrput(out->folders, ".");
  /* Verilator's last resort for a file is its build folder, where a makefile may generate some. */
  if (out->code.build_folder && access(out->code.build_folder, F_OK) == 0) {
    pass(&e, "-I.");
    add_include_folder(&e, out->code.build_folder);
  }
  if (request->top && out->top && strcmp(request->top, out->top) != 0)
    note(&e, arena_printf(e.arena, "warning: the top module is %s, as --top says, and not %s",
                          request->top, out->top));
  out->top = request->top ?: out->top;
  if (!look_for_harness(&e))
    return false;
  if (*e.dropped && !out->survey)
    note(&e, arena_printf(e.arena, "note: ignored, as each only affects Verilator's own model:%s",
                          e.dropped));
  return true;
}

void import_words_free(import_words *out) {
  arrfree(out->words);
  arrfree(out->lists);
  arrfree(out->plusargs);
  arrfree(out->files);
  design_code_free(&out->code);
  survey_free(out->survey);
  arrfree(out->folders);
  arrfree(out->extensions);
  arena_free(&out->arena);
}
