/* Scratch folders, and the list of those that a signal would leave behind. */
#include <errno.h>
#include <ftw.h>
#include <pthread.h>
#include <stdlib.h>

#include "sim/base/array.h"
#include "sim/base/file.h"

/* A signal ends the whole process, so this is the whole process's. */
static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;
static struct { char *key; } * folders; /* an stb_ds set, under the lock */

char *file_make_scratch(arena *a, const char *parent, taro_error *error) {
  const char *temporary = getenv("TMPDIR");
  parent = parent ?: temporary && *temporary ? temporary : "/tmp";
  pthread_mutex_lock(&lock);
  char *path = mkdtemp(arena_printf(a, "%s/scratch-XXXXXX", parent));
  if (!path)
    error_from_errno(error, errno, "make a folder in", parent);
  if (!folders)
    sh_new_strdup(folders);
  if (path)
    shputs(folders, (typeof(*folders)){path});
  pthread_mutex_unlock(&lock);
  return path;
}

static int remove_entry(const char *path, const struct stat *status, int kind, struct FTW *walk) {
  (void)status, (void)kind, (void)walk;
  remove(path);
  return 0;
}

static void remove_all(const char *path) {
  nftw(path, remove_entry, 16, FTW_DEPTH | FTW_PHYS);
}

void file_remove_tree(const char *path) {
  remove_all(path);
  pthread_mutex_lock(&lock);
  (void)shdel(folders, path);
  pthread_mutex_unlock(&lock);
}

void file_hold_scratch(void) {
  pthread_mutex_lock(&lock);
}

void file_remove_held_scratch(void) {
  for (ptrdiff_t i = 0; i < shlen(folders); i++)
    remove_all(folders[i].key);
}
