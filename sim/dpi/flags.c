#include "sim/dpi/flags.h"

#include <errno.h>
#include <unistd.h>
#include <wordexp.h>

#include "sim/base/file.h"
#include "sim/base/path.h"
#include "sim/base/text.h"
#include "sim/dpi/foreign.h"

const char *flags_find(arena *a, const design *d, const char *path) {
  const char *folder = path_join(a, d->folder, d->code.build_folder ?: "obj_dir");
  const char *there = file_resolve(a, path_join(a, folder, path));
  return access(there, F_OK) == 0 ? there : file_resolve(a, path_join(a, d->folder, path));
}

const char **flags_find_files(arena *a, const design *d, taro_error *error) {
  const char **paths = arena_new(a, const char *, arrlenu(d->code.files) + 1), **next = paths;
  array_each (file, d->code.files) {
    if (foreign_is_runtime(*file))
      continue;
    const char *here = file_resolve(a, path_join(a, d->folder, *file));
    *next = access(here, F_OK) == 0 ? here : flags_find(a, d, *file);
    if (access(*next++, R_OK) != 0) {
      error_from_errno(error, errno, "read", *file);
      return NULL;
    }
  }
  return paths;
}

static const char *place_word(arena *a, const design *d, const char *word) {
  if ((starts_with(word, "-I") || starts_with(word, "-L")) && word[2])
    return arena_printf(a, "%.2s%s", word, flags_find(a, d, word + 2));
  const char *path = *word == '-' ? NULL : flags_find(a, d, word);
  return path && access(path, F_OK) == 0 ? path : arena_strdup(a, word);
}

const char **flags_split(arena *a, const design *d, const char **texts, taro_error *error) {
  const char *all = "";
  array_each (text, texts)
    all = arena_printf(a, "%s %s", all, *text);
  wordexp_t split;
  if (wordexp(all, &split, WRDE_NOCMD) != 0) {
    error_set(error, TARO_BAD_INPUT,
              "cannot split the flags%s: they may have quotes and variables, but no command", all);
    return NULL;
  }
  const char **words = arena_new(a, const char *, split.we_wordc + 1);
  for (size_t i = 0, count = 0; i < split.we_wordc; i++) {
    const char *word = split.we_wordv[i];
    if (starts_with(word, "-M")) /* rules for make would take the place of ours */
      i += is_among(word, "-MF -MT -MQ");
    else if (!foreign_is_runtime(word))
      words[count++] = place_word(a, d, word);
  }
  wordfree(&split);
  return words;
}
