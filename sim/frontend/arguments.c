/* Verilator's source options and file lists. */
#include <ctype.h>
#include <stdlib.h>
#include <string.h>

#include "sim/base/file.h"
#include "sim/base/path.h"
#include "sim/frontend/verilator.h"

enum { DEEPEST_LIST = 32 };

/* Whether the word is in the list of words. One that ends in '*' is a prefix. */
static bool is_among(const char *word, const char *list) {
  word += word[0] == '-' && word[1] == '-';
  for (size_t length; *list; list += length + (list[length] == ' ')) {
    length = strcspn(list, " ");
    bool prefix = list[length - 1] == '*';
    if (!strncmp(word, list, length - prefix) && (prefix || !word[length]))
      return true;
  }
  return false;
}

int frontend_option_words(const char *word) {
  if (is_among(word, "-f -F -y -v -timescale -timescale-override -default-language"))
    return 2;
  return word[0] && word[1] != '-' &&
         is_among(word, "-I* -D* -U* -G* -W* -sv +incdir+* +define+* +libext+*");
}

bool frontend_is_source(const char *path) {
  const char *dot = strrchr(path, '.');
  return dot && is_among(dot, ".v .sv .vh .svh .vlt .vp .svp .V .SV");
}

bool frontend_is_tree(const char *path) {
  size_t length = strlen(path);
  return length >= strlen(".tree.json") &&
         !strcmp(path + length - strlen(".tree.json"), ".tree.json");
}

/* How many words from this one on only tell Verilator how to build its model. */
static int build_only_words(const char *word) {
  const char *dot = strrchr(word, '.');
  if (is_among(word,
               "-CFLAGS -LDFLAGS -MAKEFLAGS -Mdir -o -j -prefix -mod-prefix -threads -trace-depth "
               "-trace-max-array -trace-max-width -trace-threads -output-split* -output-groups "
               "-compiler -compiler-include -build-jobs -verilate-jobs -make -x-assign -x-initial "
               "-main-top-name -l2-name -converge-limit"))
    return 2;
  return is_among(word,
                  "-cc -sc -exe -build -binary -main -lint-only -trace* -no-trace* -O0 -O1 -O2 -O3 "
                  "-stats* -prof* -autoflush -savable -vpi -public* -timing -no-timing -quiet* "
                  "-hierarchical -MMD -MP -no-MMD -skip-identical -no-skip-identical") ||
         (*word != '-' && *word != '+' && dot && is_among(dot, ".c .cc .cpp .cxx .a .o .so"));
}

bool frontend_option_can_run(const char *word) {
  return word[0] == '-' &&
         (build_only_words(word) ||
          is_among(word, "-f -F -FI -pipe-filter -gdb* -rr -valgrind -lib-create -protect-lib"));
}

static int name_length(const char *name) {
  int length = 0;
  while (isalnum((unsigned char)name[length]) || name[length] == '_')
    length++;
  return length;
}

/* Appends the value of the $NAME, ${NAME} or $(NAME) at `at`, and returns what follows it. */
static const char *substitute(const char *at, char **word) {
  bool bracket = at[1] == '{' || at[1] == '(';
  const char *start = at + 1 + bracket;
  size_t length = (size_t)name_length(start);
  char *name = strndup(start, length);
  const char *value = getenv(name);
  free(name);
  if (!value || (bracket && !start[length])) {
    arrput(*word, '$');
    return at + 1;
  }
  for (; *value; value++)
    arrput(*word, *value);
  return start + length + bracket;
}

static const char *read_word(arena *a, const char *at, const char ***words) {
  char *word = NULL;
  char quote = 0;
  while (*at && (quote || !isspace((unsigned char)*at))) {
    if (*at == '$') {
      at = substitute(at, &word);
    } else if (*at == '"' || (*at == '\'' && (quote ? quote == '\'' : at[1] == '"'))) {
      if (quote && quote != *at)
        arrput(word, *at);
      else
        quote = (char)(quote ? 0 : *at);
      at++;
    } else {
      at += *at == '\\' && at[1];
      arrput(word, *at++);
    }
  }
  if (word)
    arrput(*words, arena_copy(a, word, arrlenu(word)));
  arrfree(word);
  return at;
}

