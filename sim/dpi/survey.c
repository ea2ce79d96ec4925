/* The sources are preprocessed, with stand-ins for the headers that do not exist yet. The findings
 * are cached as lines:
 *
 *     main                    it defines main()
 *     header obj_dir/Vtop.h   it includes that
 *     built Vtop.h            that is one of Verilator's own, from an earlier build
 *     model dut               new Vtop{context, "dut"}
 *     init random             randReset(2)
 *     use q                   ->q, .q or ::q
 *     use core->q             ->core->q or core::q
 *     use core->              it keeps or passes the pointer ->core
 *     use q=                  it assigns q
 *     use ram&, use ram&&     if that is an array, it lends or keeps a pointer into it */
#include "sim/dpi/survey.h"

#include <ctype.h>

#include "sim/base/file.h"
#include "sim/base/text.h"
#include "sim/dpi/code_cache.h"
#include "sim/dpi/code_image.h"
#include "sim/dpi/flags.h"
#include "sim/dpi/handling.h"
#include "sim/dpi/workshop.h"

typedef struct {
  arena *arena;
  const survey_request *request;
  const char **files, **flags;
  workshop shop;
  struct {
    char *key;
    bool value;
  } * lines;
  taro_error *error;
} surveyor;

#define find(s, ...) shput((s)->lines, arena_printf((s)->arena, __VA_ARGS__), true)

/* ---- Reading preprocessed C++ ---- */

static bool is_word_letter(char c) {
  return isalnum((unsigned char)c) || c == '_' || c == '$';
}

static size_t token_length(const char *at) {
  size_t length = 1;
  if (*at == '"' || *at == '\'') {
    while (at[length] && at[length] != *at && at[length] != '\n')
      length += at[length] == '\\' && at[length + 1] ? 2 : 1;
    return length + (at[length] == *at);
  }
  while (is_word_letter(*at) &&
         (is_word_letter(at[length]) || (isdigit((unsigned char)*at) && at[length] == '\'')))
    length++;
  return starts_with(at, "->") || starts_with(at, "::") ? 2 : length;
}

/* Of the user's own files. In `# 1 "/usr/include/stdio.h" 1 3`, the 3 marks a system header. */
static const char **split_tokens(arena *a, char *text) {
  const char **tokens = NULL;
  for (bool is_users = true; text;) {
    const char *at = strsep(&text, "\n"), *quote = strrchr(at, '"');
    if (*at == '#' && quote)
      is_users = !strchr(quote, '3');
    for (size_t length; is_users && *at != '#' && *(at += strspn(at, " \t\r")); at += length)
      arrput(tokens, arena_copy(a, at, length = token_length(at)));
  }
  return tokens;
}

/* `t` is at the class's name, as in `Vtop top("dut")` or `make_unique<Vtop>(&context, "dut")`. */
static void find_model_name(surveyor *s, const char **t) {
  t += 1 + (is_word_letter(*t[1]) || *t[1] == '>');
  for (int depth = is_among(*t++, "( {"); depth > 0 && **t; t++) {
    depth += is_among(*t, "( {") - is_among(*t, ") }");
    if (depth == 1 && **t == '"' && strlen(*t) > 1 && !strchr(*t, '\\'))
      find(s, "model %.*s", (int)strlen(*t) - 2, *t + 1);
  }
}

/* The list starts and ends with three empty tokens. */
static void take_token(surveyor *s, const char **t) {
  static const char *const inits[] = {"zero", "ones", "random"};
  bool is_member = is_among(t[-1], "-> . ::");
  if (is_member)
    find(s, "use %s", *t);
  if (is_member && is_word_letter(*t[-2]) && (is_among(t[-3], "-> .") || *t[-1] == ':'))
    find(s, "use %s->%s", t[-2], *t);
  if (is_member && !is_among(t[1], "-> ("))
    find(s, "use %s->", *t);
  if (is_member && handling_assigns(t))
    find(s, "use %s=", *t);
  pointer_use pointer = is_member && !is_among(t[1], "-> (") ? handling_of_array(t) : POINTER_NONE;
  if (pointer)
    find(s, "use %s%s", *t, pointer == POINTER_KEPT ? "&&" : "&");
  if (!strcmp(*t, "main") && !strcmp(t[-1], "int") && *t[1] == '(')
    find(s, "main");
  if (!strcmp(*t, "randReset") && is_among(t[2], "0 1 2") && *t[3] == ')')
    find(s, "init %s", inits[*t[2] - '0']);
  if (!strcmp(*t, s->request->code->prefix))
    find_model_name(s, t);
}

