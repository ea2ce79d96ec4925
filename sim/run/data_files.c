#include "sim/run/data_files.h"

#include <string.h>
#include <unistd.h>

#include "sim/base/file.h"
#include "sim/netlist/format.h"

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
  if (!origin)
    return;
  if (arrlenu(files->notes) < NOTE_LIMIT)
    arrput(files->notes, arena_printf(&files->arena, "%s: read from %s", name, origin));
  else if (arrlenu(files->notes) == NOTE_LIMIT)
    arrput(files->notes, "more data files were read");
}

static bool load(taro_sim *sim, const char *name, const char *path, loaded_file *file,
                 taro_error *error) {
  data_files *files = &sim->files;
  const design_file *copy = path == name ? find_copy(sim->design, name) : NULL;
  const char *origin = path != name ? path : name[0] == '/' ? "that path" : "the working directory";
  if (path != name && array_count(sim->tests) > NOTE_LIMIT)
    origin = files->noted_tests++ ? NULL : "each test's own files";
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

const char *data_files_read_program(taro_sim *sim, const char *path, size_t *size,
                                    taro_error *error) {
  data_files *files = &sim->files;
  loaded_file file = {.key = (char *)path};
  if (shgeti(files->by_path, path) >= 0)
    file = shgets(files->by_path, path);
  else if ((file.text = file_read(&files->arena, path, &file.size, error)))
    shputs(files->by_path, file);
  *size = file.size;
  return file.text;
}

const char **data_files_named(arena *a, const netlist *n, bool *open) {
  const char **names = NULL;
  array_each (s, n->setup) {
    if (s->kind != STATEMENT_READMEMH && s->kind != STATEMENT_READMEMB)
      continue;
    const uint32_t *limbs = netlist_constant(n, s->args[0]);
    char *name = NULL;
    *open |= !limbs;
    if (limbs)
      format_characters(&name, limbs, netlist_width(n, s->args[0]));
    arrput(name, '\0');
    bool is_new = limbs != NULL;
    array_each (known, names)
      is_new &= strcmp(*known, name) != 0;
    if (is_new)
      arrput(names, arena_strdup(a, name));
    arrfree(name);
  }
  return names;
}

void data_files_digest(const data_files *files, digest *sum) {
  for (ptrdiff_t i = 0; i < shlen(files->by_path); i++)
    digest_add_bytes(sum, files->by_path[i].text, files->by_path[i].size);
}

void data_files_note(taro_sim *sim) {
  array_each (note, sim->files.notes) {
    simulation_note(sim, "%s", *note);
  }
  arrfree(sim->files.notes);
}
