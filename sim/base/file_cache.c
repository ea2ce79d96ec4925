/* The user's cache: where it lies, that it is private, and that it stays small. */
#include <errno.h>
#include <fcntl.h>
#include <fts.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <time.h>
#include <unistd.h>

#include "sim/base/array.h"
#include "sim/base/file.h"

enum {
  DEFAULT_MEBIBYTES = 4096,
  IN_USE_SECONDS = 3600,           /* another process may be about to open such an entry */
  SCRATCH_SECONDS = 7 * 24 * 3600, /* an older scratch folder was left by a killed process */
};

static const char *find_root(arena *a, taro_error *error) {
  static const struct {
    const char *variable, *below;
  } roots[] = {{"TARO_CACHE", ""}, {"XDG_CACHE_HOME", "/taro-sim"}, {"HOME", "/.cache/taro-sim"}};
  for (size_t i = 0; i < sizeof roots / sizeof *roots; i++) {
    const char *root = getenv(roots[i].variable);
    if (root && *root)
      return arena_printf(a, "%s%s", root, roots[i].below);
  }
  error_set(error, TARO_MACHINE, "no cache: set TARO_CACHE or HOME");
  return NULL;
}

/* The cache holds code that this process runs. The root may be shared in the way of /tmp. */
static bool check_private(const char *root, const char *part, taro_error *error) {
  struct stat outer, inner;
  if (stat(root, &outer) != 0 || stat(part, &inner) != 0)
    return error_from_errno(error, errno, "find", part);
  if (inner.st_uid != geteuid())
    return error_set(error, TARO_MACHINE, "%s belongs to another user", part);
  bool open_root = outer.st_mode & S_IWOTH && !(outer.st_mode & S_ISVTX);
  if (open_root || inner.st_mode & (S_IWGRP | S_IWOTH))
    return error_set(error, TARO_MACHINE, "other users can write to %s", open_root ? root : part);
  return true;
}

char *file_cache_folder(arena *a, const char *part, taro_error *error) {
  const char *root = find_root(a, error);
  if (!root)
    return NULL;
  char *path = arena_printf(a, "%s/%s", root, part);
  if (file_make_folder(path, 0700, error) &&
      check_private(root, arena_printf(a, "%s/%.*s", root, (int)strcspn(part, "/"), part), error))
    return path;
  error->status = TARO_MACHINE;
  error_prefix(error, "no cache (set TARO_CACHE to a folder that only you can write): ");
  return NULL;
}

void file_cache_touch(const char *path) {
  utimensat(AT_FDCWD, path, (struct timespec[]){{.tv_nsec = UTIME_NOW}, {.tv_nsec = UTIME_OMIT}},
            0);
}

/* A file or a folder, directly in one of the parts. */
typedef struct {
  const char *path;
  uint64_t bytes;
  time_t used;
} entry;

/* Ours have a hash for a name. Anything else stays: TARO_CACHE may name a folder with other uses.
 */
static bool is_ours(const char *name) {
  return strspn(name, "0123456789abcdef") == 32 || strncmp(name, "scratch-", 8) == 0;
}

static entry *list_entries(arena *a, const char *root) {
  char *parts[] = {arena_printf(a, "%s/kernels", root), arena_printf(a, "%s/designs", root),
                   arena_printf(a, "%s/rooms", root),   arena_printf(a, "%s/verilator", root),
                   arena_printf(a, "%s/code", root),    NULL};
  entry *entries = NULL;
  FTS *walk = fts_open(parts, FTS_PHYSICAL | FTS_COMFOLLOW | FTS_NOCHDIR, NULL);
  for (FTSENT *at; walk && (at = fts_read(walk));) {
    if (at->fts_level == 0 || (at->fts_info != FTS_F && at->fts_info != FTS_D))
      continue;
    if (at->fts_level == 1 && !is_ours(at->fts_name)) {
      fts_set(walk, at, FTS_SKIP);
      continue;
    }
    if (at->fts_level == 1)
      arrput(entries, (entry){.path = arena_strdup(a, at->fts_path)});
    if (!entries)
      continue;
    const struct stat *about = at->fts_statp;
    /* This walk itself reads the folders. */
    bool was_read = at->fts_info == FTS_F && about->st_atime > about->st_mtime;
    time_t used = was_read ? about->st_atime : about->st_mtime;
    entry *last = &arrlast(entries);
    last->bytes += (uint64_t)about->st_size;
    last->used = used > last->used ? used : last->used;
  }
  if (walk)
    fts_close(walk);
  return entries;
}

static int newest_first(const void *left, const void *right) {
  const entry *a = left, *b = right;
  return (a->used < b->used) - (a->used > b->used);
}

static uint64_t size_limit(void) {
  const char *text = getenv("TARO_CACHE_MIB") ?: "";
  char *end = NULL;
  double mebibytes = strtod(text, &end);
  bool is_valid = end > text && !*end && mebibytes >= 0 && mebibytes < 0x1p40;
  return (uint64_t)((is_valid ? mebibytes : DEFAULT_MEBIBYTES) * 0x1p20);
}

void file_cache_trim(void) {
  arena a = {0};
  taro_error ignored;
  const char *root = find_root(&a, &ignored);
  entry *entries = root ? list_entries(&a, root) : NULL;
  if (entries)
    qsort(entries, arrlenu(entries), sizeof *entries, newest_first);
  uint64_t bytes = 0, limit = size_limit();
  time_t now = time(NULL);
  array_each (e, entries) {
    bool is_scratch = *basename(e->path) == 's';
    bytes += is_scratch ? 0 : e->bytes;
    if (is_scratch ? now - e->used > SCRATCH_SECONDS
                   : bytes > limit && now - e->used > IN_USE_SECONDS)
      file_remove_tree(e->path);
  }
  arrfree(entries);
  arena_free(&a);
}