static void take_text(surveyor *s, char *text) {
  enum { MARGIN = 3 };
  const char **tokens = split_tokens(s->arena, text);
  for (int i = 0; i < MARGIN; i++) {
    arrins(tokens, 0, "");
    arrput(tokens, "");
  }
  array_each (t, tokens)
    if (is_word_letter(**t) && !isdigit((unsigned char)**t))
      take_token(s, t);
  arrfree(tokens);
}

/* ---- Preprocessing ---- */

static bool preprocess_all(surveyor *s, const char *flags, const char *suffix) {
  workshop *w = &s->shop;
  bool ok = true;
  for (const char **file = s->files; ok && *file; file++) {
    if (!code_image_is_source(*file))
      continue;
    workshop_add(w, "c++ -x c++ -O2 -w -DTARO_HARNESS -isystem include " WORKSHOP_MACROS);
    workshop_add(w, arena_printf(s->arena, "%s %s -o %td%s", s->request->macros, flags,
                                 file - s->files, suffix));
    array_append_words(&w->words, s->flags);
    arrput(w->words, *file);
    ok = workshop_start(w);
  }
  return workshop_await(w, ok);
}

static bool is_of_model(const surveyor *s, const char *path) {
  const char *rest = text_after(basename(path), s->request->code->prefix);
  return rest && (!strcmp(rest, ".h") || (*rest == '_' && ends_with(rest, strlen(rest), ".h")));
}

/* Verilator's own header may lie in a build folder, and then has an absolute path. */
static bool stand_in(surveyor *s, const char *path) {
  bool is_missing = *path != '/';
  if (is_missing && (strstr(path, "..") || workshop_read(&s->shop, path)))
    return true;
  if (is_of_model(s, path))
    find(s, "header %s", is_missing ? path : basename(path));
  if (is_of_model(s, path) && !is_missing && !strchr(basename(path), '\''))
    find(s, "built %s", basename(path));
  if (!is_missing && !is_of_model(s, path))
    return true;
  return workshop_write(&s->shop,
                        arena_printf(s->arena, "include/%s", is_missing ? path : basename(path)),
                        is_of_model(s, path) ? "#include <verilated.h>\n" : "");
}

static bool mentions(surveyor *s, const char *text) {
  for (const char **file = s->files; *file; file++)
    if (code_image_is_source(*file) &&
        strstr(file_read(s->arena, *file, NULL, &(taro_error){0}) ?: "", text))
      return true;
  return false;
}

/* Of a source that cannot be preprocessed, the build then says what is wrong. */
static bool read_sources(surveyor *s, const char ***inputs) {
  if (!preprocess_all(s, "-M -MG", ".d"))
    return false;
  for (const char **file = s->files; *file; file++)
    workshop_list_inputs(&s->shop, arena_printf(s->arena, "%td.d", file - s->files), inputs);
  array_each (path, *inputs)
    if (!stand_in(s, *path))
      return false;
  if (!preprocess_all(s, "-E", ".ii"))
    return false;
  for (const char **file = s->files; *file; file++) {
    take_text(s, workshop_read(&s->shop, arena_printf(s->arena, "%td.ii", file - s->files)));
    arrput(*inputs, *file);
  }
  if (s->shop.fault && (mentions(s, " main(") || mentions(s, " main (")))
    find(s, "main");
  return true;
}

