/* Tells the user that a stored design is behind the files that it was made from. */
#include <string.h>
#include <unistd.h>

#include "sim/base/file.h"
#include "sim/base/path.h"
#include "sim/frontend/frontend.h"
#include "sim/frontend/import.h"

enum { NAMES_SHOWN = 3 };

typedef struct {
  const char *names;
  uint32_t count;
} changes;

static void add_changed(arena *a, const design *d, const design_source *files, changes *found) {
  array_each (file, files) {
    const char *hash = file_hash(a, path_join(a, d->folder, file->path));
    if (hash && strcmp(hash, file->hash) != 0 && found->count++ < NAMES_SHOWN)
      found->names = arena_printf(a, "%s%s%s", found->names, *found->names ? ", " : "", file->path);
  }
}

/* A run prefers a file in its working folder to the copy, so then a stale copy does no harm. */
static const char *newer_original(arena *a, const design *d, const design_file *copy) {
  const char *path = access(copy->name, F_OK) != 0 ? data_copies_original(a, d, copy->name) : NULL;
  taro_error ignored;
  const char *text = path ? file_read(a, path, NULL, &ignored) : NULL;
  return text && strcmp(text, copy->text) != 0 ? path : NULL;
}

void frontend_warn_if_stale(const design *d, const char *path, FILE *notes) {
  arena a = {0};
  changes found = {"", 0};
  add_changed(&a, d, d->lists, &found);
  add_changed(&a, d, d->sources, &found);
  if (found.count > NAMES_SHOWN)
    found.names = arena_printf(&a, "%s and %u more", found.names, found.count - NAMES_SHOWN);
  if (found.count)
    fprintf(notes, "warning: %s is out of date: %s %s changed since its import; import it again\n",
            path, found.names, found.count == 1 ? "has" : "have");
  array_each (copy, d->files) {
    const char *original = newer_original(&a, d, copy);
    if (original)
      fprintf(notes,
              "warning: the copy of %s in %s is out of date: %s has changed since the import; "
              "import it again\n",
              copy->name, path, original);
  }
  arena_free(&a);
}
