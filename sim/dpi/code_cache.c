#include "sim/dpi/code_cache.h"

#include <errno.h>
#include <sys/stat.h>
#include <time.h>
#include <unistd.h>

#include "sim/base/array.h"
#include "sim/base/build_id.h"
#include "sim/base/file.h"

typedef struct {
  arena *arena;
  code_recipe recipe;
  const char *folder; /* of the cache */
  const char *list;   /* its path */
} lookup;

static const char *entry_named(const lookup *l, const char *name) {
  return arena_printf(l->arena, "%s/%s%s", l->folder, name, l->recipe.suffix);
}

/* `paths` has a zero byte after each. */
static const char *entry_for(lookup *l, const char *paths, size_t size) {
  digest sum = l->recipe.key;
  for (const char *path = paths; path < paths + size; path += strlen(path) + 1) {
    digest_add(&sum, path);
    digest_add(&sum, file_identity(l->arena, path));
  }
  return entry_named(l, digest_text(l->arena, &sum));
}

static const char *find_entry(lookup *l) {
  size_t size = 0;
  const char *paths = file_read_raw(l->arena, l->list, &size, &(taro_error){0});
  const char *entry = paths ? entry_for(l, paths, size) : NULL;
  if (!entry || access(entry, R_OK) != 0)
    return NULL;
  file_cache_touch(l->list);
  file_cache_touch(entry);
  return entry;
}

static bool has_changed_since(const char *path, struct timespec start) {
  struct stat status;
  return stat(path, &status) != 0 || status.st_ctim.tv_sec > start.tv_sec ||
         (status.st_ctim.tv_sec == start.tv_sec && status.st_ctim.tv_nsec > start.tv_nsec);
}

/* If a file has changed meanwhile, the outcome gets a name that no later run asks for. */
static const char *store(lookup *l, const char *made, const char **inputs, struct timespec start,
                         taro_error *error) {
  char *paths = NULL;
  bool is_stale = false;
  array_each (path, inputs) {
    if (**path != '/')
      continue;
    array_append(&paths, *path, strlen(*path) + 1);
    is_stale |= has_changed_since(*path, start);
  }
  const char *entry = is_stale ? entry_named(l, file_hash(l->arena, made) ?: "")
                               : entry_for(l, paths, arrlenu(paths));
  bool ok = (rename(made, entry) == 0 || error_from_errno(error, errno, "write", entry)) &&
            (is_stale || file_write(l->list, paths, arrlenu(paths), error));
  arrfree(paths);
  return ok ? entry : NULL;
}

static const char *make_entry(lookup *l, taro_error *error) {
  const char *scratch = file_make_scratch(l->arena, l->folder, error);
  if (!scratch)
    return NULL;
  struct timespec start;
  clock_gettime(CLOCK_REALTIME, &start);
  const char **inputs = NULL;
  const char *made = l->recipe.make(l->recipe.context, scratch, &inputs);
  const char *entry = made ? store(l, made, inputs, start, error) : NULL;
  arrfree(inputs);
  file_remove_tree(scratch);
  file_cache_trim();
  return entry;
}

const char *code_cache_get(arena *a, code_recipe recipe, taro_error *error) {
  lookup l = {a, recipe, .folder = file_cache_folder(a, "code", error)};
  if (!l.folder)
    return NULL;
  build_id_add(&l.recipe.key);
  l.list = arena_printf(a, "%s/%s.inputs", l.folder, digest_text(a, &l.recipe.key));
  return find_entry(&l) ?: make_entry(&l, error);
}