static const char *make_findings(void *context, const char *folder, const char ***inputs) {
  surveyor *s = context;
  bool ok = workshop_open(&s->shop, s->arena, folder, s->error) && read_sources(s, inputs);
  char *text = NULL;
  for (ptrdiff_t i = 0; i < shlen(s->lines); i++) {
    array_append(&text, s->lines[i].key, strlen(s->lines[i].key));
    arrput(text, '\n');
  }
  arrput(text, '\0');
  ok = ok && workshop_write(&s->shop, "findings", text);
  arrfree(text);
  shfree(s->lines);
  workshop_close(&s->shop);
  return ok ? arena_printf(s->arena, "%s/findings", folder) : NULL;
}

/* ---- The findings ---- */

static harness_survey *read_findings(arena *a, const survey_request *request, const char *text) {
  harness_survey *s = arena_new(a, harness_survey, 1);
  *s = (harness_survey){request->code->prefix, request->model, .findings = text};
  bool is_harness = false;
  for (char *rest = arena_strdup(a, text); rest;) {
    const char *line = strsep(&rest, "\n"), *header = text_after(line, "header ");
    is_harness |=
        !strcmp(line, "main") || (header && !strcmp(basename(header) + strlen(s->prefix), ".h"));
    s->model = s->model ?: text_after(line, "model ");
    s->init = s->init ?: text_after(line, "init ");
    if (starts_with(line, "built "))
      s->flags = arena_printf(a, "%s '--include=%s'", s->flags ?: "", text_after(line, "built "));
    if (header)
      arrput(s->headers, header);
    if (starts_with(line, "use "))
      shput(s->uses, (char *)text_after(line, "use "), true);
  }
  s->model = s->model ?: "TOP";
  if (!is_harness)
    survey_free(s);
  return is_harness ? s : NULL;
}

bool survey_harness(arena *a, const survey_request *request, harness_survey **survey,
                    taro_error *error) {
  design placed = {.folder = file_resolve(a, "."), .code = *request->code};
  surveyor s = {a, request, flags_find_files(a, &placed, error), .error = error};
  *survey = NULL;
  if (!s.files || !(s.flags = flags_split(a, &placed, placed.code.compiler_flags, error)))
    return false;
  if (!request->is_announced && !mentions(&s, "main")) /* spares plain DPI code the preprocessor */
    return true;
  code_recipe recipe = {.suffix = ".txt", make_findings, &s};
  digest_add(&recipe.key, arena_printf(a, "%s %s", placed.code.prefix, request->macros));
  for (const char **word = s.files; *word; word++)
    digest_add(&recipe.key, *word);
  for (const char **word = s.flags; *word; word++)
    digest_add(&recipe.key, *word);
  const char *entry = code_cache_get(a, recipe, error);
  const char *text = entry ? file_read(a, entry, NULL, error) : NULL;
  *survey = text ? read_findings(a, request, text) : NULL;
  return text != NULL;
}

void survey_free(harness_survey *s) {
  if (!s)
    return;
  arrfree(s->headers);
  shfree(s->uses);
}

static bool has_use(const harness_survey *s, const char *prefix, const char *instance,
                    const char *name) {
  char key[strlen(prefix) + strlen(instance) + strlen(name) + sizeof "_->"];
  sprintf(key, "%s%s%s%s%s", prefix, *prefix ? "_" : "", instance, *instance ? "->" : "", name);
  typeof(*s->uses) *uses = s->uses;
  return uses && shgeti(uses, key) >= 0;
}

bool survey_has_member(const harness_survey *s, const char *instance, const char *name) {
  return has_use(s, "", "", name) &&
         (!instance || has_use(s, "", instance, name) || has_use(s, "", instance, ""));
}

bool survey_has_marked(const harness_survey *s, const char *name, const char *mark) {
  char marked[strlen(name) + strlen(mark) + 1];
  stpcpy(stpcpy(marked, name), mark);
  return has_use(s, "", "", marked);
}

bool survey_has_static(const harness_survey *s, const char *module, const char *name) {
  return has_use(s, s->prefix, module, name);
}

void survey_digest(const harness_survey *s, digest *sum) {
  digest_add(sum, s->prefix);
  digest_add(sum, s->model);
  digest_add(sum, s->findings);
}