static const char **split_list(arena *a, const char *at) {
  const char **words = NULL;
  while (*(at += strspn(at, " \t\r\n\f\v"))) {
    const char *close = strncmp(at, "/*", 2) ? NULL : strstr(at, "*/");
    if (close)
      at = close + 2;
    else if (*at == '#' || !strncmp(at, "//", 2))
      at += strcspn(at, "\n");
    else
      at = read_word(a, at, &words);
  }
  return words;
}

typedef struct {
  arena *arena;
  FILE *notes;
  const char ***words;
  taro_error *error;
} expansion;

static bool expand(const expansion *e, const char *const *given, uint32_t count, const char *folder,
                   int depth);

/* What is left of one that is not set. A plain $name may be meant, as in -DEND=$finish. */
static bool check_variables(const char **words, const char *path, taro_error *error) {
  array_each (word, words) {
    bool is_macro = is_among(*word, "-D* -G* +define+*");
    for (const char *at = *word; !is_macro && (at = strchr(at, '$')); at++) {
      bool bracket = at[1] == '{' || at[1] == '(';
      const char *name = at + 1 + bracket;
      int length = name_length(name);
      if (length && (bracket || name[length] == '/'))
        return error_set(error, TARO_BAD_INPUT, "%s: the environment variable %.*s is not set",
                         path, length, name);
    }
  }
  return true;
}

/* The paths in a -F list are relative to it. */
static bool expand_list(const expansion *e, const char *path, bool relative, int depth) {
  if (depth > DEEPEST_LIST)
    return error_set(e->error, TARO_BAD_INPUT, "the file list %s includes itself", path);
  const char *text = file_read(e->arena, path, NULL, e->error);
  if (!text)
    return false;
  text += strncmp(text, "\xef\xbb\xbf", 3) ? 0 : 3; /* a byte order mark */
  const char **listed = split_list(e->arena, text);
  bool ok = check_variables(listed, path, e->error) &&
            expand(e, listed, array_count(listed), relative ? path_folder(e->arena, path) : ".",
                   depth + 1);
  arrfree(listed);
  return ok;
}

static void add_word(const expansion *e, const char *word, const char *folder) {
  arena *a = e->arena;
  if (!strncmp(word, "+incdir+", 8)) {
    for (const char *at = word + 8; *at; at += strspn(at, "+")) {
      size_t length = strcspn(at, "+");
      arrput(*e->words, arena_printf(a, "-I%s", path_join(a, folder, arena_copy(a, at, length))));
      at += length;
    }
  } else if (!strncmp(word, "-I", 2)) {
    arrput(*e->words, arena_printf(a, "-I%s", path_join(a, folder, word + 2)));
  } else {
    bool is_file = *word != '-' && *word != '+' && frontend_is_source(word);
    arrput(*e->words, arena_strdup(a, is_file ? path_join(a, folder, word) : word));
  }
}

static bool expand(const expansion *e, const char *const *given, uint32_t count, const char *folder,
                   int depth) {
  for (uint32_t i = 0; i < count; i++) {
    const char *word = given[i];
    int dropped = build_only_words(word);
    if ((dropped == 2 || frontend_option_words(word) == 2) && i + 1 == count)
      return error_set(e->error, TARO_BAD_INPUT, "%s needs a value", word);
    if (dropped) {
      if (e->notes)
        fprintf(e->notes, "note: %s only affects Verilator's own model, and is ignored\n", word);
      i += (uint32_t)dropped - 1;
    } else if (is_among(word, "-f -F")) {
      if (!expand_list(e, path_join(e->arena, folder, given[++i]), is_among(word, "-F"), depth))
        return false;
    } else if (is_among(word, "-y -v")) {
      arrput(*e->words, is_among(word, "-y") ? "-y" : "-v");
      arrput(*e->words, arena_strdup(e->arena, path_join(e->arena, folder, given[++i])));
    } else {
      add_word(e, word, folder);
    }
  }
  return true;
}

bool verilator_expand_arguments(arena *a, const frontend_request *request, const char ***words,
                                taro_error *error) {
  expansion e = {a, request->notes, words, error};
  return expand(&e, request->arguments, request->argument_count, ".", 0);
}
