#include "sim/run/data_files.h"

#include <string.h>
#include <unistd.h>

#include "sim/base/file.h"

enum { NOTE_LIMIT = 8 };

typedef struct loaded_file {
  char *key;
  const char *text;
  size_t size;
} loaded_file;

void data_files_begin(data_files *files) {
  *files = (data_files){.lock = PTHREAD_MUTEX_INITIALIZER};
  sh_new_arena(files->by_path);
}

void data_files_end(data_files *files) {
  shfree(files->by_path);
  arrfree(files->used);
  arrfree(files->notes);
  arena_free(&files->arena);
  pthread_mutex_destroy(&files->lock);
}

static const design_file *find_copy(const design *d, const char *name) {
  array_each (file, d->files) {
    if (strcmp(file->name, name) == 0)
      return file;
  }
  return NULL;
}

/* The path that the test gives for a name, or the name itself. */
static const char *locate(arena *a, const test *t, const char *name) {
  array_each (file, t->files) {
    if (strcmp(file->name, name) == 0)
      return file->path;
  }
  const char *path = t->folder && name[0] != '/' ? arena_printf(a, "%s/%s", t->folder, name) : name;
  return path != name && access(path, F_OK) == 0 ? path : name;
}

static void remember(data_files *files, const char *name, loaded_file file, const char *origin) {
  shputs(files->by_path, file);
  arrput(files->used, ((design_file){arena_strdup(&files->arena, name), file.text}));
  if (arrlenu(files->used) <= NOTE_LIMIT)
    arrput(files->notes, arena_printf(&files->arena, "%s: read from %s", name, origin));
  else if (arrlenu(files->used) == NOTE_LIMIT + 1)
    arrput(files->notes, "more data files were read");
}

static bool load(taro_sim *sim, const char *name, const char *path, loaded_file *file,
                 taro_error *error) {
  data_files *files = &sim->files;
  const design_file *copy = path == name ? find_copy(sim->design, name) : NULL;
  const char *origin = path != name ? path : name[0] == '/' ? "that path" : "the working directory";
  *file = (loaded_file){.key = (char *)path};
  if (copy && access(path, F_OK) != 0) {
    file->text = copy->text;
    file->size = strlen(copy->text);
    origin = "the copy in the design";
  } else {
    file->text = file_read(&files->arena, path, &file->size, error);
  }
  if (file->text)
    remember(files, name, *file, origin);
  return file->text != NULL;
}

const char *data_files_read(taro_sim *sim, const test *t, const char *name, size_t *size,
                            taro_error *error) {
  data_files *files = &sim->files;
  arena scratch = {0};
  const char *path = locate(&scratch, t, name);
  loaded_file file = {0};
  pthread_mutex_lock(&files->lock);
  ptrdiff_t known = shgeti(files->by_path, path);
  if (known >= 0)
    file = files->by_path[known];
  else
    load(sim, name, path, &file, error);
  pthread_mutex_unlock(&files->lock);
  arena_free(&scratch);
  *size = file.size;
  return file.text;
}

void data_files_note(taro_sim *sim) {
  array_each (note, sim->files.notes) {
    simulation_note(sim, "%s", *note);
  }
  arrfree(sim->files.notes);
}
