#include "sim/bind/data_files.h"

#include <errno.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

#include "sim/base/file.h"
#include "sim/netlist/format.h"
#include "sim/netlist/host/calls.h"

enum { NOTE_LIMIT = 8 };

typedef struct loaded_file {
  char *key;
  const data_file *value;
} loaded_file;

typedef struct logged_read {
  struct read_key {
    const test *test;
    const data_file *file;
    uint64_t name; /* its hash */
  } key;
} logged_read;

typedef struct resolved_name {
  char *key;
  const char *value;
} resolved_name;

void data_files_begin(data_files *files, const design *d, guard *g, note_list *notes) {
  *files = (data_files){d, g, notes, .lock = PTHREAD_MUTEX_INITIALIZER};
  sh_new_arena(files->by_path);
  sh_new_arena(files->resolved);
}

void data_files_end(data_files *files) {
  shfree(files->by_path);
  shfree(files->resolved);
  arrfree(files->used);
  arrfree(files->new_notes);
  arrfree(files->warnings);
  data_files_forget_reads(files);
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

const char *data_files_locate(arena *a, const test *t, const char *name) {
  array_each (file, t->files) {
    if (strcmp(file->name, name) == 0)
      return file->path;
  }
  const char *path = t->folder && name[0] != '/' ? arena_printf(a, "%s/%s", t->folder, name) : name;
  return path != name && access(path, F_OK) == 0 ? path : name;
}

static void note_origin(data_files *files, const char *name, const char *origin, bool is_list) {
  if (arrlenu(files->new_notes) < NOTE_LIMIT)
    arrput(files->new_notes,
           arena_printf(&files->arena, "%s: %s from %s%s", name, is_list ? "to be read" : "read",
                        origin, is_list ? ", if a lane reaches its $readmem" : ""));
  else if (arrlenu(files->new_notes) == NOTE_LIMIT)
    arrput(files->new_notes, "more data files were read");
}

/* Binary data may start as gzip does by chance, and then cannot be unpacked. */
static void find_raw(data_files *files, data_file *file) {
  struct stat status;
  bool is_plain = !file->is_missing && stat(file->path, &status) == 0 && S_ISREG(status.st_mode);
  file->raw = file->text;
  file->raw_size = file->size;
  if (is_plain && (!file->text || (size_t)status.st_size != file->size))
    file->raw = file_read_raw(&files->arena, file->path, &file->raw_size, &(taro_error){0});
}

/* `copy` stands in for a file that is missing, and may be NULL. */
static const data_file *load(data_files *files, const char *path, const design_file *copy) {
  data_file *file = arena_new(&files->arena, data_file, 1);
  taro_error error;
  file->path = arena_strdup(&files->arena, path);
  file->is_missing = access(path, F_OK) != 0 && (copy || errno == ENOENT || errno == ENOTDIR);
  if (copy && file->is_missing)
    *file = (data_file){copy->text, strlen(copy->text), .path = file->path};
  else if (!(file->text = file_read(&files->arena, path, &file->size, &error)))
    file->error = arena_copy(&files->arena, &error, sizeof error);
  find_raw(files, file);
  file->hash = file->text  ? digest_of(&files->arena, file->text, file->size)
               : file->raw ? digest_of(&files->arena, file->raw, file->raw_size)
                           : "";
  shput(files->by_path, path, file);
  return file;
}

static const data_file *load_named(data_files *files, const char *name, const char *path,
                                   bool is_list) {
  const design_file *copy = path == name ? find_copy(files->design, name) : NULL;
  const data_file *file = load(files, path, copy);
  guard_declare(files->guard, GUARD_DATA, DATA_FILE_ROLE, path);
  if (!file->text)
    return file;
  arrput(files->used, ((design_file){arena_strdup(&files->arena, name), file->text}));
  if (copy && file->text == copy->text)
    note_origin(files, name, "the copy in the design", is_list);
  else if (path == name)
    note_origin(files, name, name[0] == '/' ? "that path" : "the working directory", is_list);
  else if (files->test_count <= NOTE_LIMIT)
    note_origin(files, name, path, is_list);
  else if (files->noted_tests++ == 0)
    note_origin(files, name, "each test's own files", is_list);
  return file;
}

const data_file *data_files_read(data_files *files, const test *t, const char *name, bool is_list) {
  arena scratch = {0};
  const char *path = data_files_locate(&scratch, t, name);
  pthread_mutex_lock(&files->lock);
  const data_file *file = shget(files->by_path, path) ?: load_named(files, name, path, is_list);
  pthread_mutex_unlock(&files->lock);
  arena_free(&scratch);
  return file;
}

static void log_read(data_files *files, const test *t, const char *name, const data_file *file) {
  logged_read read = {{t, file, XXH3_64bits(name, strlen(name))}};
  pthread_mutex_lock(&files->lock);
  if (hmgeti(files->logged, read.key) < 0) {
    hmputs(files->logged, read);
    arrput(files->reads, ((report_file){t ? t->name : NULL, arena_strdup(&files->arena, name),
                                        file ? file->hash : ""}));
  }
  pthread_mutex_unlock(&files->lock);
}

const data_file *data_files_read_for_lane(data_files *files, const test *t, const char *name,
                                          bool is_list) {
  const data_file *file = data_files_read(files, t, name, is_list);
  log_read(files, t, name, file);
  return file;
}

void data_files_add_unchecked(data_files *files, const char *name) {
  log_read(files, NULL, name, NULL);
}

/* NULL if so many names have been resolved that each lane seems to have its own. */
static const char *resolve_once(data_files *files, const char *name) {
  enum { MOST_NAMES = 256 };
  const char *real = shget(files->resolved, name);
  if (real || shlen(files->resolved) >= MOST_NAMES)
    return real;
  real = file_resolve(&files->arena, name);
  shput(files->resolved, name, real);
  return real;
}

bool data_files_are_same(data_files *files, const char *first, const char *second) {
  if (strcmp(first, second) == 0)
    return true;
  pthread_mutex_lock(&files->lock);
  const char *a = resolve_once(files, first), *b = resolve_once(files, second);
  pthread_mutex_unlock(&files->lock);
  arena scratch = {0};
  bool are_same =
      strcmp(basename(a ?: first), basename(b ?: second)) == 0 &&
      strcmp(a ?: file_resolve(&scratch, first), b ?: file_resolve(&scratch, second)) == 0;
  arena_free(&scratch);
  return are_same;
}

void data_files_forget_reads(data_files *files) {
  arrfree(files->reads);
  hmfree(files->logged);
}

void data_files_warn(data_files *files, const char *note) {
  pthread_mutex_lock(&files->lock);
  bool is_new = arrlenu(files->warnings) < NOTE_LIMIT;
  array_each (warning, files->warnings)
    is_new &= strcmp(*warning, note) != 0;
  if (is_new) {
    arrput(files->warnings, arena_strdup(&files->arena, note));
    arrput(files->new_notes, arrlast(files->warnings));
  }
  pthread_mutex_unlock(&files->lock);
}

const data_file *data_files_read_program(data_files *files, const char *path) {
  return shget(files->by_path, path) ?: load(files, path, NULL);
}

static void add_name(arena *a, const netlist *n, node_id id, const char ***names, bool *open) {
  const char *name = format_constant_text(a, n, id);
  bool is_new = name != NULL;
  array_each (known, name ? *names : NULL)
    is_new &= strcmp(*known, name) != 0;
  if (is_new)
    arrput(*names, name);
  *open |= !name;
}

const char **data_files_named(arena *a, const netlist *n, bool in_final, bool *open) {
  const char **names = NULL;
  array_each (s, in_final ? n->final : n->setup)
    if (s->kind == STATEMENT_READMEMH || s->kind == STATEMENT_READMEMB)
      add_name(a, n, s->args[0], &names, open);
  array_each (e, in_final ? NULL : n->effects) {
    call_kind kind = effect_calls_host(e->kind) ? call_kind_of(e) : CALL_KIND_COUNT;
    *open |= kind == CALL_IMPORT;
    if (call_opens_file(kind))
      add_name(a, n, e->arguments[1].value, &names, open);
  }
  return names;
}

void data_files_note(data_files *files) {
  array_each (note, files->new_notes) {
    notes_add(files->notes, "%s", *note);
  }
  arrfree(files->new_notes);
}
