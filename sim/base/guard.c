#include "sim/base/guard.h"

#include <string.h>
#include <sys/stat.h>
#include <xxhash.h>

#include "sim/base/array.h"
#include "sim/base/file.h"

/* A file has two keys. Its resolved path finds it before it exists and after it is replaced, and
 * its inode finds its hard links. */
enum { BY_PATH, BY_INODE, KEY_COUNT };

typedef struct {
  uint64_t high, low;
} file_key;

struct guard_key {
  file_key key;
  uint32_t value;
};

typedef struct {
  file_key keys[KEY_COUNT];
  int count; /* 1 if there is no such file yet, and 0 if it cannot clash */
} location;

void guard_begin(guard *g) {
  *g = (guard){.lock = PTHREAD_MUTEX_INITIALIZER};
}

void guard_end(guard *g) {
  arrfree(g->files);
  hmfree(g->keys);
  arena_free(&g->arena);
  pthread_mutex_destroy(&g->lock);
}

static bool is_output(guard_use use) {
  return use == GUARD_OUTPUT || use == GUARD_DESIGN_OUTPUT;
}

static location locate_path(const guarded_file *file, const char *resolved) {
  XXH128_hash_t hash = XXH3_128bits(resolved, strlen(resolved));
  return (location){{{hash.high64, hash.low64}}, is_output(file->use)};
}

static location locate(const guarded_file *file) {
  if (file->absent_at)
    return locate_path(file, file->absent_at);
  struct stat status;
  if (!file->path || (stat(file->path, &status) == 0 && !S_ISREG(status.st_mode)))
    return (location){0};
  arena scratch = {0};
  const char *resolved = file_resolve(&scratch, file->path);
  location found = locate_path(file, resolved);
  if (stat(resolved, &status) == 0 && S_ISREG(status.st_mode)) {
    found.keys[BY_INODE] = (file_key){status.st_dev, status.st_ino};
    found.count = KEY_COUNT;
  }
  arena_free(&scratch);
  return found;
}

/* Once a file is replaced or removed, another may get its inode. */
static bool has_inode(const char *path, file_key inode) {
  struct stat status;
  return stat(path, &status) == 0 && status.st_dev == inode.high && status.st_ino == inode.low;
}

static const guarded_file *find(guard *g, const location *at, int kind) {
  ptrdiff_t place = hmgeti(g->keys, at->keys[kind]);
  const guarded_file *known = place < 0 ? NULL : &g->files[g->keys[place].value];
  return known && (kind == BY_PATH || has_inode(known->path, at->keys[kind])) ? known : NULL;
}

static bool is_designs_own(guard_use use) {
  return use == GUARD_DATA || use == GUARD_DESIGN_OUTPUT;
}

static bool check_pair(const guarded_file *known, const guarded_file *file, taro_error *error) {
  if ((!is_output(known->use) && !is_output(file->use)) ||
      (is_designs_own(known->use) && is_designs_own(file->use)) ||
      (strcmp(known->role, file->role) == 0 && strcmp(known->path, file->path) == 0))
    return true;
  if (is_output(known->use) && is_output(file->use))
    return error_set(error, TARO_BAD_INPUT, "%s %s and %s %s are the same file", known->role,
                     known->path, file->role, file->path);
  const guarded_file *output = is_output(file->use) ? file : known;
  const guarded_file *input = output == file ? known : file;
  return error_set(error, TARO_BAD_INPUT, "%s %s would write over %s %s", output->role,
                   output->path, input->role, input->path);
}

static bool check_known(guard *g, const guarded_file *file, const location *at, taro_error *error) {
  for (int kind = 0; kind < at->count; kind++) {
    const guarded_file *known = find(g, at, kind);
    if (known && !check_pair(known, file, error))
      return false;
  }
  return true;
}

/* A file that is declared as both GUARD_DATA and GUARD_INPUT counts as an input, which nothing may
 * write. */
static void remember(guard *g, guarded_file file, const location *at) {
  uint32_t index = array_count(g->files);
  for (int kind = 0; kind < at->count; kind++) {
    const guarded_file *known = find(g, at, kind);
    if (known && (known->use != GUARD_DATA || file.use != GUARD_INPUT))
      continue;
    if (index == array_count(g->files)) {
      file.path = arena_strdup(&g->arena, file.path);
      file.absent_at = NULL;
      arrput(g->files, file);
    }
    hmput(g->keys, at->keys[kind], index);
  }
}

void guard_declare(guard *g, guard_use use, const char *role, const char *path) {
  guard_declare_file(g, &(guarded_file){use, role, .path = path});
}

void guard_declare_file(guard *g, const guarded_file *file) {
  location at = locate(file);
  taro_error error;
  pthread_mutex_lock(&g->lock);
  if (check_known(g, file, &at, &error))
    remember(g, *file, &at);
  else if (!g->clash)
    g->clash = arena_copy(&g->arena, &error, sizeof error);
  pthread_mutex_unlock(&g->lock);
}

bool guard_check(guard *g, taro_error *error) {
  pthread_mutex_lock(&g->lock);
  const taro_error *clash = g->clash;
  pthread_mutex_unlock(&g->lock);
  if (clash)
    *error = *clash;
  return !clash;
}

bool guard_try(guard *g, guard_use use, const char *role, const char *path, taro_error *error) {
  return guard_try_file(g, &(guarded_file){use, role, .path = path}, error);
}

bool guard_try_file(guard *g, const guarded_file *file, taro_error *error) {
  location at = locate(file);
  pthread_mutex_lock(&g->lock);
  bool ok = check_known(g, file, &at, error);
  pthread_mutex_unlock(&g->lock);
  return ok;
}

bool guard_any_output(guard *g, bool (*holds)(const char *path)) {
  bool any = false;
  pthread_mutex_lock(&g->lock);
  array_each (file, g->files)
    any = any || (file->use == GUARD_OUTPUT && holds(file->path));
  pthread_mutex_unlock(&g->lock);
  return any;
}
