#include "sim/text/lane_files.h"

#include <errno.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

#include "sim/base/file.h"
#include "sim/base/path.h"
#include "sim/base/template.h"

/* One opening of a file, or several in turn. */
struct lane_file {
  uint32_t descriptor; /* 0 once it is closed */
  bool appends;
  bool truncates;     /* at the next flush */
  bool is_made;       /* it has been flushed before */
  bool is_placed;     /* `bytes` go to `position`, and not to the file's end */
  bool stays_at_end;  /* its latest opening appends */
  uint64_t position;  /* of the first of `bytes`, or FILE_END */
  char *name, *bytes; /* stb_ds arrays; a zero byte ends the name */
};

struct appended_file {
  char *key;
  off_t value;
};

static bool names(uint32_t descriptor, uint32_t file) {
  return (descriptor | file) & SINGLE_FILE ? descriptor == file : (descriptor & file) != 0;
}

void lane_files_close(lane_files *f, uint32_t descriptor) {
  array_each (file, f->files)
    if (names(descriptor, file->descriptor))
      file->descriptor = 0;
}

/* The latest opening of what may be the same file. */
static struct lane_file *find_earlier(const lane_files *f, const char *name) {
  for (size_t i = arrlenu(f->files); i-- > 0;)
    if (strcmp(basename(f->files[i].name), basename(name)) == 0)
      return &f->files[i];
  return NULL;
}

/* A testbench may open a file, add a line and close it in every cycle. That takes one entry. */
void lane_files_open(lane_files *f, uint32_t descriptor, const char *name, char mode) {
  struct lane_file file = {descriptor,
                           .appends = mode == 'a',
                           .truncates = mode == 'w',
                           .is_placed = mode == 'u',
                           .stays_at_end = mode == 'a',
                           .position = mode == 'a' ? FILE_END : 0};
  lane_files_close(f, descriptor);
  struct lane_file *earlier = find_earlier(f, name);
  if (earlier && earlier->descriptor && !f->shares_a_file) {
    f->shares_a_file = true;
    f->pending = 0;
  }
  f->writes++;
  if (!earlier || f->shares_a_file || file.is_placed || earlier->is_placed ||
      strcmp(earlier->name, name) != 0) {
    array_append(&file.name, name, strlen(name) + 1);
    arrput(f->files, file);
    f->pending += sizeof file + arrlenu(file.name);
    return;
  }
  earlier->descriptor = descriptor;
  earlier->truncates |= file.truncates;
  earlier->stays_at_end = file.stays_at_end;
  earlier->position = file.position;
  if (file.truncates)
    array_clear(earlier->bytes);
}

static void open_file(lane_files *f, const printer *p, const uint32_t *limbs) {
  char *text = NULL;
  printer_append(p, &text, limbs);
  array_append(&text, "\0", 2);
  lane_files_open(f, limbs[0], text + 1, *text == 'a' ? 'a' : 'w');
  arrfree(text);
}

static struct lane_file *find_open(const lane_files *f, uint32_t descriptor) {
  array_each (file, descriptor ? f->files : NULL)
    if (file->descriptor == descriptor)
      return file;
  return NULL;
}

void lane_files_write(lane_files *f, uint32_t descriptor, const char *bytes, size_t size) {
  array_append(&find_open(f, descriptor)->bytes, bytes, size);
  f->pending += size;
  f->writes++;
}

const char *lane_files_name(const lane_files *f, uint32_t descriptor) {
  const struct lane_file *file = find_open(f, descriptor);
  return file ? file->name : NULL;
}

uint64_t lane_files_tell(const lane_files *f, uint32_t descriptor) {
  return find_open(f, descriptor)->position;
}

void lane_files_seek(lane_files *f, uint32_t descriptor, uint64_t position) {
  struct lane_file *file = find_open(f, descriptor);
  file->position = position;
  file->is_placed = !file->stays_at_end;
}

const char *lane_files_find(const lane_files *f, bool (*matches)(const char *name, void *context),
                            void *context) {
  array_each (file, f->files)
    if (matches(file->name, context))
      return file->name;
  for (ptrdiff_t i = 0; i < shlen(f->written); i++)
    if (matches(f->written[i].key, context))
      return f->written[i].key;
  return NULL;
}

/* The text is made once, in the first place that takes it. */
static void write_files(lane_files *f, char **printed, const printer *p, const uint32_t *limbs) {
  char **first = descriptor_prints(limbs[0]) ? printed : NULL;
  size_t start = first ? arrlenu(*first) : 0;
  if (first)
    printer_append(p, first, limbs);
  array_each (file, f->files) {
    if (!names(limbs[0], file->descriptor))
      continue;
    size_t before = arrlenu(file->bytes);
    if (first) {
      array_append(&file->bytes, *first + start, arrlenu(*first) - start);
    } else {
      first = &file->bytes;
      start = before;
      printer_append(p, first, limbs);
    }
    f->pending += arrlenu(file->bytes) - before;
    f->writes++;
  }
}

void lane_files_take(lane_files *f, char **printed, const printer *p, const uint32_t *limbs) {
  if (p->effect.kind == EFFECT_WRITE)
    write_files(f, printed, p, limbs);
  else if (p->effect.kind == EFFECT_OPEN)
    open_file(f, p, limbs);
  else
    lane_files_close(f, limbs[0]);
}

/* Lanes that share an absolute name, or one that climbs, would overwrite each other's files. */
const char *lane_files_path(arena *a, const char *folder, const char *name) {
  if (!folder)
    return name;
  char *inner = arena_printf(a, "/%s", name);
  for (char *climb = inner; (climb = strstr(climb, "/../"));)
    climb[1] = climb[2] = '_';
  return arena_printf(a, "%s%s", folder, inner);
}

