/* Verilator looks for a name in each folder, with each extension. Its tree has only the path that
 * it found, so every tail of that path counts as a name. That errs towards importing again. */
#include "sim/frontend/import.h"

#include <dirent.h>
#include <stdlib.h>
#include <string.h>

#include "sim/base/file.h"
#include "sim/base/path.h"
#include "sim/base/text.h"

/* An stb_ds set, which keeps the order of insertion. */
typedef struct {
  const char *key;
  bool value;
} member;

static void add(member **set, const char *text) {
  shput(*set, text, true);
}

typedef struct {
  arena arena;
  const import_words *words;
  member *names;      /* with and without each extension that they may have been given */
  member *subfolders; /* the folder parts of the names */
  member *folders;    /* that are searched */
} search;

/* NULL if it does not end in the extension. */
static const char *stem_of(arena *a, const char *name, const char *extension) {
  size_t length = strlen(name), cut = strlen(extension);
  return length > cut && ends_with(name, length, extension) ? arena_copy(a, name, length - cut)
                                                            : NULL;
}

static void add_name(search *s, const char *name) {
  const char *folder = path_folder(&s->arena, name);
  add(&s->subfolders, folder);
  array_each (extension, s->words->extensions) {
    const char *stem = stem_of(&s->arena, basename(name), *extension);
    if (stem)
      add(&s->names, path_join(&s->arena, folder, stem));
  }
}

/* A file that is found beside the one that includes it is known by its real path, of which a link's
 * name or ../inc/d.svh is no tail. A macro may hold such a name, so any string with a slash counts.
 */
static void add_included_names(search *s, const char *path) {
  arena scratch = {0};
  taro_error ignored;
  const char *at = file_is_plain(path) ? file_read(&scratch, path, NULL, &ignored) : NULL;
  for (const char *before = at; at && (at = strchr(at, '"')); before = at) {
    size_t length = strcspn(++at, "\"\n");
    if (memchr(at, '/', length) || memmem(before, (size_t)(at - before), "`include", 8))
      add_name(s, arena_copy(&s->arena, at, length));
    at += length + (at[length] != 0);
  }
  arena_free(&scratch);
}

static bool answers(search *s, const char *subfolder, const char *entry) {
  array_each (extension, s->words->extensions) {
    const char *stem = stem_of(&s->arena, entry, *extension);
    if (stem && shgeti(s->names, path_join(&s->arena, subfolder, stem)) >= 0)
      return true;
  }
  return false;
}

/* Listing a folder once is far cheaper than asking for each name with each extension. */
static void list_folder(search *s, arena *a, const char *folder, const char *subfolder,
                        member **found) {
  const char *whole = strcmp(subfolder, ".") ? path_join(&s->arena, folder, subfolder) : folder;
  struct dirent **entries = NULL;
  int count = scandir(whole, &entries, NULL, alphasort);
  for (int i = 0; i < count; i++) {
    if (answers(s, subfolder, entries[i]->d_name)) {
      const char *path = arena_strdup(a, path_join(&s->arena, whole, entries[i]->d_name));
      if (file_is_plain(path))
        add(found, path);
    }
    free(entries[i]);
  }
  free((void *)entries);
}

const char **search_candidates(arena *a, const import_words *words, const char **read) {
  search s = {.words = words};
  array_each (folder, words->folders)
    add(&s.folders, *folder);
  array_each (path, read) {
    add_name(&s, *path);
    for (const char *slash = *path; (slash = strchr(slash, '/'));)
      add_name(&s, ++slash);
    if (words->relative_includes) {
      add(&s.folders, path_folder(&s.arena, *path));
      add_included_names(&s, *path);
    }
  }
  member *found = NULL;
  for (ptrdiff_t i = 0; i < shlen(s.subfolders); i++)
    for (ptrdiff_t k = 0; k < (*s.subfolders[i].key == '/' ? 1 : shlen(s.folders)); k++)
      list_folder(&s, a, s.folders[k].key, s.subfolders[i].key, &found);
  const char **paths = NULL;
  for (ptrdiff_t i = 0; i < shlen(found); i++)
    arrput(paths, found[i].key);
  shfree(found);
  shfree(s.names);
  shfree(s.subfolders);
  shfree(s.folders);
  arena_free(&s.arena);
  return paths;
}
