/* A file that is known in advance is compared with what it was. Any other, such as a header, is
 * judged by its change time. That can raise a false alarm, as when a file server's clock is ahead,
 * but the import then starts again with that file known. */
#include "sim/frontend/edits.h"

#include <string.h>
#include <sys/stat.h>

#include "sim/base/array.h"
#include "sim/base/file.h"
#include "sim/base/path.h"

struct edit_stamp {
  const char *key, *value;
};

static const char *stamp_of(arena *a, const char *path) {
  return arena_printf(a, "%s %s", file_identity(a, path), file_hash(a, path) ?: "");
}

void edits_watch(edit_watch *watch, const char **known) {
  edits_free(watch);
  clock_gettime(CLOCK_REALTIME_COARSE, &watch->start); /* the clock that stamps files */
  array_each (path, known)
    shput(watch->stamps, arena_strdup(&watch->arena, *path), stamp_of(&watch->arena, *path));
}

/* Some file systems count in steps of up to two seconds. */
static bool is_since(struct timespec time, struct timespec start) {
  if (!time.tv_nsec)
    return time.tv_sec + 2 > start.tv_sec;
  return time.tv_sec != start.tv_sec ? time.tv_sec > start.tv_sec : time.tv_nsec >= start.tv_nsec;
}

/* A link that is pointed elsewhere, or a folder that is renamed, changes no file's times. A
 * rename moves the folder's change time alone, and a new entry in it moves both. */
static bool was_redirected(edit_watch *watch, const char *path) {
  char *part = arena_strdup(&watch->arena, path);
  for (char *end = strchr(part, 0); end && end > part; end = strrchr(part, '/')) {
    struct stat about;
    *end = 0;
    if (lstat(part, &about) == 0 && is_since(about.st_ctim, watch->start) &&
        (!S_ISDIR(about.st_mode) || !is_since(about.st_mtim, watch->start)))
      return true;
  }
  return false;
}

bool edits_touched(edit_watch *watch, const char *path) {
  ptrdiff_t known = shgeti(watch->stamps, path);
  if (known >= 0)
    return strcmp(watch->stamps[known].value, stamp_of(&watch->arena, path)) != 0;
  /* Removing a file changes the nearest folder that is left. */
  struct stat about;
  for (const char *at = path; stat(at, &about) != 0; at = path_folder(&watch->arena, at))
    if (!strcmp(at, "."))
      return true;
  return is_since(about.st_ctim, watch->start) || was_redirected(watch, path);
}

void edits_free(edit_watch *watch) {
  shfree(watch->stamps);
  arena_free(&watch->arena);
}