static void note_size(lane_files *f, const char *path) {
  if (!f->appended)
    sh_new_strdup(f->appended);
  struct stat status;
  if (shgeti(f->appended, path) < 0)
    shput(f->appended, path, stat(path, &status) == 0 ? status.st_size : 0);
}

bool lane_files_take_back(lane_files *f, taro_error *error) {
  for (ptrdiff_t i = 0; i < shlen(f->appended); i++) {
    const struct appended_file *file = &f->appended[i];
    if (file_is_plain(file->key) && truncate(file->key, file->value) != 0)
      return error_from_errno(error, errno, "write", file->key);
  }
  return true;
}

/* One flush. */
typedef struct {
  arena arena;
  const file_place *to;
  const char *folder;
  bool is_folder_new;
} flushing;

/* In a folder that has just been made there is no link, so the guard need not look at the disk. */
static bool admit(flushing *x, const char *name, const char *path, taro_error *error) {
  const file_place *to = x->to;
  const file_home *home = to->home;
  guarded_file file = {GUARD_DESIGN_OUTPUT, "the design's output", .path = path};
  if (!home->keeps || !home->guard)
    return true;
  if (x->is_folder_new && home->resolved && !strchr(name, '/'))
    file.absent_at = arena_printf(
        &x->arena, "%s/%s", template_fill(&x->arena, home->resolved, to->seed, to->test), name);
  if (!to->declares)
    return guard_try_file(home->guard, &file, error);
  guard_declare_file(home->guard, &file);
  return guard_check(home->guard, error);
}

static bool make_file(flushing *x, lane_files *f, const struct lane_file *file, const char *path,
                      taro_error *error) {
  bool needs_folders = x->folder && (!f->has_folder || strchr(file->name, '/'));
  if (!admit(x, file->name, path, error) ||
      (needs_folders && !file_make_folder(path_folder(&x->arena, path), 0777, error)))
    return false;
  f->has_folder = true;
  if (file->appends)
    note_size(f, path);
  if (x->to->reads_back && !f->written)
    sh_new_arena(f->written);
  if (x->to->reads_back && shgeti(f->written, file->name) < 0)
    shputs(f->written, (struct written_name){file->name});
  return true;
}

static bool flush_file(flushing *x, lane_files *f, struct lane_file *file, taro_error *error) {
  size_t size = arrlenu(file->bytes);
  if (file->is_made && !file->truncates && !size)
    return true;
  const char *path = lane_files_path(&x->arena, x->folder, file->name);
  if (!file->is_made && !make_file(x, f, file, path, error))
    return false;
  bool ok = file->is_placed ? file_patch(path, file->position, file->bytes, size, error)
                            : file_add(path, file->truncates, file->bytes, size, error);
  file->position = file->stays_at_end ? FILE_END : file->position + size;
  file->is_made = true;
  file->truncates = false;
  array_clear(file->bytes);
  return ok;
}

/* It is not inlined, since it reads errno in a coroutine. */
__attribute__((noinline)) static bool make_own_folder(lane_files *f, const char *folder) {
  if (!folder || f->has_folder || !arrlenu(f->files))
    return false;
  bool is_new = mkdir(folder, 0777) == 0;
  f->has_folder = is_new || errno == EEXIST;
  return is_new;
}

static bool find_folder(arena *a, lane_files *f, const file_place *to, const char **folder,
                        taro_error *error) {
  const file_home *home = to->home;
  if (home->keeps) {
    *folder = home->folder ? template_fill(a, home->folder, to->seed, to->test) : NULL;
    return true;
  }
  *folder = f->scratch ?: file_make_scratch(a, NULL, error);
  f->scratch = f->scratch ?: *folder ? memory_checked(strdup(*folder)) : NULL;
  return f->has_folder = *folder != NULL;
}

bool lane_files_folder(arena *a, lane_files *f, const file_place *to, const char **folder,
                       taro_error *error) {
  return find_folder(a, f, to, folder, error) &&
         (f->has_folder = f->has_folder || !*folder || file_make_folder(*folder, 0777, error));
}

bool lane_files_flush(lane_files *f, const file_place *to, taro_error *error) {
  flushing x = {.to = to};
  bool ok = !arrlenu(f->files) || find_folder(&x.arena, f, to, &x.folder, error);
  x.is_folder_new = make_own_folder(f, x.folder);
  size_t kept = 0;
  array_each (file, f->files) {
    ok = ok && flush_file(&x, f, file, error);
    if (file->descriptor || !ok) {
      f->files[kept++] = *file;
    } else {
      arrfree(file->name);
      arrfree(file->bytes);
    }
  }
  if (f->files)
    arrsetlen(f->files, kept);
  f->pending = 0;
  arena_free(&x.arena);
  return ok;
}

lane_files lane_files_copy(const lane_files *f) {
  lane_files copy = {.pending = f->pending, .shares_a_file = f->shares_a_file};
  array_each (file, f->files) {
    struct lane_file twin = *file;
    twin.name = twin.bytes = NULL;
    array_append(&twin.name, file->name, arrlenu(file->name));
    array_append(&twin.bytes, file->bytes, arrlenu(file->bytes));
    arrput(copy.files, twin);
  }
  return copy;
}

void lane_files_free(lane_files *f) {
  array_each (file, f->files) {
    arrfree(file->name);
    arrfree(file->bytes);
  }
  arrfree(f->files);
  shfree(f->appended);
  shfree(f->written);
  if (f->scratch)
    file_remove_tree(f->scratch);
  free(f->scratch);
  *f = (lane_files){0};
}
